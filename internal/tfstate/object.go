package tfstate

import (
	"bytes"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/enidrift/enidrift/internal/inventory"
)

// object reads an instance's attributes, or one of its nested blocks.
//
// Its accessors return only values of the expected shape, so that nothing else
// in a state can reach a report or a request. A value of another type or shape
// is noted as malformed: read as empty, it would pass for a fact.
type object struct {
	*reader
	// block is the name of the attribute that a nested block lies in, and leaves holds the block.
	block  string
	leaves []leaf
}

// reader parses an instance's attributes as they are asked for.
type reader struct {
	flat *flattener
	raw  []rawAttribute
	// malformed names the first attribute that had the wrong type or shape.
	malformed string
}

// leaf is a string, number or boolean, or the mark of a list or object.
type leaf struct {
	path, value string
	kind        jsontext.Kind
}

func (l leaf) isContainer() bool { return l.kind == '[' || l.kind == '{' }

// at returns the leaves at and under one attribute.
func (o object) at(name string) []leaf {
	var leaves []leaf
	if o.block != "" {
		for _, l := range o.leaves {
			if within(l.path, name) {
				leaves = append(leaves, l)
			}
		}
		return leaves
	}
	for _, a := range o.raw {
		if len(a.name) < len(name) || string(a.name[:len(name)]) != name || len(a.name) > len(name) && a.name[len(name)] != '.' {
			continue
		}
		// A flat format records the size of a list, set or map under these names.
		switch {
		case bytes.HasSuffix(a.name, []byte(".#")):
			leaves = append(leaves, leaf{path: string(a.name[:len(a.name)-2]), kind: '['})
		case bytes.HasSuffix(a.name, []byte(".%")):
			leaves = append(leaves, leaf{path: string(a.name[:len(a.name)-2]), kind: '{'})
		default:
			o.flat.leaves(a.name, a.value, func(path, text []byte, kind jsontext.Kind) {
				leaves = append(leaves, leaf{string(path), string(text), kind})
			})
		}
	}
	return leaves
}

func (o object) reject(name string) {
	if o.block != "" {
		name = o.block
	}
	if o.malformed == "" {
		o.malformed = name
	}
}

// has reports whether an attribute is recorded, even as empty.
func (o object) has(name string) bool { return len(o.at(name)) > 0 }

// scalar returns a string, number or boolean as text, or "".
func (o object) scalar(name string) (text string, kind jsontext.Kind) {
	if i := slices.IndexFunc(o.raw, func(a rawAttribute) bool { return string(a.name) == name }); i >= 0 && o.block == "" {
		if text := scalar(o.raw[i].value); text != nil {
			return string(text), jsontext.Value(o.raw[i].value).Kind()
		}
	}
	leaves := o.at(name)
	if len(leaves) == 0 {
		return "", '"'
	}
	if leaves[0].isContainer() || leaves[0].path != name {
		o.reject(name)
		return "", '"'
	}
	return leaves[0].value, leaves[0].kind
}

// text returns a string of any shape, which the caller must check before it keeps it.
func (o object) text(name string) string {
	text, kind := o.scalar(name)
	if kind != '"' {
		o.reject(name)
		return ""
	}
	return text
}

// shaped returns a string that is empty or passes the check. The form of a
// resource's own id varies between providers, so its recorder decides about that one.
func (o object) shaped(name string, valid func(string) bool) string {
	text := o.text(name)
	if text != "" && !valid(text) {
		if name != "id" {
			o.reject(name)
		}
		return ""
	}
	return text
}

// entries returns what lies under a list or map, with paths that start at the index or key.
func (o object) entries(name string, isMap bool) (entries []leaf, recorded bool) {
	leaves := o.at(name)
	for _, l := range leaves {
		switch {
		case l.path != name:
			entries = append(entries, leaf{l.path[len(name)+1:], l.value, l.kind})
		// Old flat formats do not tell a map from a list.
		case !l.isContainer() || l.kind == '{' && !isMap:
			o.reject(name)
		}
	}
	return entries, len(leaves) > 0
}

// checkLists notes any of an instance's attributes that is not a list, without the cost of reading it.
func (o object) checkLists(names ...string) {
	for _, a := range o.raw {
		for _, name := range names {
			if string(a.name) == name && a.value[0] != '[' {
				o.reject(name)
			}
		}
	}
}

