package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// maxPictured keeps a picture legible at the width of a pull request.
const maxPictured = 10

// picture draws an incident's chain or broken path in Mermaid, or returns "".
func picture(in present.Incident) string {
	switch {
	// Two links say no more than the cause does.
	case len(in.Chain) > 2:
		return chainPicture(in.Chain)
	case slices.ContainsFunc(in.Path, func(hop results.Hop) bool { return hop.Broken }):
		return pathPicture(in)
	}
	return ""
}

func chainPicture(chain []string) string {
	g := graph{ids: map[string]string{}}
	var previous string
	for i, link := range chain {
		id := g.node(fmt.Sprint(i), link)
		if i > 0 {
			g.add("%s --> %s", previous, id)
		}
		previous = id
	}
	g.broken = []string{previous}
	return g.flowchart("TD")
}

// pathPicture leads from each group through its targets to their ENIs. A dotted line is a link that is not in place.
func pathPicture(in present.Incident) string {
	g := graph{ids: map[string]string{}}
	hops, more := in.Targets(maxPictured)
	for i, hop := range hops {
		from := g.node("group "+hop.Group, cmp.Or(labelled("target group", hop.Group), in.Resource, "endpoint"))
		target := g.node(fmt.Sprint(i), hop.Target, hop.Status)
		if hop.Broken {
			g.broken = append(g.broken, target)
			g.add("%s -.-> %s", from, target)
		} else {
			g.add("%s --> %s", from, target)
		}
		if eni := hop.Recorded; eni.ENI != "" && eni.ENI != hop.Live.ENI {
			g.add("%s -.->|Terraform| %s", target, g.node("eni "+eni.ENI, eni.ENI, eni.Subnet, eni.Zone))
		}
		if eni := hop.Live; eni.ENI != "" {
			g.add("%s -->|AWS| %s", target, g.node("eni "+eni.ENI, eni.ENI, eni.Subnet, eni.Zone))
		}
	}
	if more > 0 {
		g.node("more", words.Count(more, "more target")+" not drawn")
	}
	return g.flowchart("LR")
}

// graph numbers its nodes, so that untrusted text appears only in labels.
type graph struct {
	ids    map[string]string
	lines  []string
	broken []string
}

func (g *graph) add(format string, args ...any) {
	g.lines = append(g.lines, "  "+fmt.Sprintf(format, args...))
}

// node returns the ID of the node with a key, and declares it the first time.
func (g *graph) node(key string, lines ...string) string {
	if g.ids[key] == "" {
		g.ids[key] = fmt.Sprintf("n%d", len(g.ids))
		for i, line := range lines {
			lines[i] = label(line)
		}
		g.add(`%s["%s"]`, g.ids[key], cmp.Or(words.Join("<br>", lines...), "?"))
	}
	return g.ids[key]
}

func (g *graph) flowchart(direction string) string {
	g.add("classDef broken fill:#ffebe9,stroke:#cf222e,stroke-width:2px,color:#82071e")
	g.add("class %s broken", strings.Join(g.broken, ","))
	// Mermaid's default width would break an ID or an address over two lines.
	return "%%{init: {\"flowchart\": {\"wrappingWidth\": 600}}}%%\nflowchart " + direction + "\n" + strings.Join(g.lines, "\n")
}

// label escapes text for a quoted label, which Mermaid reads as Markdown, HTML and
// icon names. Punctuation becomes a character code, unless it is inside a word.
func label(s string) string {
	runes := []rune(Printable(s))
	both := func(i int, is func(rune) bool) bool {
		return i > 0 && i < len(runes)-1 && is(runes[i-1]) && is(runes[i+1])
	}
	alphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	var b strings.Builder
	for i, r := range runes {
		if alphanumeric(r) || strings.ContainsRune(" _.-/", r) && both(i, alphanumeric) || r == ':' && both(i, unicode.IsDigit) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
