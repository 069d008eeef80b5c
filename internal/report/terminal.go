package report

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/enidrift/enidrift/internal/results"
)

// width is the column at which prose wraps. Tables, addresses and fixes never wrap.
const width = 110

// style is the parameter of an ANSI escape sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

var severityStyles = map[results.Severity]style{results.Critical: red, results.Warning: yellow, results.Info: cyan}

// terminal builds text output. Untrusted text reaches it only through paint.
type terminal struct {
	strings.Builder
	Options
}

// paint makes text printable, and colours it if colour is on.
func (t *terminal) paint(s style, text string) string {
	text = Printable(text)
	if !t.Color || s == plain || strings.TrimSpace(text) == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (t *terminal) line(s style, text string) { t.WriteString(t.paint(s, text) + "\n") }

// lines prints text whose line breaks are meant. Empty text prints nothing.
func (t *terminal) lines(s style, text string) {
	for line := range strings.Lines(text) {
		t.line(s, strings.TrimSuffix(line, "\n"))
	}
}

func (t *terminal) blank() { t.WriteByte('\n') }

func (t *terminal) rule(title string, tone style) {
	t.blank()
	t.line(bold+";"+tone, "== "+title+" "+strings.Repeat("=", max(width-len(title)-4, 2)))
}

func (t *terminal) heading(title string) {
	t.blank()
	t.line(bold, "  "+title)
}

func (t *terminal) note(indent, text string) { t.hang(indent, plain, text) }

// hang wraps text beside a label. Empty text prints nothing.
func (t *terminal) hang(label string, s style, text string) {
	for _, line := range wrap(text, width-len(label)) {
		t.WriteString(t.paint(s, label) + t.paint(plain, line) + "\n")
		label = strings.Repeat(" ", len(label))
	}
}

// wrap breaks text at spaces. A longer word, such as an ARN, stays whole.
func wrap(text string, columns int) []string {
	if text == "" {
		return nil
	}
	words := strings.Split(Printable(text), " ")
	var lines []string
	line := words[0]
	for _, word := range words[1:] {
		if utf8.RuneCountInString(line)+1+utf8.RuneCountInString(word) > columns {
			lines, line = append(lines, line), word
		} else {
			line += " " + word
		}
	}
	return append(lines, line)
}

// columns lines rows up, and returns a line for each.
func columns(rows [][]string) []string {
	var out strings.Builder
	cells := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = Printable(row[i])
		}
		_, _ = fmt.Fprintln(cells, strings.Join(row, "\t"))
	}
	_ = cells.Flush()
	lines := strings.Split(out.String(), "\n")[:len(rows)]
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines
}

// table prints rows in columns. The first row holds the headings.
func (t *terminal) table(indent string, rows [][]string) {
	for i, heading := range rows[0] {
		rows[0][i] = strings.ToUpper(heading)
	}
	lines := columns(rows)
	t.line(faint, indent+lines[0])
	for _, line := range lines[1:] {
		t.line(plain, indent+line)
	}
}
