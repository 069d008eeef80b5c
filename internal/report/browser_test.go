//go:build browser

package report

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var (
	screenshots   = flag.String("screenshots", "", "write a screenshot of each page on each screen into this `folder`")
	readmePicture = flag.String("picture", "", "write the README's picture to this `file`")
)

type screen struct {
	name, scheme  string
	width, height int64
}

var (
	desktop = screen{"light", "light", 1360, 1400}
	screens = []screen{desktop, {"dark", "dark", 1360, 1400}, {"tablet", "light", 800, 1400}, {"narrow", "light", 360, 1800}, {"phone", "light", 390, 1800}}
	phone   = screen{"phone", "light", 390, 700}
)

// tab is a browser tab with a loopback server for its pages.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string

	mu       sync.Mutex
	page     string
	requests []string
}

func newTab(t *testing.T) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		// Chromium does not start as root with its sandbox.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	t.Cleanup(cancel)

	b := &tab{t: t, ctx: ctx}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		b.mu.Lock()
		defer b.mu.Unlock()
		_, _ = fmt.Fprint(w, b.page)
	}))
	t.Cleanup(server.Close)
	b.url = server.URL
	err := chromedp.Listen(ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok && !strings.HasPrefix(sent.Request.URL, "data:") {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.requests = append(b.requests, sent.Request.URL)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *tab) run(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// open shows a page, and requires that it loads nothing else.
func (b *tab) open(page string, s screen) {
	b.t.Helper()
	b.mu.Lock()
	b.page, b.requests = page, nil
	b.mu.Unlock()
	b.resize(s)
	b.run(chromedp.Navigate(b.url))
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.requests) != 1 {
		b.t.Errorf("the page made these requests: %v", b.requests)
	}
}

func (b *tab) resize(s screen) {
	b.t.Helper()
	b.run(chromedp.EmulateViewport(s.width, s.height),
		command(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: s.scheme}}}))
}

// command is an action that sends one command of the DevTools protocol.
func command[P, R any](c cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, err := cdp.Call(ctx, t, c, params)
		return err
	})
}

var evaluate = chromedp.Evaluate[chromedp.Void]

