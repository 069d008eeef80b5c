"use strict";
// The page reads without this script, which adds the copy buttons and the filter.

for (const button of document.querySelectorAll(".script button")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const script = button.previousElementSibling;
    let copied = true;
    try {
      await navigator.clipboard.writeText(script.textContent);
    } catch {
      // Browsers withhold the clipboard API from a page that is served over plain HTTP.
      getSelection().selectAllChildren(script);
      copied = document.execCommand("copy");
    }
    button.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => { button.textContent = "Copy"; }, 2000);
  });
}

const filter = document.getElementById("filter");
if (filter) {
  const [words, status, result] = filter.children;
  const paths = Array.from(document.querySelectorAll(".path"), element =>
    ({ element, text: (element.textContent + " " + element.dataset.ids).toLowerCase() }));
  const apply = () => {
    const wanted = words.value.toLowerCase().split(/\s+/);
    let shown = 0;
    for (const { element, text } of paths) {
      const matches = wanted.every(word => text.includes(word)) && (!status.value || element.dataset.status === status.value);
      element.hidden = !matches;
      shown += matches;
    }
    result.textContent = `Showing ${shown} of ${paths.length}`;
  };
  filter.addEventListener("input", apply);
  filter.hidden = false;
  apply();
}
