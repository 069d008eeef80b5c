package preflight

import (
	"fmt"
	"strings"
)

// hclOf writes a block's header around some lines.
func hclOf(b *block, lines ...string) string {
	header := fmt.Sprintf("resource %q %q", b.Type, b.Name)
	if b.IsModule() {
		header = fmt.Sprintf("module %q", b.Name)
	} else if b.Data {
		header = fmt.Sprintf("data %q %q", b.Type, b.Name)
	}
	return nest(header, lines...)
}

func nest(header string, lines ...string) string {
	return header + " {\n  " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ") + "\n}"
}

func movedBlock(b *block, from, to string) string {
	return nest("moved", "from = "+b.Local+from, "to   = "+b.Local+to)
}

var createFirst = nest("lifecycle", "create_before_destroy = true")

// outermost returns the block of the root module that b is, or lies within.
func outermost(b *block) *block {
	for b.Parent != nil {
		b = b.Parent
	}
	return b
}
