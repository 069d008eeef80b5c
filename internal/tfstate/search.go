package tfstate

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// found is a value that belongs in the index of references.
type found struct {
	path, value string
	form        inventory.Form
}

// maxPath bounds the path kept for a value, so that deep nesting cannot multiply memory.
const maxPath = 512

const (
	longestID = len("tgw-attach-0123456789abcdef0")
	longestIP = len("2001:0db8:0000:0000:0000:0000:0000:0001/128")
)

// mayHoldReference is the quick test that lets most JSON values go unparsed.
func mayHoldReference(value []byte) bool {
	if len(value) < len(`"1.2.3.4"`) {
		return false
	}
	if mayEmbedReference(value) {
		return true
	}
	if value[0] == '"' {
		return mayBeReference(value[1 : len(value)-1])
	}
	// An escaped quote can make text between strings look like one, which costs only time.
	for rest := value; ; {
		end := bytes.IndexByte(rest, '"')
		if end < 0 {
			return false
		}
		if mayBeReference(rest[:end]) {
			return true
		}
		rest = rest[end+1:]
	}
}

// mayEmbedReference reports whether text may hold an endpoint's ID, a generated name or an ARN of ELB anywhere in it.
func mayEmbedReference(text []byte) bool {
	return len(text) > longestID && (mayHoldName(text) || bytes.Contains(text, []byte("balancing:")))
}

// mayHoldName reports whether text may hold an endpoint's ID or a generated DNS name, which can be in any letter case.
func mayHoldName(text []byte) bool { return containsFold(text, "vpce-") || containsFold(text, ".elb.") }

// containsFold is bytes.Contains for any letter case. The word is in lower case, and ends with a letter and then a mark.
func containsFold(text []byte, word string) bool {
	const lowerCaseBit = 'a' - 'A'
	last := len(word) - 1
	for at := last; at < len(text); at++ {
		next := bytes.IndexByte(text[at:], word[last])
		if next < 0 {
			return false
		}
		at += next
		if text[at-1]|lowerCaseBit == word[last-1] && bytes.EqualFold(text[at-last:at], []byte(word[:last])) {
			return true
		}
	}
	return false
}

// mayBeReference reports whether text may be, whole, an ID or an address.
func mayBeReference(text []byte) bool {
	if len(text) < len("1.2.3.4") || len(text) > longestIP {
		return false
	}
	switch c := text[0]; {
	case c == 'e':
		return bytes.HasPrefix(text, []byte("eni-"))
	case c == 's':
		return bytes.HasPrefix(text, []byte("subnet-"))
	case c == 'v':
		return bytes.HasPrefix(text, []byte("vpce-"))
	case c == 't':
		return bytes.HasPrefix(text, []byte("tgw-"))
	case text[4] == ':' && (c == 'f' || c == 'F' || c == '2' || c == '3'):
	case c < '1' || c > '9' || bytes.IndexByte(text[:4], '.') < 0:
		return false
	}
	slash := bytes.IndexByte(text, '/')
	return slash < 0 || string(text[slash:]) == "/32" || string(text[slash:]) == "/128"
}

var groupARN = regexp.MustCompile(`arn:aws[a-z-]*:elasticloadbalancing:[a-z0-9-]+:\d{12}:targetgroup/[\w-]+/[0-9a-zA-Z]+`)

// noteReferences searches one string. IDs, ARNs and addresses count only as its
// whole value. A generated DNS name counts anywhere, as in a URL, and so does an
// endpoint's ID in a JSON document such as a policy.
func (in *instance) noteReferences(path, text []byte) {
	embeds := mayEmbedReference(text)
	if !embeds && !mayBeReference(text) {
		return
	}
	path = path[:min(len(path), maxPath)]
	whole := string(text)
	form, value := inventory.Classify(whole)
	if in.mayFill && (form == inventory.FormNone || form == inventory.FormTargetGroup) && strings.Contains(whole, ":targetgroup/") {
		in.mentions = append(in.mentions, groupARN.FindAllString(whole, -1)...)
	}
	switch {
	case isProse(path):
	case form == inventory.FormAddress && bytes.Contains(path, []byte("public_ip")):
	case form != inventory.FormNone:
		in.found = append(in.found, found{string(path), value, form})
	case mayHoldName(text):
		in.noteEmbedded(string(path), whole)
	}
}

func (in *instance) noteEmbedded(path, text string) {
	isDocument := strings.HasPrefix(strings.TrimSpace(text), "{")
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !isHostCharacter(c) }) {
		if !mayHoldName([]byte(word)) {
			continue
		}
		form, value := inventory.Classify(word)
		if form == inventory.FormEndpointDNS || form == inventory.FormBalancerDNS || form == inventory.FormEndpoint && isDocument {
			in.found = append(in.found, found{path, strings.Clone(value), form})
		}
	}
}

func isHostCharacter(c rune) bool {
	return c == '.' || c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// isProse reports whether a path lies within tags or a description.
func isProse(path []byte) bool {
	for part := range bytes.SplitSeq(path, []byte(".")) {
		switch name := string(part); {
		case name == "tags", name == "tags_all", name == "tag", name == "description",
			strings.HasSuffix(name, "_tags"), strings.HasSuffix(name, "_description"):
			return true
		}
	}
	return false
}

// visible returns what was found outside sensitive values.
func (in *instance) visible() []found {
	if len(in.sensitive) > 0 {
		in.found = slices.DeleteFunc(in.found, func(f found) bool { return in.isSensitive(f.path) })
	}
	return in.found
}