// byKey returns the entries of a map in order, however the state wrote them.
func (o object) byKey(name string) []leaf {
	entries, _ := o.entries(name, true)
	slices.SortFunc(entries, func(a, b leaf) int { return strings.Compare(a.path, b.path) })
	return entries
}

// list returns a list of strings that pass the check, sorted. It is nil only if the state lacks the list.
func (o object) list(name string, valid func(string) bool) []string {
	entries, recorded := o.entries(name, false)
	if !recorded {
		return nil
	}
	values := make([]string, 0, len(entries))
	for _, l := range entries {
		switch {
		case l.kind != '"' || l.value != "" && !valid(l.value):
			o.reject(name)
		case l.value != "":
			values = append(values, l.value)
		}
	}
	return inventory.Sorted(values)
}

// blocks splits a list of objects. Format 3 keys a set's members by hash.
func (o object) blocks(name string) []object {
	var blocks []object
	index := map[string]int{}
	entries, _ := o.entries(name, false)
	for _, l := range entries {
		key, rest, nested := strings.Cut(l.path, ".")
		if !nested {
			if l.kind != '{' {
				o.reject(name)
			}
			continue
		}
		if _, seen := index[key]; !seen {
			index[key] = len(blocks)
			blocks = append(blocks, object{reader: o.reader, block: name})
			if o.block != "" {
				blocks[len(blocks)-1].block = o.block
			}
		}
		block := &blocks[index[key]]
		block.leaves = append(block.leaves, leaf{rest, l.value, l.kind})
	}
	return blocks
}

func anyText(string) bool { return true }

// isID returns the check for an AWS ID with any of these prefixes.
func isID(prefixes ...string) func(string) bool {
	return func(text string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool {
			rest, ok := strings.CutPrefix(text, prefix)
			return ok && rest != "" && len(rest) <= 32 && strings.Trim(rest, "0123456789abcdefghijklmnopqrstuvwxyz") == ""
		})
	}
}

func (o object) id(name, prefix string) string    { return o.shaped(name, isID(prefix)) }
func (o object) ids(name, prefix string) []string { return o.list(name, isID(prefix)) }

// idIf is for an attribute that can rightly hold other things too.
func (o object) idIf(name string, prefixes ...string) string {
	if text := o.text(name); isID(prefixes...)(text) {
		return text
	}
	return ""
}

func parseAddr(text string) netip.Addr {
	addr, _ := netip.ParseAddr(text)
	return addr.WithZone("")
}

func isAddr(text string) bool { return parseAddr(text).IsValid() }

func (o object) addr(name string) netip.Addr { return parseAddr(o.shaped(name, isAddr)) }

// addrs returns a list of addresses, sorted. It is nil only if the state lacks the list.
func (o object) addrs(name string) []netip.Addr {
	texts := o.list(name, isAddr)
	if texts == nil {
		return nil
	}
	addrs := make([]netip.Addr, len(texts))
	for i, text := range texts {
		addrs[i] = parseAddr(text)
	}
	return inventory.SortedAddrs(addrs)
}

func (o object) prefix(name string) netip.Prefix {
	text := o.text(name)
	prefix, err := netip.ParsePrefix(text)
	if text != "" && err != nil {
		o.reject(name)
	}
	return prefix.Masked()
}

// flag reads a boolean. Flat formats, and a few attributes in any format, write it as a string.
func (o object) flag(name string) *bool {
	text, _ := o.scalar(name)
	value, err := strconv.ParseBool(text)
	if err != nil {
		if text != "" {
			o.reject(name)
		}
		return nil
	}
	return &value
}

func (o object) isTrue(name string) bool {
	value := o.flag(name)
	return value != nil && *value
}

// number reads a port, index, weight or priority. Some of these are -1 where they do not apply.
func (o object) number(name string, missing int) int {
	text, _ := o.scalar(name)
	n, err := strconv.ParseFloat(text, 64)
	if text != "" && (err != nil || !(n >= -1 && n <= 99999)) {
		o.reject(name)
		return missing
	}
	if text == "" || n < 0 {
		return missing
	}
	return int(n)
}
