// Package tfaddr parses Terraform addresses.
package tfaddr

import (
	"slices"
	"strings"
)

// Step is a name in an address, with the key that follows it, brackets included.
type Step struct{ Name, Key string }

// ModulePath leads from the root to one instance of a module.
type ModulePath []Step

func (m ModulePath) String() string {
	parts := make([]string, len(m))
	for i, step := range m {
		parts[i] = "module." + step.Name + step.Key
	}
	return strings.Join(parts, ".")
}

// Static returns the path without instance keys, as the configuration knows it.
func (m ModulePath) Static() string {
	bare := make(ModulePath, len(m))
	for i, step := range m {
		bare[i].Name = step.Name
	}
	return bare.String()
}

// Beside reports whether two paths stay in the same instance of each module that they share.
func (m ModulePath) Beside(other ModulePath) bool {
	n := m.SharedCalls(other)
	return slices.Equal(m[:n], other[:n])
}

// SharedCalls returns how many module calls two paths have in common from the root, whatever their keys.
func (m ModulePath) SharedCalls(other ModulePath) int {
	n := 0
	for n < min(len(m), len(other)) && m[n].Name == other[n].Name {
		n++
	}
	return n
}

// Address names one instance of a resource or lookup.
type Address struct {
	Module          ModulePath
	Data            bool
	Type, Name, Key string
}

// Local returns the address of the instance's block within its module.
func (a Address) Local() string {
	if a.Data {
		return "data." + a.Type + "." + a.Name
	}
	return a.Type + "." + a.Name
}

// Block returns the address of the block that declares the instance.
func (a Address) Block() string { return Join(a.Module.Static(), a.Local()) }

// Resource returns the address without its last key.
func (a Address) Resource() string { return Join(a.Module.String(), a.Local()) }

func (a Address) String() string { return a.Resource() + a.Key }

// Join puts a module's address, which can be empty, before one within it.
func Join(module, local string) string {
	if module == "" {
		return local
	}
	return module + "." + local
}

// Steps splits an address or traversal at the dots outside its keys.
func Steps(text string) (steps []Step) {
	for text != "" {
		var step Step
		step, text = cutStep(text)
		steps = append(steps, step)
	}
	return steps
}

func cutStep(text string) (step Step, rest string) {
	end := strings.IndexAny(text, ".[")
	if end < 0 {
		return Step{Name: text}, ""
	}
	step.Name, rest = text[:end], text[end:]
	if rest[0] == '[' {
		step.Key = rest[:keyLength(rest)]
	}
	return step, strings.TrimPrefix(rest[len(step.Key):], ".")
}

// keyLength measures the bracketed key that text starts with.
func keyLength(text string) int {
	quoted := false
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ']' && !quoted:
			return i + 1
		}
	}
	return len(text)
}

// SplitModule returns the module path that an address starts with, and the steps after it.
func SplitModule(address string) (ModulePath, []Step) {
	var path ModulePath
	steps := Steps(address)
	for len(steps) >= 2 && steps[0].Name == "module" {
		path, steps = append(path, steps[1]), steps[2:]
	}
	return path, steps
}

// BlockOf returns an address without the instance keys of the resource and its modules.
func BlockOf(address string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	var names []string
	for _, step := range Steps(address) {
		names = append(names, step.Name)
	}
	return strings.Join(names, ".")
}

// TypeOf returns the resource type in an address, the same for a lookup, or "output". It is called for every
// reference of an audit, so it allocates nothing.
func TypeOf(address string) string {
	step, rest := cutStep(address)
	for step.Name == "module" {
		_, rest = cutStep(rest)
		step, rest = cutStep(rest)
	}
	if step.Name == "data" {
		step, _ = cutStep(rest)
	}
	return step.Name
}
