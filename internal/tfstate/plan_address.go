package tfstate

import (
	"slices"
	"strconv"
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

// Block returns the Address of the Block that declares the instance.
func (a Address) Block() string { return joinAddress(a.Module.Static(), a.Local()) }

// Resource returns the address without its last key.
func (a Address) Resource() string { return joinAddress(a.Module.String(), a.Local()) }

func (a Address) String() string { return a.Resource() + a.Key }

func joinAddress(module, local string) string {
	if module == "" {
		return local
	}
	return module + "." + local
}

// splitSteps splits an address or traversal at the dots outside its keys.
func splitSteps(text string) []Step {
	var steps []Step
	for text != "" {
		end := strings.IndexAny(text, ".[")
		if end < 0 {
			return append(steps, Step{Name: text})
		}
		step := Step{Name: text[:end]}
		text = text[end:]
		if text[0] == '[' {
			step.Key = text[:keyLength(text)]
		}
		text = strings.TrimPrefix(text[len(step.Key):], ".")
		steps = append(steps, step)
	}
	return steps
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

// splitModule returns the module path that an address starts with, and the steps after it.
func splitModule(address string) (ModulePath, []Step) {
	var path ModulePath
	steps := splitSteps(address)
	for len(steps) >= 2 && steps[0].Name == "module" {
		path, steps = append(path, steps[1]), steps[2:]
	}
	return path, steps
}

// instanceKey writes an instance's index as addresses do.
func instanceKey(index any) string {
	switch key := index.(type) {
	case string:
		return "[" + strconv.Quote(key) + "]"
	case float64:
		return "[" + strconv.FormatFloat(key, 'f', -1, 64) + "]"
	}
	return ""
}

// RefersTo is the kind of thing that a Reference names.
type RefersTo int

// The kinds of reference. ToOther covers count.index, path.module and the like.
const (
	ToOther RefersTo = iota
	ToResource
	ToModule
	ToVariable
	ToLocal
	ToEach
)

// Reference is one traversal in an expression, relative to the expression's module.
type Reference struct {
	To RefersTo
	// Name is "aws_vpc.main", "data.external.x" or "module.m", or what follows "var.", "local." or "each.".
	Name string
	// Key is the instance's key, if it is written as a constant.
	Key string
	// Path lists the attributes taken. It stops at a splat or a computed
	// index, and Terraform before 0.15 records none but a module's output.
	Path []string
}

func parseReference(steps []Step) Reference {
	if len(steps) < 2 {
		return Reference{}
	}
	ref, used := Reference{Name: steps[1].Name}, 2
	switch root := steps[0].Name; root {
	case "var":
		ref.To = ToVariable
	case "local":
		ref.To = ToLocal
	case "each":
		ref.To = ToEach
	case "module":
		ref.To, ref.Name = ToModule, "module."+ref.Name
	case "count", "path", "terraform", "tofu", "self":
		return Reference{}
	case "data", "ephemeral":
		if len(steps) < 3 {
			return Reference{}
		}
		ref.To, ref.Name, used = ToResource, root+"."+ref.Name+"."+steps[2].Name, 3
	default:
		ref.To, ref.Name = ToResource, root+"."+ref.Name
	}
	ref.Key = steps[used-1].Key
	for _, step := range steps[used:] {
		if step.Name != "" {
			ref.Path = append(ref.Path, step.Name)
		}
	}
	return ref
}

// parseReferences reads a "references" list. Terraform follows each traversal
// with its own prefixes, which would read as uses of the whole object.
func parseReferences(list []string) []Reference {
	var refs []Reference
	for i, text := range list {
		if i > 0 && (strings.HasPrefix(list[i-1], text+".") || strings.HasPrefix(list[i-1], text+"[")) {
			continue
		}
		if ref := parseReference(splitSteps(text)); ref.To != ToOther {
			refs = append(refs, ref)
		}
	}
	return slices.Clip(refs)
}
