package tfstate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// maxTagBytes is AWS's limit of 256 characters for a tag's value, at the most that a character can take.
const maxTagBytes = 256 * 4

var (
	taggedID  = regexp.MustCompile(`^(([a-z]+-){1,4}[0-9a-f]{1,32}|Z[0-9A-Z]{1,32})$`)
	taggedARN = regexp.MustCompile(`^arn:aws[a-z-]*:[\w:/.+=@-]{1,500}$`)
)

// tagKeeper knows which tags to keep of a state. Its zero value keeps none.
type tagKeeper struct {
	keys []string
	// sets holds one map for each combination of values, since a map takes far more memory than its text.
	sets map[string]map[string]string
}

func keepingTags(keys []string) tagKeeper {
	return tagKeeper{keys: inventory.Sorted(append(slices.Clone(keys), inventory.NameTag)), sets: map[string]map[string]string{}}
}

// keptTags records the instance's kept tags, if it has any.
func (r *recording) keptTags() {
	if len(r.tagKeeper.keys) == 0 || r.origin.Deposed || !isRecorded(r.kind) {
		return
	}
	// The resource's own tags come first, as they outrank the provider's defaults.
	leaves := append(r.at("tags"), r.at("tags_all")...)
	if len(leaves) == 0 {
		return
	}
	values := make([]string, len(r.tagKeeper.keys))
	for i, key := range r.tagKeeper.keys {
		values[i] = r.tagValue(leaves, key)
	}
	if cmp.Or(values...) == "" {
		return
	}
	id := cmp.Or(r.publicText("id", taggedID), r.publicText("arn", taggedARN), r.publicText("id", taggedARN))
	r.state.Tagged = append(r.state.Tagged, inventory.Tagged{Origin: r.origin, ID: r.intern(id), Tags: r.tagSet(values)})
}

// tagValue returns "" for a tag that is missing or sensitive.
func (r *recording) tagValue(leaves []leaf, key string) string {
	own, all := "tags."+key, "tags_all."+key
	// The provider copies a sensitive tag to tags_all without its mark.
	if r.in.isSensitive(own) || r.in.isSensitive(all) {
		return ""
	}
	for _, l := range leaves {
		if (l.path == own || l.path == all) && l.kind == '"' && len(l.value) <= maxTagBytes && !strings.Contains(l.value, "\x00") {
			return l.value
		}
	}
	return ""
}

// tagSet returns the shared map for the values of the kept keys.
func (r *recording) tagSet(values []string) map[string]string {
	joined := strings.Join(values, "\x00")
	set := r.tagKeeper.sets[joined]
	if set == nil {
		set = map[string]string{}
		for i, value := range values {
			if value != "" {
				set[r.tagKeeper.keys[i]] = r.intern(value)
			}
		}
		r.tagKeeper.sets[joined] = set
		r.weight += instanceWeight + 2*len(joined)
	}
	return set
}

// publicText returns an attribute that has a shape and is not sensitive. Any other is no fault of the state.
func (r *recording) publicText(name string, shape *regexp.Regexp) string {
	if leaves := r.at(name); len(leaves) > 0 && !r.in.isSensitive(name) {
		return shape.FindString(leaves[0].value)
	}
	return ""
}
