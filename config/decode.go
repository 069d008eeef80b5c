package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// decoder fills a Config from YAML nodes. The library's own decoding speaks of
// Go types, echoes values, and keeps no lines for the checks that follow.
type decoder struct {
	problems problems
	// lines holds the line of each key, such as "accounts[0].id".
	lines map[string]int
	// set lists the keys that were given a single value.
	set []string
}

func (d *decoder) fail(line int, key, format string, args ...any) {
	d.problems = append(d.problems, problem{line: line, key: key, message: fmt.Sprintf(format, args...)})
}

// lineOf returns the line of a key or, if the file omits it, of what should hold it.
func (d *decoder) lineOf(key string) int {
	for key != "" && d.lines[key] == 0 {
		key = key[:max(strings.LastIndexAny(key, ".["), 0)]
	}
	return d.lines[key]
}

func resolve(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

func isNull(n *yaml.Node) bool { return resolve(n).ShortTag() == "!!null" }

func (d *decoder) value(n *yaml.Node, into reflect.Value, key string) {
	n = resolve(n)
	state, isState := into.Addr().Interface().(*State)
	switch {
	case isNull(n):
	case n.Kind == yaml.ScalarNode && secretAdvice(n.Value) != "":
		d.fail(n.Line, key, "%s", secretAdvice(n.Value))
	case isState && n.Kind == yaml.ScalarNode:
		state.Source = n.Value
	case into.Kind() == reflect.Struct:
		d.mapping(n, into, key)
	case into.Kind() == reflect.Slice:
		d.list(n, into, key)
	case into.Kind() == reflect.Map:
		d.tags(n, into, key)
	case n.Kind != yaml.ScalarNode:
		d.fail(n.Line, key, "takes a single value, not %s", describe(n))
	default:
		d.set = append(d.set, key)
		d.scalar(n, into, key)
	}
}

func (d *decoder) scalar(n *yaml.Node, into reflect.Value, key string) {
	switch target := into.Addr().Interface().(type) {
	case *string:
		// The text as typed: an account ID keeps its zeros, and a date stays a date.
		*target = n.Value
	case **string:
		*target = &n.Value
	case *bool:
		// Without its tag, a quoted "true" is read as the bare word is.
		if bare := (yaml.Node{Kind: yaml.ScalarNode, Value: n.Value}); isNull(&bare) || bare.Decode(target) != nil {
			d.fail(n.Line, key, "takes true or false, not %s", describe(n))
		}
	case *float64:
		var err error
		if *target, err = strconv.ParseFloat(n.Value, 64); err != nil {
			d.fail(n.Line, key, "takes a number such as 0.5, not %s", describe(n))
		}
	case *time.Duration:
		var err error
		if *target, err = time.ParseDuration(n.Value); err == nil {
			return
		}
		if _, err := time.ParseDuration(n.Value + "s"); err == nil && strings.Trim(n.Value, "0123456789.") == "" {
			d.fail(n.Line, key, "%[1]s needs a unit: write %[1]ss, %[1]sm or %[1]sh", n.Value)
		} else {
			d.fail(n.Line, key, "takes a duration in s, m or h, such as 90s, 10m or 48h, not %s", describe(n))
		}
	}
}

func (d *decoder) list(n *yaml.Node, into reflect.Value, key string) {
	if n.Kind != yaml.SequenceNode {
		d.fail(n.Line, key, `takes a list, not %s: put each entry on a line of its own, after "- "`, describe(n))
		return
	}
	// An empty list is not nil: a route's `mentions: []` turns the general ones off.
	into.Set(reflect.MakeSlice(into.Type(), len(n.Content), len(n.Content)))
	for i, item := range n.Content {
		d.lines[index(key, i)] = item.Line
		if isNull(item) {
			d.fail(item.Line, index(key, i), "this entry is empty: fill it in or remove it")
		}
		d.value(item, into.Index(i), index(key, i))
	}
}

func (d *decoder) mapping(n *yaml.Node, into reflect.Value, key string) {
	fields := fieldsOf(into.Type())
	if n.Kind != yaml.MappingNode {
		if key == "" {
			d.fail(n.Line, key, `the file must hold lines of "key: value", such as "states: [s3://bucket/prefix/]"`)
		} else {
			d.fail(n.Line, key, `takes lines of "key: value", not %s; its keys are %s`, describe(n), series(slices.Sorted(maps.Keys(fields)), "and"))
		}
		return
	}
	for _, e := range d.entries(n, key, map[*yaml.Node]bool{}) {
		name := e.key.Value
		field, known := fields[name]
		if !known {
			d.fail(e.key.Line, key, "%s", unknownKey(e, key, slices.Sorted(maps.Keys(fields))))
			continue
		}
		d.lines[child(key, name)] = e.key.Line
		comment := cmp.Or(e.key.LineComment, e.value.LineComment)
		if name == "channel" && isNull(e.value) && comment != "" && !strings.HasPrefix(comment, "# ") {
			d.fail(e.key.Line, child(key, name), `YAML reads # as the start of a comment: put the channel in quotes, as in "#network"`)
		}
		if into.Type() == reflect.TypeFor[Ignore]() && name != "reason" && name != "expires" && isBlank(e.value) {
			d.fail(e.key.Line, child(key, name), "is blank, so the rule would hide more than it names: fill it in or remove it")
		}
		d.value(e.value, into.FieldByIndex(field.Index), child(key, name))
	}
}

// tags reads a mapping whose keys are the user's own.
func (d *decoder) tags(n *yaml.Node, into reflect.Value, key string) {
	if n.Kind != yaml.MappingNode {
		d.fail(n.Line, key, "takes tags with their values, such as {Team: orders}, not %s", describe(n))
		return
	}
	tags := map[string]string{}
	for _, e := range d.entries(n, key, map[*yaml.Node]bool{}) {
		name := e.key.Value
		if advice := secretAdvice(name); advice != "" {
			d.fail(e.key.Line, key, "%s", advice)
			continue
		}
		var value string
		d.lines[child(key, name)] = e.key.Line
		d.value(e.value, reflect.ValueOf(&value).Elem(), child(key, name))
		tags[name] = value
	}
	into.Set(reflect.ValueOf(tags))
}

func isBlank(n *yaml.Node) bool {
	return isNull(n) || resolve(n).Kind == yaml.ScalarNode && strings.TrimSpace(resolve(n).Value) == ""
}

type entry struct{ key, value *yaml.Node }

// entries returns a mapping's own entries, then those that it merges in with "<<" and does not override.
func (d *decoder) entries(n *yaml.Node, key string, visited map[*yaml.Node]bool) []entry {
	if visited[n] {
		return nil
	}
	visited[n] = true
	var own, merged []entry
	first := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		e := entry{resolve(pair[0]), pair[1]}
		switch {
		case e.key.ShortTag() == "!!merge":
			sources := []*yaml.Node{e.value}
			if e.value.Kind == yaml.SequenceNode {
				sources = e.value.Content
			}
			for _, source := range sources {
				if source = resolve(source); source.Kind == yaml.MappingNode {
					merged = append(merged, d.entries(source, key, visited)...)
				} else {
					d.fail(e.key.Line, key, "<< takes the alias of a mapping, not %s", describe(source))
				}
			}
		case first[e.key.Value] != 0:
			d.fail(e.key.Line, key, "%s is set twice, first on line %d: keep one", show(e.key.Value), first[e.key.Value])
		default:
			first[e.key.Value] = e.key.Line
			own = append(own, e)
		}
	}
	for _, e := range merged {
		if first[e.key.Value] == 0 {
			first[e.key.Value] = e.key.Line
			own = append(own, e)
		}
	}
	return own
}

// fieldsOf returns a struct's fields by YAML key, inlined ones included.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if !field.Anonymous {
			fields[field.Tag.Get("yaml")] = field
		}
	}
	return fields
}

func describe(n *yaml.Node) string {
	switch n.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "a mapping"
	default:
		return show(n.Value)
	}
}
