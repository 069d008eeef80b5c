package fix

import (
	"fmt"
	"net/netip"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfaddr"
	"github.com/enidrift/enidrift/internal/words"
)

// ChangeCopy is the remedy for a stale address in something other than a target. live holds the addresses that can take its place.
func ChangeCopy(ref *inventory.Ref, live []netip.Addr) Remedy {
	r := Remedy{Apply: true, Imported: ref.Kind == inventory.Imported, Copied: true}
	change := "replace or remove " + ref.ID
	if len(live) == 1 {
		change = fmt.Sprintf("change %s to %s", ref.ID, live[0])
	} else if len(live) > 1 {
		change = fmt.Sprintf("replace %s with %s", ref.ID, words.Series(live))
	}
	block := words.Quote(tfaddr.BlockOf(ref.Address))
	switch {
	case ref.ResourceType() == "output":
		// A state lists no dependencies for an output, and a refresh is enough to work it out again.
		r.Refresh, r.Copied = true, false
		r.Edit = fmt.Sprintf("If %s is hard-coded, first %s.", block, change)
	case ref.MayCopyAddress():
		r.Edit = fmt.Sprintf("The address in %s comes from a resource or lookup. The plan must %s. If it does not, first correct that source.", block, change)
	default:
		r.Edit = fmt.Sprintf("The address in %s looks hard-coded. First %s, there or in the variables that it reads.", block, change)
	}
	return r
}

// ChangeName is the remedy for a record that points at a generated name which is gone. successor may be "".
func ChangeName(o *inventory.Origin, name, successor string) Remedy {
	change := "replace or remove " + words.Quote(name)
	if successor != "" {
		change = fmt.Sprintf("change %s to %s", words.Quote(name), words.Quote(successor))
	}
	return Remedy{Apply: true, Imported: o.MayCopyAddress(),
		Edit: fmt.Sprintf("The plan must %s in %s. If that name is hard-coded, first edit it.", change, words.Quote(tfaddr.BlockOf(o.Address)))}
}