// expect requires that a JavaScript expression gives want, as a string.
func (b *tab) expect(what, expression, want string) {
	b.t.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatal(err)
	}
	if got != want {
		b.t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (b *tab) screenshot(file string) {
	b.t.Helper()
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err != nil {
		b.t.Fatal(err)
	}
	if err := os.WriteFile(file, picture, 0o600); err != nil {
		b.t.Fatal(err)
	}
}

func demoPage(t *testing.T) string {
	t.Helper()
	page, err := exec.CommandContext(t.Context(), "go", "run", "../../cmd/enidrift", "demo", "--format", "html").Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

// faintText lists the elements whose text has less than the contrast of 4.5 that WCAG asks for.
const faintText = `(() => {
  const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3).map(v => v / 255)
    .map(v => v <= 0.03928 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4).reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0) + 0.05;
  const behind = e => getComputedStyle(e).backgroundColor == "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : getComputedStyle(e).backgroundColor;
  return [...document.body.querySelectorAll("*")].slice(0, 2000)
    .filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeType == Node.TEXT_NODE && n.data.trim()))
    .filter(e => Math.abs(Math.log(luminance(getComputedStyle(e).color) / luminance(behind(e)))) < Math.log(4.5)).map(e => e.outerHTML);
})()`

const shownPaths = `[...document.querySelectorAll(".path")].filter(e => e.checkVisibility()).length`

func TestInBrowser(t *testing.T) {
	b := newTab(t)
	thousand := renderPaths(t, withPaths(1000), "html")
	audit := render(t, withPaths(4), Options{Format: "html", Served: &Served{AuditedAt: time.Unix(1.8e9, 0), AgeSeconds: 900, LatestAuditFailed: true}})
	step := func(name string, test func()) {
		t.Run(name, func(t *testing.T) {
			b.t = t
			test()
		})
	}

	step("every page fits every screen and can be read", func() {
		for name, page := range map[string]string{"demo": demoPage(t), "thousand": thousand, "served": audit,
			"plan": render(t, planSample(), Options{Format: "html", Plan: true}), "long-names": render(t, filledWith(strings.Repeat("long", 40)), Options{Format: "html"})} {
			b.open(page, desktop)
			b.run(evaluate(`[...document.querySelectorAll("details:not(.accounts)")].slice(0, 20).forEach(e => e.open = true)`))
			for _, s := range screens {
				b.resize(s)
				where := name + "-" + s.name
				b.expect(where+" scrolls sideways", "document.documentElement.scrollWidth > innerWidth", "false")
				if name == "demo" {
					b.expect(where+" cuts a path off", `[...document.querySelectorAll(".diagram")].some(e => e.scrollWidth > e.clientWidth + 1)`, "false")
				}
				b.expect(where+" has faint text", faintText, "")
				b.expect(where+" is dark", `parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 50`, fmt.Sprint(s.scheme == "dark"))
				if *screenshots != "" {
					b.screenshot(filepath.Join(*screenshots, where+".png"))
				}
			}
		}
	})

	step("a path runs from left to right, with its broken stages marked", func() {
		b.open(audit, desktop)
		b.expect("columns", `[...document.querySelector(".diagram").children].map(e => e.getBoundingClientRect())
		  .map((box, i, all) => !i || box.left > all[i-1].left && box.top == all[0].top)`, "true"+strings.Repeat(",true", 7))
		b.expect("broken stages", `[...document.querySelectorAll("article .stage.broken span")].map(e => e.innerText)`, "✕ dead address,✕ dead address")
	})

	step("the filter", func() {
		b.open(thousand, desktop)
		b.expect("at first", shownPaths, "1000")
		b.run(chromedp.SendKeys(chromedp.CSS("#filter select"), "Broken"))
		b.expect("broken", shownPaths, "1")
		b.run(chromedp.SendKeys(chromedp.CSS("#filter select"), kb.Home), chromedp.SendKeys(chromedp.CSS("#filter input"), "10.7.1.4"))
		b.expect("an address", shownPaths, "4")
		b.run(chromedp.SendKeys(chromedp.CSS("#filter input"), " API257"))
		b.expect("and a name", `document.querySelector("output").value`, "Showing 1 of 1000")
	})

	for name, test := range onCall {
		step("on call: "+name, func() { test(b) })
	}

	step("a copy button copies the commands exactly", func() {
		for i, prepare := range []string{`0`, `Object.defineProperty(navigator, "clipboard", {value: undefined}) && 0`} {
			b.open(audit, desktop)
			b.run(evaluate(prepare), chromedp.Click(chromedp.CSS(fmt.Sprintf(".steps li:nth-child(%d) button", i+1))),
				chromedp.WaitVisible(chromedp.Search(`//button[text()="Copied"]`)),
				evaluate(`document.body.appendChild(document.createElement("textarea")).focus()`),
				command(input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Commands: []string{"paste"}}))
			b.expect("pasted", `document.querySelector("textarea").value`, auditSample().Incidents[0].Steps[i].Script())
		}
	})

	step("untrusted text stays text", func() {
		const text = `</title><img src="/x" onerror="document.title='ran'"><script>document.title='ran'</script>`
		b.open(render(t, filledWith(text), Options{Format: "html"}), desktop)
		b.expect("heading", `document.querySelector("h3").textContent`, text)
		b.expect("images and scripts", `[document.images.length, document.scripts.length]`, "0,1")
	})

	step("the picture for the README", func() {
		b.open(demoPage(t), screen{"", "light", 1280, 850})
		b.expect("the first incident", `document.querySelector("h3").textContent.includes("is down")`, "true")
		if *readmePicture != "" {
			b.screenshot(*readmePicture)
		}
	})

	step("it reads without JavaScript", func() {
		b.run(command(emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
		b.open(audit, desktop)
		b.expect("paths", shownPaths, "4")
		b.expect("controls that would do nothing", `[...document.querySelectorAll("button, input, select")].filter(e => e.checkVisibility()).length`, "0")
		b.expect("the fix", `document.body.innerText.includes("aws elbv2 register-targets")`, "true")
	})
}
