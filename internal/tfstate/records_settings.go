package tfstate

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/words"
)

// settingsOfType lists, by resource type, the places in inventory.Settings of those that it records.
var settingsOfType = func() map[string][]int {
	byType := map[string][]int{}
	for i, s := range inventory.Settings {
		for kind := range s.Subject.Types {
			byType[kind] = append(byType[kind], i)
		}
	}
	return byType
}()

var (
	awsID       = regexp.MustCompile(`^([a-z]+-){1,2}[0-9a-z]{1,32}$`)
	settingWord = regexp.MustCompile(`^[a-z0-9_,-]{1,64}$`)
	urlPath     = regexp.MustCompile(`^(/[!-~]*)?$`)
)

// settings records those attributes of a managed resource that the table of settings names.
func (r *recording) settings() {
	if r.origin.Data || r.origin.Deposed {
		return
	}
	c := inventory.Configured{Origin: r.origin}
	for _, i := range settingsOfType[r.kind] {
		s := inventory.Settings[i]
		if c.ID == "" {
			if c.ID = r.text(s.Subject.Types[r.kind]); !awsID.MatchString(c.ID) {
				c.ID = r.elbARN(func(arn string) bool { return targetID.MatchString(arn) })
				c.Origin = r.placedBy(c.ID)
			}
		}
		if values := r.setting(s); values != nil {
			c.Values = append(c.Values, inventory.SettingValue{Index: i, Values: r.internAll(values)})
		}
	}
	if c.ID = r.intern(c.ID); len(c.Values) > 0 {
		keep(&r.state.Configured, c, c.ID)
	}
}

// setting returns nil unless the instance records a value of the setting's shape.
func (r *recording) setting(s *inventory.Setting) []string {
	from, name := r.object, s.Attribute
	if block, inner, nested := strings.Cut(name, "."); nested {
		blocks := r.blocks(block)
		if len(blocks) == 0 || r.in.holdsSensitive(block) {
			return nil
		}
		from, name = blocks[0], inner
	}
	one := func(value string, valid bool) []string {
		if !valid {
			return nil
		}
		return []string{value}
	}
	switch s.Shape {
	case inventory.IDs:
		if ids := from.list(name, awsID.MatchString); len(ids) > 0 {
			return ids
		}
	case inventory.Word:
		text, _ := from.scalar(name)
		text = strings.ToLower(text)
		return one(text, settingWord.MatchString(text))
	case inventory.Number:
		n := from.number(name, 0)
		return one(strconv.Itoa(n), n > 0)
	case inventory.Flag:
		return one("true", from.isTrue(name))
	case inventory.URLPath:
		// A query can hold a token.
		path, _, _ := strings.Cut(from.text(name), "?")
		return one(path, from.has(name) && urlPath.MatchString(path))
	case inventory.Actions:
		return actionTypes(from.blocks(name))
	case inventory.TargetAddresses:
		return targetAddresses(from.blocks(name), r.in.holdsSensitive(name))
	case inventory.Conditions:
		if conditions := conditionsOf(from.blocks(name)); len(conditions) > 0 {
			return inventory.ConditionDigests(conditions)
		}
	case inventory.Policy:
		digest := inventory.PolicyDigest(from.text(name))
		return one(digest, digest != "")
	}
	return nil
}

func actionTypes(actions []object) (types []string) {
	for _, action := range actions {
		if kind := strings.ToLower(action.text("type")); settingWord.MatchString(kind) {
			types = append(types, kind)
		}
	}
	return inventory.Sorted(types)
}

func targetAddresses(targets []object, sensitive bool) (addresses []string) {
	for _, target := range targets {
		if addr := cmp.Or(target.addr("ip"), target.addr("ipv6")); addr.IsValid() && !sensitive {
			addresses = append(addresses, addr.String())
		}
	}
	return inventory.Sorted(addresses)
}

func conditionsOf(blocks []object) (conditions []inventory.Condition) {
	for _, block := range blocks {
		add := func(field string, values []string) {
			if len(values) > 0 {
				conditions = append(conditions, inventory.Condition{Field: field, Values: values})
			}
		}
		for _, kind := range []string{"host_header", "path_pattern", "http_header", "http_request_method", "source_ip"} {
			for _, c := range block.blocks(kind) {
				field := words.Join(":", strings.ReplaceAll(kind, "_", "-"), c.text("http_header_name"))
				add(field, c.list("values", anyText))
				add(field+inventory.ByRegex, c.list("regex_values", anyText))
			}
		}
		var pairs []string
		for _, pair := range block.blocks("query_string") {
			pairs = append(pairs, pair.text("key")+"="+pair.text("value"))
		}
		if add("query-string", pairs); len(conditions) == 0 {
			// Old providers wrote a field and its values.
			add(block.text("field"), block.list("values", anyText))
		}
	}
	return conditions
}
