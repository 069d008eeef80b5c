package inventory

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// Condition is one condition of a listener rule. A request must match one of its values.
type Condition struct {
	// Field is as AWS names it, such as "host-header". That of a header ends with a colon and the header's name.
	Field  string
	Values []string
}

// ByRegex ends the Field of a condition whose values are regular expressions.
const ByRegex = " regex"

// ConditionDigests returns a digest of each value after that of its field, and one of the list of fields.
// A rule that has all the digests of another therefore matches all its requests.
func ConditionDigests(conditions []Condition) []string {
	var digests, fields []string
	for _, c := range conditions {
		field := strings.ToLower(c.Field)
		fields = append(fields, field)
		for _, value := range c.Values {
			if field != "path-pattern" {
				value = strings.ToLower(value)
			}
			digests = append(digests, digest(field)+" "+digest(value))
		}
	}
	return Sorted(append(digests, "fields "+digest(fmt.Sprint(Sorted(fields)))))
}

// SharesRequests reports whether two rules, given by their ConditionDigests, have the same fields and a value of each in common.
func SharesRequests(a, b []string) bool {
	shared := map[string]bool{}
	for _, d := range a {
		field, _, _ := strings.Cut(d, " ")
		shared[field] = shared[field] || slices.Contains(b, d)
	}
	return !slices.Contains(slices.Collect(maps.Values(shared)), false)
}

// PolicyDigest returns the same text for IAM policies that differ only in how they are written. It is "" for what is not JSON.
func PolicyDigest(document string) string {
	var policy any
	if json.Unmarshal([]byte(document), &policy) != nil {
		return ""
	}
	return digest(policyText("", policy))
}

// fullAccess holds the digest of the policy that an endpoint has until it is given one.
var fullAccess = []string{PolicyDigest(`{"Statement": {"Effect": "Allow", "Principal": "*", "Action": "*", "Resource": "*"}}`)}

var accountRoot = regexp.MustCompile(`^arn:[a-z-]+:iam::(\d{12}):root$`)

// policyText writes the value of a policy's element in one form. Lists are sets, and a list of one is its member.
func policyText(element string, value any) string {
	var parts []string
	switch value := value.(type) {
	case []any:
		for _, member := range value {
			parts = append(parts, policyText(element, member))
		}
		return strings.Join(Sorted(parts), ",")
	case map[string]any:
		for name, member := range value {
			if name != "Sid" && name != "Id" && name != "Version" {
				parts = append(parts, strings.ToLower(name)+":"+policyText(name, member))
			}
		}
		return "{" + strings.Join(Sorted(parts), ";") + "}"
	}
	text := fmt.Sprint(value)
	switch element {
	case "Principal", "NotPrincipal":
		return policyText("", map[string]any{"AWS": text})
	case "AWS":
		text = accountRoot.ReplaceAllString(text, "$1")
	case "Action", "NotAction", "Effect":
		text = strings.ToLower(text)
	}
	return fmt.Sprintf("%q", text)
}
