package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// entry is an element of a plan's lists. Only the keys that place it are changed.
type entry map[string]json.RawMessage

type recordedPlan struct {
	Errored  bool    `json:"errored"`
	Changes  []entry `json:"resource_changes"`
	Relevant []entry `json:"relevant_attributes"`
	Prior    struct {
		Values struct {
			Root struct{ Resources []entry } `json:"root_module"`
		}
	} `json:"prior_state"`
	Configuration struct {
		Root json.RawMessage `json:"root_module"`
	}
}

// copyMark stands for a copy's number until the copy is written.
const copyMark = "@COPY@"

// awsID matches an ID, or the end of an ARN, up to its sixth digit.
var awsID = regexp.MustCompile(`((?:vpce|eni|subnet|vpc)-|/)[0-9a-f]{6}([0-9a-f]{10})`)

// largePlan repeats a recorded plan until it has some number of changes. Each copy has IDs of its own, and so
// a VPC of its own, but all have the same addresses: that is the hard case for telling whose an address is.
func largePlan(folder string, shape planShape, layout planLayout, changes int) (text []byte, copies int, err error) {
	content, err := os.ReadFile(filepath.Join(folder, shape.recording+".json"))
	if err != nil {
		return nil, 0, err
	}
	var plan recordedPlan
	if err := json.Unmarshal(awsID.ReplaceAll(content, []byte("${1}"+copyMark+"${2}")), &plan); err != nil {
		return nil, 0, err
	}
	module := map[planLayout]string{moduleInstances: `module.m["` + copyMark + `"]`, moduleCalls: "module.m" + copyMark}[layout]
	firstChanges, laterChanges := placed(plan.Changes, module), placed(plan.Changes, module)
	if shape.unchanged {
		laterChanges = placed(withoutChange(plan.Changes), module)
	}
	prior, relevant := placed(plan.Prior.Values.Root.Resources, module), placed(plan.Relevant, module)
	if module != "" {
		prior = fmt.Sprintf(`{"address":%q,"resources":[%s]}`, module, prior)
	}

	var allChanges, allPrior, allRelevant, calls []string
	for total := 0; total < changes; copies++ {
		number := strings.NewReplacer(copyMark, fmt.Sprintf("%06x", copies))
		own := laterChanges
		if copies == 0 {
			own = firstChanges
		}
		total += strings.Count(own, `"actions"`)
		allChanges, allPrior, allRelevant = append(allChanges, number.Replace(own)), append(allPrior, number.Replace(prior)), append(allRelevant, number.Replace(relevant))
		if layout == moduleCalls {
			calls = append(calls, fmt.Sprintf(`"m%06x":{"module":%s}`, copies, compact(plan.Configuration.Root)))
		}
	}

	root, holder := `{"module_calls":{`+strings.Join(calls, ",")+`}}`, "child_modules"
	switch layout {
	case moduleInstances:
		root = `{"module_calls":{"m":{"for_each_expression":{"constant_value":{}},"module":` + compact(plan.Configuration.Root) + `}}}`
	case resourceKeys:
		root, holder = compact(plan.Configuration.Root), "resources"
	case moduleCalls:
	}
	return fmt.Appendf(nil, `{"format_version":"1.2","errored":%t,"resource_changes":%s,"prior_state":{"values":{"root_module":{%q:%s}}},`+
		`"configuration":{"root_module":%s},"relevant_attributes":%s}`,
		plan.Errored, jsonList(allChanges), holder, jsonList(allPrior), root, jsonList(allRelevant)), copies, nil
}

// placed writes entries into a module or, without one, under keys of their own.
func placed(entries []entry, module string) string {
	var written []string
	for _, e := range entries {
		e = maps.Clone(e)
		inModule := func(address string) string { return module + "." + address }
		switch {
		case module == "":
			e["index"] = marshal(copyMark + string(e["index"]))
		case e["resource"] != nil:
			e["resource"] = marshal(inModule(unmarshal[string](e["resource"])))
		default:
			e["module_address"] = marshal(module)
			static, _, _ := strings.Cut(module, "[")
			var dependencies []string
			for _, address := range unmarshal[[]string](e["depends_on"]) {
				dependencies = append(dependencies, static+"."+address)
			}
			e["depends_on"] = marshal(dependencies)
		}
		written = append(written, string(marshal(e)))
	}
	return strings.Join(written, ",")
}

// withoutChange turns each change of something that exists into a no-op, and leaves out the rest.
func withoutChange(changes []entry) []entry {
	var unchanged []entry
	for _, e := range changes {
		if before := unmarshal[entry](e["change"])["before"]; len(unmarshal[entry](before)) > 0 {
			e = maps.Clone(e)
			e["change"] = marshal(entry{"actions": marshal([]string{"no-op"}), "before": before, "after": before})
			unchanged = append(unchanged, e)
		}
	}
	return unchanged
}

// marshal and unmarshal only see values that came from valid JSON. A missing one reads as the zero value.
func marshal(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}

func unmarshal[T any](text json.RawMessage) (value T) {
	_ = json.Unmarshal(text, &value)
	return value
}

func compact(text json.RawMessage) string { return string(marshal(text)) }

// jsonList joins runs of elements that are JSON already.
func jsonList(runs []string) string {
	return "[" + strings.Join(slices.DeleteFunc(runs, func(run string) bool { return run == "" }), ",") + "]"
}
