package changes_test

import (
	"fmt"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// Each case breaks one thing, and returns the call that would have done so.
func TestEachKindOfBreakFindsItsCall(t *testing.T) {
	all := Cases{}
	for name, breakIt := range map[string]func(w *World) (request string){
		"DeleteLoadBalancer": func(w *World) string {
			l := w.StoreLink(w.Link())
			w.Store("front", l.Front()...)
			l.Balancer.Delete()
			return fmt.Sprintf(`{"loadBalancerArn":%q}`, l.Balancer.ARN)
		},
		"DeleteListener": func(w *World) string {
			l := w.StoreLink(w.Link())
			w.Store("front", l.Front()...)
			listener := l.Balancer.Listeners()[0]
			listener.Delete()
			return fmt.Sprintf(`{"listenerArn":%q}`, listener.ARN)
		},
		"DeleteRoute": func(w *World) string {
			table := w.VPC.RouteTable(w.A)
			route := table.Route("0.0.0.0/0", w.VPC.NextHop("nat").ID)
			w.Store("network", table.Record("aws_route_table.a"), route.Record("aws_route.a"))
			route.Delete()
			w.Home.LogEvent(fakeaws.Event{Name: "DeleteRoute", Identity: bob, Request: fmt.Sprintf(`{"routeTableId":%q,"destinationCidrBlock":"10.0.0.0/8"}`, table.ID)})
			return fmt.Sprintf(`{"routeTableId":%q,"destinationCidrBlock":"0.0.0.0/0"}`, table.ID)
		},
		"DeleteNatGateway": func(w *World) string {
			table, nat := w.VPC.RouteTable(w.A), w.VPC.NextHop("nat")
			w.Store("network", table.Record("aws_route_table.a"), table.Route("0.0.0.0/0", nat.ID).Record("aws_route.a"))
			nat.Delete()
			return fmt.Sprintf(`{"DeleteNatGatewayRequest":{"NatGatewayId":%q}}`, nat.ID)
		},
		"DisassociateTransitGatewayRouteTable": func(w *World) string {
			transit := w.Transit(w.Home)
			w.Store("network", transit.Gateway.Record(GatewayAddress), transit.Attachment.Record(AttachmentAddress),
				transit.Attachment.RecordAssociation(AssociationAddress, transit.Table))
			transit.Attachment.Associate(nil)
			return fmt.Sprintf(`{"Request":{"TransitGatewayRouteTableId":%q,"TransitGatewayAttachmentId":%q}}`, transit.Table.ID, transit.Attachment.ID)
		},
		"DeleteVpcEndpointServiceConfigurations": func(w *World) string {
			service := w.Home.EndpointService(w.VPC.LoadBalancer("db", w.A))
			w.Store("network", service.Record("aws_vpc_endpoint_service.a"), w.VPC.Endpoint(service.Name, w.A).Record("aws_vpc_endpoint.a"))
			service.Delete()
			return fmt.Sprintf(`{"Request":{"ServiceId":{"tag":1,"content":%q}}}`, service.ID)
		},
		// The path is in another region, and Route 53's calls are recorded in us-east-1.
		"ChangeResourceRecordSets": func(w *World) string {
			n := NewNetwork(w.Cloud.Region(HomeAccount, OtherRegion), "10.1")
			l := w.StoreLink(n.Link())
			names := n.Names(l)
			w.Store("dns", append(append(names.DNS(), l.Front()...), n.VPC.Record("aws_vpc.a"))...)
			names.Alias.Delete()
			const request = `{"hostedZoneId":%q,"changeBatch":{"changes":[{"action":"DELETE","resourceRecordSet":{"name":"API.corp.internal.","type":"A"}}]}}`
			w.Home.LogEvent(fakeaws.Event{Name: "ChangeResourceRecordSets", Identity: bob, Request: fmt.Sprintf(request, "ZOTHER")})
			return fmt.Sprintf(request, "/hostedzone/"+names.Zone.ID)
		},
	} {
		all[name] = func(w *World) {
			w.Home.LogEvent(fakeaws.Event{Name: name, Time: ago(5), Identity: alice, Request: breakIt(w)})
			if got := change(w); got == nil || got.Call != name || got.Identity != alice {
				w.Errorf("got %+v", got)
			}
		}
	}
	all.Run(t)
}
