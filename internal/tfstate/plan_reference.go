package tfstate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/enidrift/enidrift/internal/tfaddr"
)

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

func parseReference(steps []tfaddr.Step) Reference {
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
		if ref := parseReference(tfaddr.Steps(text)); ref.To != ToOther {
			refs = append(refs, ref)
		}
	}
	return slices.Clip(refs)
}
