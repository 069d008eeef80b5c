package fix

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// restoreSubnets returns the steps that put endpoints back in their lost subnets, and the incident as it is once they have run.
func (p Planner) restoreSubnets(in Incident) (steps []results.Step, rest Incident) {
	rest = Incident{slices.Clone(in.Faults), in.Groups, in.Blocked}
	restored := map[string]bool{}
	for i, f := range in.Faults {
		// A subnet that has a finding of its own is gone, and only an apply can replace it.
		if len(f.LostSubnets) == 0 || slices.ContainsFunc(in.Faults, func(other Fault) bool { return slices.Contains(f.LostSubnets, other.ID) }) {
			continue
		}
		rest.Faults[i].Remedy = Refresh()
		if restored[f.ID] {
			continue
		}
		restored[f.ID] = true
		step, addresses := p.addSubnets(f, in.Faults)
		steps = append(steps, step)
		for j := range rest.Faults {
			rest.Faults[j].comeBack(addresses)
		}
	}
	return steps, rest
}

// addSubnets asks for the endpoint's old addresses too where they are free, since that revives whatever still points at them.
func (p Planner) addSubnets(f Fault, all []Fault) (step results.Step, addresses []string) {
	step = newStep(results.StepAWS, "Put the endpoint back in "+words.Series(f.LostSubnets), f.Scope, f.States[0])
	var pinned []string
	for _, subnet := range f.LostSubnets {
		addr := p.oldAddress(f.ID, subnet, all)
		if addr.Is4() && !slices.ContainsFunc(all, func(other Fault) bool { return other.AddressTaken && other.ID == addr.String() }) {
			addresses, pinned = append(addresses, addr.String()), append(pinned, fmt.Sprintf("SubnetId=%s,Ipv4=%s", subnet, addr))
		}
	}
	args := append([]string{"ec2", "modify-vpc-endpoint", "--vpc-endpoint-id", f.ID, "--add-subnet-ids"}, f.LostSubnets...)
	if len(pinned) > 0 {
		step.Summary += ", at " + words.Series(addresses) + " as before"
		args = slices.Concat(args, []string{"--subnet-configurations"}, pinned)
	}
	if len(pinned) < len(f.LostSubnets) {
		step.Notes = append(step.Notes, "It gets a new address. Audit again afterwards, for the steps that put that to use.")
	}
	if f.IfMeant != "" {
		step.Notes = append(step.Notes, f.IfMeant)
	}
	step.Commands = shellLines(awsCommand(f.Scope, args...))
	return step, addresses
}

// oldAddress returns the address that an endpoint is recorded or remembered to have had in a subnet, or the zero value.
func (p Planner) oldAddress(endpoint, subnet string, faults []Fault) netip.Addr {
	for _, f := range faults {
		if t := f.target(); t != nil && t.Was != nil && t.Was.Subnet == subnet && t.Endpoint().ID == endpoint && t.Addr.IsValid() {
			return t.Addr
		}
	}
	for _, record := range p.Index.EndpointRecords(endpoint) {
		for _, eni := range record.ENIs {
			if addr := p.Index.RecordedAddress(eni); addr.IsValid() && p.Index.RecordedInterface(eni).Subnet == subnet {
				return addr
			}
		}
		if i := slices.IndexFunc(record.Addresses, func(a inventory.SubnetAddress) bool { return a.Subnet == subnet }); i >= 0 {
			return record.Addresses[i].Address
		}
	}
	return netip.Addr{}
}

// target returns the target that a fault would take out or replace, or nil.
func (f *Fault) target() *topology.Target {
	if f.Remove != nil {
		return f.Remove
	}
	return f.Outdated
}

// comeBack drops the remedy for a dead address that is among those which live again. A target at it need only be registered.
func (f *Fault) comeBack(addresses []string) {
	switch t := f.target(); {
	case t != nil && slices.Contains(addresses, t.ID):
		f.Remedy = Remedy{Group: f.Group}
		if !t.Registered() {
			f.Register = []*topology.Target{t}
		}
	case f.Copied && slices.Contains(addresses, f.ID):
		f.Remedy = Remedy{}
	}
}
