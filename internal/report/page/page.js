"use strict";
// The page reads without this script, which adds the copy buttons, the filter, the running age and the word on an ended incident.

for (const button of document.querySelectorAll(".script button")) {
  const purpose = button.closest("li")?.querySelector("p")?.textContent ?? "Search CloudTrail.";
  const label = text => {
    button.textContent = text;
    button.setAttribute("aria-label", `${text}: ${purpose}`);
  };
  label("Copy");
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
    label(copied ? "Copied" : "Selected");
    setTimeout(() => label("Copy"), 2000);
  });
}

const age = document.getElementById("age");
if (age) {
  // The server's count is the start, since this device's clock may be wrong.
  const auditedAt = Date.now() - age.dataset.seconds * 1000;
  const show = () => {
    const seconds = Math.max(0, (Date.now() - auditedAt) / 1000);
    const [unit, size] = [["day", 86400], ["hour", 3600], ["minute", 60]].find(([, size]) => seconds >= 2 * size) ?? ["second", 1];
    const n = Math.floor(seconds / size);
    age.textContent = `This audit is ${n} ${unit}${n === 1 ? "" : "s"} old.`;
  };
  show();
  setInterval(show, 1000);
}

const ended = document.getElementById("ended");
const tellIfEnded = () => {
  const id = location.hash.match(/^#incident-([\w-]+)$/)?.[1];
  ended.hidden = !id || document.getElementById(`incident-${id}`) !== null;
  if (!ended.hidden) {
    ended.textContent = ended.dataset.unlisted.split(" ").includes(id)
      ? `Incident ${id} is open, but this page has no room for it. The JSON report has it.`
      : `Incident ${id} is no longer open.`;
    scrollTo(0, 0);
  }
};
addEventListener("hashchange", tellIfEnded);
tellIfEnded();

const filter = document.getElementById("filter");
if (filter) {
  const list = filter.parentElement;
  const [words, status, result] = filter.children;
  const statuses = Array.from(status.options, option => option.value);
  const split = text => text.toLowerCase().split(/\s+/).filter(Boolean);
  const paths = Array.from(document.querySelectorAll(".path"), element => ({
    element,
    statuses: split(element.dataset.status),
    incidents: split(element.dataset.incidents),
    text: [element.textContent, element.dataset.ids, element.dataset.incidents].join(" ").toLowerCase(),
  }));
  const incidents = Array.from(document.querySelectorAll("article[data-ids]"), card =>
    ({ id: card.id.slice("incident-".length).toLowerCase(), names: new Set(split(card.dataset.ids)) }));

  // testFor tries the readings of a word from the most literal on, and takes the first that any path has.
  const testFor = typed => {
    const word = typed.replace(/^[`"'(<]+|[`"')>.,;]+$/g, "");
    if (word && statuses.includes(word)) return path => path.statuses.includes(word);
    const host = word.match(/^(?:[a-z][a-z\d+.-]*:\/\/)?([^/:?#]+?)\.?(?:[/:?#]|$)/)?.[1] ?? word;
    const tests = [
      path => path.text.includes(word),
      path => incidents.some(({ id, names }) => names.has(word) && path.incidents.includes(id)),
      path => host.includes(".") && path.text.includes(host),
    ];
    return tests.find(test => paths.some(test)) ?? tests[0];
  };
  const apply = () => {
    const tests = split(words.value).map(testFor);
    let shown = 0;
    for (const path of paths) {
      const matches = tests.every(test => test(path)) && (!status.value || path.statuses.includes(status.value));
      path.element.hidden = !matches;
      shown += matches;
    }
    list.classList.toggle("filtered", tests.length > 0 || status.value !== "");
    result.textContent = `Showing ${shown} of ${paths.length}`;
  };
  filter.addEventListener("input", () => {
    apply();
    list.scrollIntoView();
  });
  for (const tile of document.querySelectorAll("[data-filter]")) {
    tile.addEventListener("click", () => {
      [words.value, status.value] = ["", tile.dataset.filter];
      apply();
    });
  }
  // After going back, a browser fills the controls in again, later than this script runs and without an event.
  addEventListener("pageshow", () => setTimeout(apply));
  // A browser takes a row under the sticky filter to be in view.
  list.querySelector(".paths").addEventListener("focusin", ({ target }) => {
    const covered = filter.getBoundingClientRect().bottom - target.getBoundingClientRect().top;
    if (covered > 0 && target.matches(":focus-visible")) scrollBy(0, -covered - 4);
  });
  filter.hidden = false;
  apply();
}
