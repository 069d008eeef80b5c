package fakeaws_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// post calls a service without its SDK. target is empty for the query protocol.
func (e *estate) post(t *testing.T, account, service, target, body string) []byte {
	t.Helper()
	r := must(http.NewRequestWithContext(t.Context(), http.MethodPost, e.URL, strings.NewReader(body)))
	r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+fakeaws.AccessKey(account)+"/20260101/"+region+"/"+service+"/aws4_request")
	r.Header.Set("X-Amz-Target", target)
	answer, err := e.config(account, region).HTTPClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = answer.Body.Close() }()
	return must(io.ReadAll(answer.Body))
}

func TestResolver(t *testing.T) {
	e := start(t)
	list := func(account, what, body string, paths ...string) string {
		var out any
		if err := json.Unmarshal(e.post(t, account, "route53resolver", "Route53Resolver.ListResolver"+what, body), &out); err != nil {
			t.Fatal(err)
		}
		return at(out, paths...)
	}
	spoke := e.Region(guest, region).VPC("10.9.0.0/16")
	endpoint := e.vpc.ResolverEndpoint(e.a, e.b)
	rule, second := endpoint.Rule("corp.test", "10.1.0.2").SetTargets("10.1.0.3:54").Associate(spoke), endpoint.Rule("lab.test", "10.1.0.2")

	equal(t, "endpoint", list(owner, "Endpoints", "{}", "ResolverEndpoints.0.Id", "ResolverEndpoints.0.HostVPCId"), recorded(endpoint.Record("aws_route53_resolver_endpoint.x"), "id", "host_vpc_id"))
	equal(t, "shared rule", list(guest, "Rules", "{}", "ResolverRules.0.DomainName", "ResolverRules.0.TargetIps.0.Port", "ResolverRules.0.ShareStatus"), "corp.test. 54 SHARED_WITH_ME")
	equal(t, "record", recorded(rule.Record("aws_route53_resolver_rule.x"), "domain_name", "target_ip.0.ip"), "corp.test 10.1.0.3")
	token := list(owner, "Rules", `{"MaxResults":1}`, "NextToken")
	equal(t, "second page", list(owner, "Rules", `{"NextToken":"`+token+`"}`, "ResolverRules.0.Id"), second.ID)
	byVPC := `{"Filters":[{"Name":"VPCId","Values":["` + spoke.ID + `"]}]}`
	equal(t, "association", list(guest, "RuleAssociations", byVPC, "ResolverRuleAssociations.0.Id"), recorded(rule.RecordAssociation("aws_route53_resolver_rule_association.x", spoke), "id"))
	rule.Disassociate(spoke)
	equal(t, "disassociated", list(guest, "RuleAssociations", byVPC, "ResolverRuleAssociations"), "[]")
	rule.Delete()
	endpoint.Delete()
	equal(t, "deleted", list(guest, "Rules", "{}", "ResolverRules")+list(owner, "Endpoints", "{}", "ResolverEndpoints"), "[][]")
	e.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "ListResolverRules"})
	equal(t, "denied", list(owner, "Rules", "{}", "__type"), "AccessDeniedException")
	equal(t, "zone association", recorded(e.home.HostedZone("corp.test", e.vpc).RecordAssociation("aws_route53_zone_association.x", spoke), "vpc_id"), spoke.ID)
}
