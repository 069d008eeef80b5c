package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize stops a state that is given as the configuration from being parsed.
const maxFileSize = 16 << 20

// Load reads a YAML configuration on top of Default, and validates it. The
// error has a line for each mistake, and never shows a token or a URL.
func Load(r io.Reader) (Config, error) {
	file, err := LoadFile(r)
	return file.Config, err
}

// File is a configuration as one file gave it.
type File struct {
	Config
	set []string
}

// Sets reports whether the file gives a value for a key such as "timeout" or
// "slack.channel", even if that value is the default.
func (f File) Sets(key string) bool { return slices.Contains(f.set, key) }

// LoadFile is Load for callers that must tell a default from a value that the user chose.
func LoadFile(r io.Reader) (File, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return File{}, err
	}
	if len(text) > maxFileSize {
		return File{}, fmt.Errorf("the file is larger than %d MiB, the limit for a configuration", maxFileSize>>20)
	}
	root, err := parse(text)
	if err != nil {
		return File{}, err
	}

	cfg := Default()
	d := decoder{lines: map[string]int{}}
	if root != nil {
		d.value(root, reflect.ValueOf(&cfg).Elem(), "")
	}
	cfg.Normalize()
	// A value that was not understood would be reported a second time, as missing.
	if len(d.problems) == 0 {
		for _, p := range cfg.check() {
			d.fail(d.lineOf(p.key), p.key, "%s", p.message)
		}
	}
	if len(d.problems) > 0 {
		return File{}, d.problems.asError()
	}
	return File{cfg, d.set}, nil
}

// parse returns the one document that is not empty, or nil.
func parse(text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(err, strings.Split(string(text), "\n"))
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf(`line %d: a second YAML document starts here: remove the "---", or keep one document`, document.Line)
		default:
			root = document.Content[0]
		}
	}
}

var (
	yamlError    = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	tabIndent    = regexp.MustCompile(`^[ -]*\t\s*[^\s#]`)
	hardSpace    = regexp.MustCompile(`^[ -]*([\w.]+:)?\x{a0}`)
	unquotedSign = regexp.MustCompile(`^\s*(?:- +)?(?:[\w.]+: +)?(?:\[(?:[^"'#]*,)? *)?([*@])`)
)

// syntaxError rewords a parser's error, and names the usual causes.
func syntaxError(err error, lines []string) error {
	parts := yamlError.FindStringSubmatch(err.Error())
	reported, _ := strconv.Atoi(parts[1])
	reason := parts[2]
	// The parser can blame the line on which the enclosing value began, or none.
	last := reported
	if reported == 0 || strings.Contains(reason, "tab character") {
		last = len(lines) - 1
	}
	for i := max(reported-1, 0); i <= min(last, len(lines)-1); i++ {
		if tabIndent.MatchString(lines[i]) {
			return fmt.Errorf("line %d: this line is indented with a tab: YAML takes only spaces", i+1)
		}
		if strings.HasPrefix(lines[i], "```") {
			return fmt.Errorf("line %d: remove the Markdown fence (```) around the configuration", i+1)
		}
		if sign := unquotedSign.FindStringSubmatch(lines[i]); sign != nil && !isAlias(lines, i) {
			return fmt.Errorf("line %d: a value that starts with %s needs quotes around it", i+1, sign[1])
		}
	}
	if i := slices.IndexFunc(lines, hardSpace.MatchString); i >= 0 && i <= last {
		return fmt.Errorf("line %d: this line has a no-break space, as text copied from a web page can: type a plain space", i+1)
	}
	switch {
	case strings.Contains(reason, "UTF-8") || strings.Contains(reason, "control characters"):
		return errors.New("the file is not UTF-8 text: save it as UTF-8")
	case strings.Contains(reason, "escape") || strings.Contains(reason, "hexdecimal"):
		reason += ": put a value that holds backslashes in single quotes"
	case isPrivate(reason):
		reason = "it cannot be parsed"
	default:
		reason += ": check the indentation, quotes and brackets from there on"
	}
	return fmt.Errorf("line %d: this is not valid YAML: %s", max(reported, 1), reason)
}

var aliasName = regexp.MustCompile(`\*([\w-]+)`)

// isAlias reports whether line i refers to an anchor that an earlier line sets.
func isAlias(lines []string, i int) bool {
	name := aliasName.FindStringSubmatch(lines[i])
	return name != nil && strings.Contains(strings.Join(lines[:i], "\n"), "&"+name[1])
}
