package tfstate

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

//go:embed roles.txt
var roleTable string

// attributeRole is one attribute in roles.txt.
type attributeRole struct {
	path    string
	role    inventory.Role
	ignored bool
	// owner is set if the attribute's addresses become OwnedAddresses.
	owner inventory.OwnerKind
}

// attributeRoles holds roles.txt by resource type.
var attributeRoles = parseRoles(roleTable)

func parseRoles(table string) map[string][]attributeRole {
	roles := map[string][]attributeRole{}
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) == 0 || line[0] == '#' {
			continue
		}
		name, owner, _ := strings.Cut(fields[1], "=")
		entry := attributeRole{ignored: name == "ignored", owner: inventory.OwnerKind(strings.ReplaceAll(owner, "_", " "))}
		for !entry.ignored && entry.role.String() != name {
			if entry.role++; entry.role > inventory.Mirror {
				panic(fmt.Sprintf("roles.txt has the unknown role %q", name))
			}
		}
		for _, entry.path = range fields[2:] {
			roles[fields[0]] = append(roles[fields[0]], entry)
		}
	}
	return roles
}

// roleOf returns the most specific entry for a flat path. Without one, the value is declared.
func roleOf(kind, path string) (best attributeRole) {
	entries := attributeRoles[kind]
	if len(entries) == 0 {
		return best
	}
	var names []string
	for part := range strings.SplitSeq(path, ".") {
		if strings.Trim(part, "0123456789") != "" {
			names = append(names, part)
		}
	}
	path = strings.Join(names, ".")
	for _, entry := range entries {
		if within(path, entry.path) && len(entry.path) > len(best.path) {
			best = entry
		}
	}
	return best
}

// ownerKindOf returns the kind of owner that a resource type is, if it records addresses of its own.
func ownerKindOf(kind string) inventory.OwnerKind {
	for _, entry := range attributeRoles[kind] {
		if entry.owner != "" {
			return entry.owner
		}
	}
	return ""
}
