package rules

import (
	"fmt"
	"path"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

var serviceMismatch = Rule{
	ID:       "service-mismatch",
	Severity: results.Critical,
	Fires:    "A recorded endpoint service is gone, or has other load balancers. Findings about its recorded endpoints join the incident.",
	Quiet:    "Allowed principals, since removing one leaves the accepted endpoints working.",
	Fix:      "Apply its state. A service that is created again has a new name, so its consumers must then replace their endpoints.",
	Impact:   "Its consumers' endpoints do not reach the load balancers that Terraform recorded.",
	check:    checkServiceMismatch,
}

func checkServiceMismatch(p *Pass) {
	for i := range p.EndpointServices {
		record := &p.EndpointServices[i]
		if !record.Deposed && !record.Scope.Complete() {
			p.track(record.ID, func() {
				p.AWS.CannotSee(inventory.CheckServices, inventory.Unverified{Resource: record.ID, Scope: record.Scope, State: record.State, Address: record.Address,
					Message: "Nothing says which account and region endpoint service " + record.ID + " is in.",
					Advice:  "Give its source an account and a region under states in the config."})
			})
		}
		p.Check(&record.Origin, record.ID, func() {
			live, drifted := p.PrivateLink.ServiceDrift(record)
			if !drifted {
				return
			}
			v := Verdict{Scope: record.Scope, Resource: record.ID, At: at(&record.Origin)}
			if live == nil {
				v.Title = fmt.Sprintf("Endpoint service %s is gone", record.ID)
				v.Message, v.Expected, v.Actual = v.Title+".", "present", "gone"
				v.Impact = "No endpoint to this service carries traffic, in any account."
				v.Remedy = fix.Remedy{Apply: true, Edit: fix.IfManaged(&record.Origin,
					"If %s was meant to go, first remove it from the configuration. Otherwise it comes back under a new service name, and its consumers must replace their endpoints.")}
			} else {
				v.Title = fmt.Sprintf("Endpoint service %s has other load balancers than recorded", record.ID)
				v.Message = fmt.Sprintf("Endpoint service %s %s.", record.ID, difference(balancerNames(record.Balancers), balancerNames(live.Balancers)))
				v.Expected, v.Actual, v.Remedy = words.List(record.Balancers), words.List(live.Balancers), fix.UndoUnlessEdited(&record.Origin)
				v.Clue = results.Clue{Recorded: record.Balancers, Live: live.Balancers}
			}
			p.Report(v)
		})
	}
}

// balancerNames shortens ARNs to NAME/ID, since a load balancer that was replaced keeps its name.
func balancerNames(arns []string) []string {
	names := make([]string, len(arns))
	for i, arn := range arns {
		names[i] = inventory.BalancerName(arn) + "/" + path.Base(arn)
	}
	return names
}
