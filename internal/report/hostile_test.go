package report

import (
	"encoding/json"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"
)

var hostileTexts = []string{
	`module.a["x|y"].b["*z*_w_~~v~~"]`, "<img src=x onerror=alert(1)> &amp; <!-- </table>", "@octocat @org/team a@example.com #12 GH-3 :tada: $x$",
	"[click](https://example.com) ![](x) www.example.com [^1]", "one ` tick", "`a`@b`c` `` ``` ````", "`", `a\|b \`, `\` + "`<b>`",
	"line\n\n# heading\n```\n<b>x</b>\n| a |\n~~~", "\x1b[2J\x1b]0;title\a\r\t\u009b\u202egnp\u2066\u200b\u2028\xff",
	`"] --> x["y"]; click n0 "javascript:x" %%{init:{}}%% fa:fa-user #quot; end`, "1. - > # ---", `</script></title><script>alert(1)</script>" onclick="x`, " padded ", "{0} 名前 é",
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		`a["é 名"]\b`: `a["é 名"]\b`, "a\nb\r\tc": `a\nb\r\tc`, "\x1b[31m\x7f\u009b": `\x1b[31m\x7f\u009b`,
		"\u202e\u2066\u200b\u061c\u2028\ufeff": `\u202e\u2066\u200b\u061c\u2028\ufeff`, "\xff\ufffd": `\xff` + "\ufffd",
	} {
		if got := Printable(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func toHTML(t *testing.T, markdown string) string {
	t.Helper()
	var out strings.Builder
	github := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(htmlrenderer.WithUnsafe()))
	if err := github.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var (
	codeElement = regexp.MustCompile(`(?s)<pre>.*?</pre>|<code>.*?</code>`)
	tag         = regexp.MustCompile(`<[^>]*>`)
	pictures    = regexp.MustCompile("(?s)\n```mermaid\n%%[^\n]*\nflowchart ..\n(.*?)\n  classDef")
	pictureLine = regexp.MustCompile(`^  n\d+(\["([\pL\p{Nd} _./:?-]|#\d+;|<br>)+"\]| (-->|-\.->)(\|\w+\|)? n\d+)$`)
)

// skeleton returns the elements of a page, apart from code.
func skeleton(page string) string {
	return strings.Join(tag.FindAllString(codeElement.ReplaceAllString(page, ""), -1), "")
}

var attributeValue = regexp.MustCompile(`="[^"<>]*"`)

// elements returns the elements of a page with the names of their attributes, apart from code.
func elements(page string) string {
	return strings.NewReplacer("<code>", "", "</code>", "").Replace(strings.Join(tag.FindAllString(attributeValue.ReplaceAllString(page, ""), -1), ""))
}

func FuzzUntrustedTextStaysText(f *testing.F) {
	for _, text := range hostileTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.TrimSpace(text) == "" || len(text) > 200 {
			t.Skip()
		}
		r := filledWith(text)
		for _, format := range formats {
			out := render(t, r, Options{Format: format})
			if format == "json" || format == "sarif" {
				if !json.Valid([]byte(out)) {
					t.Errorf("%s is not valid:\n%s", format, out)
				}
			} else if printableLines(out) != out {
				t.Errorf("%s holds invisible characters:\n%q", format, out)
			}
		}

		for _, format := range pathFormats {
			if out := renderPaths(t, r, format); format != "json" && printableLines(out) != out {
				t.Errorf("the paths as %s hold invisible characters:\n%q", format, out)
			}
		}
		if got := toHTML(t, renderPaths(t, r, "markdown")); skeleton(got) != skeleton(toHTML(t, renderPaths(t, filledWith("word"), "markdown"))) {
			t.Errorf("the text changed the structure of the list of paths:\n%s", got)
		}
		if got := render(t, r, Options{Format: "html"}); elements(got) != elements(render(t, filledWith("word"), Options{Format: "html"})) {
			t.Errorf("the text changed the structure of the HTML:\n%s", got)
		}

		markdown := render(t, r, Options{Format: "markdown", Plan: true})
		page := toHTML(t, markdown)
		// Bold is markup of our own, which a space at the edge of a status undoes.
		unbold := strings.NewReplacer("<strong>", "", "</strong>", "")
		harmless := toHTML(t, render(t, filledWith("word"), Options{Format: "markdown", Plan: true}))
		if unbold.Replace(skeleton(page)) != unbold.Replace(skeleton(harmless)) {
			t.Errorf("the text changed the page's structure:\n%s", page)
		}
		if strings.ContainsAny(codeElement.ReplaceAllString(page, ""), "@$") {
			t.Errorf("a mention or formula is outside code:\n%s", page)
		}
		if shown := "<li><code>" + Printable(text) + "</code></li>"; !strings.Contains(html.UnescapeString(page), shown) {
			t.Errorf("the address is not shown as it is:\n%s", page)
		}
		for _, picture := range pictures.FindAllStringSubmatch(markdown, -1) {
			for line := range strings.SplitSeq(picture[1], "\n") {
				if !pictureLine.MatchString(line) {
					t.Errorf("not a node or an edge: %s", line)
				}
			}
		}
	})
}

func TestProseKeepsItsWords(t *testing.T) {
	for _, text := range hostileTexts {
		page := toHTML(t, "x "+prose(text)+" x")
		got := html.UnescapeString(tag.ReplaceAllString(page, ""))
		if want := "x " + Printable(text) + " x\n"; strings.ReplaceAll(got, "`", "") != strings.ReplaceAll(want, "`", "") || skeleton(page) != "<p></p>" {
			t.Errorf("%q became %s", text, page)
		}
	}
}

func TestJSONKeepsHTMLAsItIs(t *testing.T) {
	if out := render(t, filledWith("a && <b>"), Options{Format: "json"}); !strings.Contains(out, `"title": "a && <b>"`) {
		t.Error(out)
	}
}
