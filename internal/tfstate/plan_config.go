package tfstate

import (
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/enidrift/enidrift/internal/tfaddr"
)

// Block is a resource, lookup or module call in the configuration. Plan JSON
// leaves out locals, functions and dynamic blocks.
type Block struct {
	// Address has no instance keys. Local is its part within Parent.
	Address, Local string
	// Parent is the call of the module that holds the block, or nil in the root.
	Parent *Block
	// Type is empty for a module call.
	Type, Name string
	Data       bool
	// Arguments holds a nested block as one expression under its name. A
	// module call's include the defaults of the variables that it leaves unset.
	Arguments map[string]Expression
	// Repeat is "count", "for_each" or empty, and Over is its expression.
	Repeat    string
	Over      Expression
	DependsOn []Reference
}

// IsModule reports whether the block is a module call.
func (b *Block) IsModule() bool { return b.Type == "" }

// Within returns the address of something in the module that b calls. A nil b is the root.
func (b *Block) Within(local string) string {
	if b == nil {
		return local
	}
	return tfaddr.Join(b.Address, local)
}

// Expression is what plan JSON keeps of an expression.
type Expression struct {
	References []Reference
	Literals
	// PerInstance is set if it uses each or count.index.
	PerInstance bool
	// DependsOn is an output's depends_on.
	DependsOn []Reference
}

// Literals is the little that is kept of a constant or of a variable's value.
type Literals struct {
	// CIDRs lists those found anywhere in it.
	CIDRs []netip.Prefix
	// Off is set for false and for zero, which turn a count or for_each off.
	Off bool
}

var cidrInText = regexp.MustCompile(`\d{1,3}(\.\d{1,3}){3}/\d{1,2}`)

// literalsOf searches text too, because a -var can be recorded as the string that was typed.
func literalsOf(value any) Literals {
	found := Literals{Off: value == false || value == "false" || value == 0.0 || value == "0"}
	walkStrings(value, true, func(text string) {
		if !strings.Contains(text, "/") {
			return
		}
		for _, match := range cidrInText.FindAllString(text, -1) {
			if cidr, err := netip.ParsePrefix(match); err == nil {
				found.CIDRs = append(found.CIDRs, cidr)
			}
		}
	})
	return found
}

// configExpression decodes an expression, or a nested block of any depth as if it were one.
type configExpression Expression

func (e *configExpression) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var tree any
	err := json.UnmarshalDecode(dec, &tree)
	e.add(tree)
	return err
}

func (e *configExpression) add(tree any) {
	switch node := tree.(type) {
	case []any:
		for _, block := range node {
			e.add(block)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			if key == "constant_value" {
				literals := literalsOf(node[key])
				e.CIDRs, e.Off = append(e.CIDRs, literals.CIDRs...), literals.Off
			} else if refs := stringList(node[key]); key == "references" && len(refs) > 0 {
				e.References = append(e.References, parseReferences(refs)...)
				e.PerInstance = e.PerInstance || slices.ContainsFunc(refs, func(ref string) bool {
					return ref == "count.index" || strings.HasPrefix(ref, "each.")
				})
			} else {
				e.add(node[key])
			}
		}
	}
}

type configModule struct {
	Resources []configBlock          `json:"resources"`
	Calls     map[string]configBlock `json:"module_calls"`
	Outputs   map[string]struct {
		Expression configExpression `json:"expression"`
		DependsOn  []string         `json:"depends_on"`
	} `json:"outputs"`
	Variables map[string]struct {
		Sensitive bool `json:"sensitive"`
		Default   any  `json:"default"`
	} `json:"variables"`
}

type configBlock struct {
	Mode        string                      `json:"mode"`
	Type        string                      `json:"type"`
	Name        string                      `json:"name"`
	Expressions map[string]configExpression `json:"expressions"`
	Count       *configExpression           `json:"count_expression"`
	ForEach     *configExpression           `json:"for_each_expression"`
	DependsOn   []string                    `json:"depends_on"`
	Module      *configModule               `json:"module"`
}

func (p *Plan) addModule(call *Block, module *configModule) {
	for _, res := range module.Resources {
		if res.Type == "" || res.Mode == "ephemeral" {
			continue
		}
		block := p.addBlock(call, tfaddr.Address{Data: res.Mode == "data", Type: res.Type, Name: res.Name}.Local(), res)
		block.Type, block.Name, block.Data = res.Type, res.Name, res.Mode == "data"
	}
	for _, name := range slices.Sorted(maps.Keys(module.Calls)) {
		child := module.Calls[name]
		block := p.addBlock(call, "module."+name, child)
		block.Name = name
		if child.Module == nil {
			continue
		}
		for name, variable := range child.Module.Variables {
			if _, given := block.Arguments[name]; !given {
				block.Arguments[name] = Expression{Literals: literalsOf(variable.Default)}
			}
		}
		p.addModule(block, child.Module)
	}
	for name, output := range module.Outputs {
		expr := Expression(output.Expression)
		expr.DependsOn = parseDependsOn(output.DependsOn)
		p.Outputs[call.Within(name)] = expr
	}
}

func (p *Plan) addBlock(parent *Block, local string, config configBlock) *Block {
	block := &Block{Address: parent.Within(local), Local: local, Parent: parent,
		Arguments: make(map[string]Expression, len(config.Expressions)), DependsOn: parseDependsOn(config.DependsOn)}
	for name, expr := range config.Expressions {
		block.Arguments[name] = Expression(expr)
	}
	if config.Count != nil {
		block.Repeat, block.Over = "count", Expression(*config.Count)
	} else if config.ForEach != nil {
		block.Repeat, block.Over = "for_each", Expression(*config.ForEach)
	}
	p.Blocks = append(p.Blocks, block)
	return block
}

func parseDependsOn(list []string) []Reference {
	var refs []Reference
	for _, text := range list {
		refs = append(refs, parseReferences([]string{text})...)
	}
	return refs
}
