package evidence

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// These say what an audit could not place or see, and what would let it.

// HiddenENI is the gap for an ENI that an endpoint lists and AWS does not show.
func HiddenENI(scope inventory.Scope) results.Gap {
	return results.Gap{Reason: results.GapHiddenENI, Account: scope.Account, Region: scope.Region,
		Message: "An endpoint lists ENIs that ec2:DescribeNetworkInterfaces does not return, so addresses in its VPC cannot be judged. " +
			"Make managed resources visible in this account."}
}

// WronglyMapped is the gap for an entry under networks whose VPC lacks the addresses of a holder.
func WronglyMapped(holder, vpc string, scope inventory.Scope) results.Gap {
	return results.Gap{Reason: results.GapUnplaced, Account: scope.Account, Region: scope.Region, Message: "The config maps addresses in " + holder +
		" to " + vpc + ", but this account and region have no such VPC with those addresses. Correct that entry under networks."}
}

// UnplacedImport is the gap for an ID that came from a remote state and is not where it was looked for.
func UnplacedImport(ref *inventory.Ref, scope inventory.Scope) results.Gap {
	return results.Gap{Reason: results.GapUnplaced, State: ref.State, Account: scope.Account, Region: scope.Region,
		Message: ref.ID + " came from a remote state, and no audited state says which account and region it is in. Add the state that records it with --state."}
}

// InvisibleTransitTable reports a gateway's route table that a record's account cannot see. Recorded gateway routes are
// always audited, so for them it is a gap. Associations and paths belong to the routes check.
func (l *Ledger) InvisibleTransitTable(id string, o *inventory.Origin) {
	u := unverified(id, o, o.Scope, "This account cannot see route table "+id+". Either it is gone, or the gateway is shared and only its owner can.",
		"Audit the state that manages the gateway too.")
	if check := l.current.check; check != "" {
		l.CannotSee(check, u)
		return
	}
	l.Gap(results.Gap{Reason: results.GapRouteTableInvisible, Account: o.Scope.Account, Region: o.Scope.Region, Message: u.Message + " " + u.Advice})
}

func unverified(resource string, o *inventory.Origin, scope inventory.Scope, message, advice string) inventory.Unverified {
	return inventory.Unverified{Resource: resource, Scope: scope, State: o.State, Address: o.Address, Message: message, Advice: advice}
}

// UnplacedAddress lists an address whose VPC is not known.
func UnplacedAddress(ref *inventory.Ref, holder string, scope inventory.Scope) inventory.Unverified {
	return unverified(ref.ID, ref.Origin, scope, fmt.Sprintf("Nothing says which VPC the address %s in %s belongs to.", ref.ID, holder),
		"If it is in a VPC, map its range under networks in the config, or add the state that records its owner.")
}

// AddressInNoSubnet lists an address that no ENI could have.
func AddressInNoSubnet(ref *inventory.Ref, holder, vpc string, scope inventory.Scope) inventory.Unverified {
	return unverified(ref.ID, ref.Origin, scope,
		fmt.Sprintf("The address %s in %s lies in no subnet of %s. It may be a floating address that a route leads to.", ref.ID, holder, vpc), "")
}

// ZoneNotFound lists a record whose zone is in none of some accounts.
func ZoneNotFound(r *inventory.DNSRecord, accounts []string, scope inventory.Scope) inventory.Unverified {
	return unverified(r.Name, &r.Origin, scope,
		fmt.Sprintf("Hosted zone %s, which holds %s, is in none of the accounts that were searched: %s.", r.HostedZone, r.Name, words.List(accounts)),
		"Add the state that manages the zone, or set account and region for this source under states in the config.")
}

// AssociatedZoneNotFound lists a private zone that is in none of some accounts.
func AssociatedZoneNotFound(zone string, o *inventory.Origin, accounts []string) inventory.Unverified {
	return unverified(zone, o, o.Scope, fmt.Sprintf("Hosted zone %s is in none of the accounts that were searched: %s.", zone, words.List(accounts)),
		"Add the state that manages the zone.")
}

// UnrecordedName lists a record that points at the generated name of something which no state records.
func UnrecordedName(r *inventory.DNSRecord, name, what string, scope inventory.Scope) inventory.Unverified {
	return unverified(r.Name, &r.Origin, scope, fmt.Sprintf("%s points at %s, which no state records.", r, name), "Add the state that records "+what+".")
}

// ClassicBalancer lists a record that points at a classic load balancer.
func ClassicBalancer(r *inventory.DNSRecord, scope inventory.Scope) inventory.Unverified {
	return unverified(r.Name, &r.Origin, scope, fmt.Sprintf("%s points at a classic load balancer, which the audit does not read.", r), "")
}
