//go:build browser

package report

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/enidrift/enidrift/internal/results"
)

// until waits for a JavaScript expression to give want, and then requires it.
func (b *tab) until(what, expression, want string) {
	b.t.Helper()
	for range 100 {
		// It fails while a page is loading.
		if got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")); err == nil && got == want {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	b.expect(what, expression, want)
}

func (b *tab) filterBy(text string) {
	b.t.Helper()
	b.run(evaluate(`document.querySelector("#filter input").value = ""`), chromedp.SendKeys(chromedp.CSS("#filter input"), text))
}

func (b *tab) keepScreenshot(name string) {
	if *screenshots != "" {
		b.screenshot(filepath.Join(*screenshots, name+".png"))
	}
}

// onCallPage has 60 paths: one degraded by the incident, one broken without an incident, and one whose name holds "ok".
func onCallPage(b *tab) (r *results.Report) {
	r = withPaths(60)
	r.Paths[59].Name, r.Paths[59].Incidents, r.Paths[7].Name = "books.corp.internal > edge:443 > books", nil, "pay.corp.internal > edge:443 > pay"
	r.Incidents[0].Resource = "sg-0ff1ce"
	plan := func(state string) results.Step {
		return results.Step{Kind: results.StepPlan, Summary: "Save a plan", State: state, Commands: []string{"terraform plan"}}
	}
	r.Applies = []results.Step{plan("prod/network"), plan("prod/edge")}
	r.Incidents[0].Steps = []results.Step{{Kind: results.StepInspect, Summary: "Look", Commands: []string{"true"}}, plan("prod/edge")}
	b.open(render(b.t, r, Options{Format: "html", Served: &Served{AuditedAt: time.Unix(1.8e9, 0), AgeSeconds: 900}}), phone)
	return r
}

// inView is a function that reports whether the top of an element is on the screen, with nothing over it.
const inView = `(e => { const box = e.getBoundingClientRect(); return e.contains(document.elementFromPoint(box.left + 20, box.top + 3)) })`

var onCall = map[string]func(*tab){
	"a fix links to the steps of its state": func(b *tab) {
		onCallPage(b)
		b.keepScreenshot("on-call-top")
		b.run(chromedp.Click(chromedp.CSS(".steps a")))
		b.until("the heading", `document.querySelector(":target")?.textContent`, "State prod/edge")
		b.expect("in view", inView+`(document.querySelector(":target"))`, "true")
		b.keepScreenshot("on-call-steps")
	},
	"typing shows the results": func(b *tab) {
		onCallPage(b)
		b.run(evaluate(`scrollTo(0, document.body.scrollHeight)`))
		b.filterBy("pay")
		b.expect("in view", inView+`(document.querySelector(".path:not([hidden])"))`, "true")
		b.expect("nothing above the list", `Math.abs(document.getElementById("list").getBoundingClientRect().top) < 1`, "true")
		b.keepScreenshot("on-call-filter")
	},
	"going back keeps the filter": func(b *tab) {
		onCallPage(b)
		b.filterBy("pay")
		// A page with this listener is loaded again, and not kept alive in the browser's cache.
		b.run(evaluate(`addEventListener("unload", () => {})`), chromedp.Navigate(b.url+"/other"), evaluate(`setTimeout(() => history.back())`))
		b.until("the box and the list", `[location.pathname, document.querySelector("#filter input").value, `+shownPaths+`]`, "/,pay,1")
	},
	"the filter understands what is pasted": func(b *tab) {
		r := onCallPage(b)
		for text, want := range map[string]int{"ok": 58, "https://pay.corp.internal:443/v1?x=1": 1, "pay.corp.internal.": 1,
			r.Incidents[0].ID: 1, "sg-0ff1ce": 1, "https://other.example/": 0} {
			b.filterBy(text)
			b.expect(text, shownPaths, fmt.Sprint(want))
		}
		b.expect("rows without a state", `[...document.querySelectorAll("summary .state")].filter(e => !e.textContent).length`, "0")
	},
	"a tile shows what it counts": func(b *tab) {
		onCallPage(b)
		b.filterBy("pay")
		for filter, want := range map[string]string{"ok": "58", "degraded": "1", unexplained: "1"} {
			tile := fmt.Sprintf(`document.querySelector("[data-filter=%s]")`, filter)
			b.run(evaluate(tile + ".click()"))
			b.expect(filter, "["+tile+`.querySelector("b").textContent, `+shownPaths+"]", want+","+want)
		}
	},
	"a card has a link, which outlives it": func(b *tab) {
		id := onCallPage(b).Incidents[0].ID
		b.run(chromedp.Click(chromedp.CSS("#incident-" + id + " .self")))
		b.until("an open incident", `[document.querySelector(":target")?.id, document.getElementById("ended").hidden]`, "incident-"+id+",true")
		b.run(evaluate(`void (location.hash = "incident-0123")`))
		b.until("an ended one", `document.getElementById("ended").innerText`, "Incident 0123 is no longer open.")
		b.expect("in view", inView+`(document.getElementById("ended"))`, "true")
	},
	"the focus stays visible, on things with names": func(b *tab) {
		onCallPage(b)
		b.run(evaluate(`[...document.querySelectorAll(".path summary")].at(-1).focus()`))
		for range 14 {
			b.run(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(chromedp.ModifierShift)))
			b.expect("in view", `document.activeElement.matches("summary") && `+inView+`(document.activeElement)`, "true")
		}
		b.expect("without a name", `document.querySelectorAll(":is(button, [tabindex]):not([aria-label])").length`, "0")
		b.expect("a button", `document.querySelector(".steps button").ariaLabel`, "Copy: Look.")
	},
	"the audit grows older": func(b *tab) {
		onCallPage(b)
		b.expect("at first", `document.getElementById("age").textContent`, "This audit is 15 minutes old.")
		b.run(evaluate(`{ const now = Date.now; Date.now = () => now() + 3 * 3600e3; void 0 }`))
		b.until("later", `document.getElementById("age").textContent`, "This audit is 3 hours old.")
	},
}
