package tfstate

import (
	"bytes"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// resource is what a resource's instances share.
type resource struct {
	kind, provider string
	data           bool
}

// instance is what is kept of one instance while its resource is being read.
type instance struct {
	// key is its index as JSON.
	key, provider string
	deposed       bool
	// derived is set if it depends on something that can yield an address.
	derived bool
	placing placing
	values  leaves
	// ids holds the values that are, whole, an ENI ID, subnet ID or target group ARN.
	ids leaves
	// mentions holds target group ARNs within longer text, such as a Kubernetes manifest.
	// They are looked for only if mayFill is set.
	mayFill   bool
	mentions  []string
	sensitive []string
}

type leaf struct{ path, value string }

// maxPath bounds the path kept for an ID, so that deep nesting cannot multiply memory.
const maxPath = 512

func (in *instance) noteID(path, text []byte) {
	whole := isLooseID(text)
	if !whole && bytes.Contains(text, []byte(groupMark)) {
		if whole = isGroupARN(string(text)); !whole && in.mayFill {
			for _, arn := range groupARN.FindAll(text, -1) {
				in.mentions = append(in.mentions, string(arn))
			}
		}
	}
	if path = path[:min(len(path), maxPath)]; whole && !isProse(path) {
		in.ids = append(in.ids, leaf{string(path), string(text)})
	}
}

// noteDependencies matters only for audited types. kind is "" if the type is not known yet.
func (in *instance) noteDependencies(kind string, list []byte) {
	if kind != "" && !audited(kind) {
		return
	}
	for _, source := range []string{"aws_network_interface", "aws_instance.", "terraform_remote_state.", "tfe_outputs.", "aws_vpc_endpoint.", "aws_ssm_parameter."} {
		in.derived = in.derived || bytes.Contains(list, []byte(source))
	}
}

// isSensitive reports whether a path lies within a sensitive value.
func (in *instance) isSensitive(path string) bool {
	// A state wraps an attribute of dynamic type in {"value", "type"}, and its marks leave that step out.
	unwrapped := path
	if root, rest, _ := strings.Cut(path, "."); len(in.sensitive) > 0 && strings.HasPrefix(rest, "value.") {
		unwrapped = root + rest[len("value"):]
	}
	return slices.ContainsFunc(in.sensitive, func(marked string) bool {
		return marked == "" || within(path, marked) || within(unwrapped, marked)
	})
}

func within(path, parent string) bool {
	return strings.HasPrefix(path, parent) && (len(path) == len(parent) || path[len(parent)] == '.')
}

// placing is all that an instance itself says of its account and region, unchecked.
type placing struct {
	// arn is cut off before the resource's name, so that instances share a placing.
	arn, region string
	identity    inventory.Scope
}

func withoutResource(arn []byte) []byte {
	end := 0
	for range 5 {
		end += bytes.IndexByte(arn[end:], ':') + 1
	}
	return arn[:end]
}

func (p placing) scope() inventory.Scope {
	stated := inventory.Scope{Region: inventory.RegionOf(p.region)}
	identity := inventory.Scope{Account: account(p.identity.Account), Region: inventory.RegionOf(p.identity.Region)}
	return inventory.ScopeOfARN(p.arn).Or(stated).Or(identity)
}

func account(s string) string {
	if inventory.IsAccount(s) {
		return s
	}
	return ""
}

func (in *instance) get(path string) string { return in.values.get(path) }

// leaves are flat attributes. Accessors return only values of the expected
// shape, so that nothing else in a state can reach a report or a request.
type leaves []leaf

func (l leaves) lookup(path string) (string, bool) {
	for _, v := range l {
		if v.path == path {
			return v.value, true
		}
	}
	return "", false
}

func (l leaves) get(path string) string {
	value, _ := l.lookup(path)
	return value
}

// under returns the entries of a list or map, without its count.
func (l leaves) under(name string) leaves {
	var entries leaves
	for _, v := range l {
		if len(v.path) <= len(name) || !within(v.path, name) {
			continue
		}
		if key := v.path[len(name)+1:]; key != "#" && key != "%" {
			entries = append(entries, leaf{key, v.value})
		}
	}
	return entries
}

// byKey returns the entries of a map in order, however the state wrote them.
func (l leaves) byKey(name string) leaves {
	entries := l.under(name)
	slices.SortFunc(entries, func(a, b leaf) int { return strings.Compare(a.path, b.path) })
	return entries
}

// has reports whether a list is recorded, even as empty.
func (l leaves) has(name string) bool {
	return slices.ContainsFunc(l, func(v leaf) bool { return within(v.path, name) })
}

// blocks splits a list of objects. Format 3 keys a set's members by hash.
func (l leaves) blocks(name string) []leaves {
	var blocks []leaves
	index := map[string]int{}
	for _, v := range l.under(name) {
		key, rest, _ := strings.Cut(v.path, ".")
		if _, seen := index[key]; !seen {
			index[key] = len(blocks)
			blocks = append(blocks, nil)
		}
		blocks[index[key]] = append(blocks[index[key]], leaf{rest, v.value})
	}
	return blocks
}

func awsID(value, prefix string) string {
	rest, ok := strings.CutPrefix(value, prefix)
	if !ok || rest == "" || len(rest) > 32 || strings.Trim(rest, "0123456789abcdefghijklmnopqrstuvwxyz") != "" {
		return ""
	}
	return value
}

func (l leaves) id(path, prefix string) string { return awsID(l.get(path), prefix) }

// ids returns a list of IDs, sorted. It is nil only if the state lacks the list.
func (l leaves) ids(name, prefix string) []string {
	if !l.has(name) {
		return nil
	}
	ids := []string{}
	for _, v := range l.under(name) {
		if id := awsID(v.value, prefix); id != "" {
			ids = append(ids, id)
		}
	}
	return inventory.Sorted(ids)
}

func (l leaves) addr(path string) netip.Addr { return parseAddr(l.get(path)) }

func parseAddr(text string) netip.Addr {
	addr, _ := netip.ParseAddr(text)
	return addr.WithZone("")
}

// addrs returns a list of addresses, sorted. It is nil only if the state lacks the list.
func (l leaves) addrs(name string) []netip.Addr {
	if !l.has(name) {
		return nil
	}
	addrs := []netip.Addr{}
	for _, v := range l.under(name) {
		if addr := parseAddr(v.value); addr.IsValid() {
			addrs = append(addrs, addr)
		}
	}
	return inventory.SortedAddrs(addrs)
}

func (l leaves) prefix(path string) netip.Prefix {
	prefix, _ := netip.ParsePrefix(l.get(path))
	return prefix.Masked()
}

func (l leaves) flag(path string) *bool {
	value, err := strconv.ParseBool(l.get(path))
	if err != nil {
		return nil
	}
	return &value
}

func (l leaves) number(path string, missing int) int {
	n, err := strconv.ParseFloat(l.get(path), 64)
	if err != nil || n < 0 || n > 65535 {
		return missing
	}
	return int(n)
}
