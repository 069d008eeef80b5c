package inventory

import (
	"slices"
	"strings"
	"testing"
)

func TestPolicyDigestGoesByMeaning(t *testing.T) {
	const policy = `{"Version": "2012-10-17", "Statement": [{"Sid": "a", "Effect": "Allow", "Principal": {"AWS": "arn:aws:iam::111122223333:root"},
		"Action": ["s3:GetObject", "s3:PutObject"], "Resource": "arn:aws:s3:::b/*"}]}`
	for _, c := range []struct {
		from, to string
		same     bool
	}{
		{`"Sid": "a", `, "", true},
		{`"s3:GetObject", "s3:PutObject"`, `"s3:putobject", "s3:GetObject"`, true},
		{`"arn:aws:iam::111122223333:root"`, `["111122223333"]`, true},
		{`"arn:aws:s3:::b/*"`, `["arn:aws:s3:::b/*"]`, true},
		{`"Allow"`, `"Deny"`, false},
		{`"Action"`, `"NotAction"`, false},
		{`, "s3:PutObject"`, "", false},
		{`:::b/`, `:::B/`, false},
		{`:root`, `:role/x`, false},
		{`"Resource"`, `"Condition": {"Bool": {"aws:SecureTransport": true}}, "Resource"`, false},
	} {
		other := PolicyDigest(strings.Replace(policy, c.from, c.to, 1))
		if other == "" || (other == PolicyDigest(policy)) != c.same {
			t.Errorf("with %s for %s: digest %q, want the same one: %v", c.to, c.from, other, c.same)
		}
	}
	if got := PolicyDigest("allow all"); got != "" {
		t.Errorf("text that is no JSON has the digest %q", got)
	}
}

func TestConditionDigests(t *testing.T) {
	host := func(values ...string) Condition { return Condition{"host-header", values} }
	path := func(values ...string) Condition { return Condition{"path-pattern", values} }
	recorded := ConditionDigests([]Condition{host("a.corp", "b.corp"), path("/v1")})
	for name, c := range map[string]struct {
		live           []Condition
		covers, shares bool
	}{
		"another order and case": {[]Condition{path("/v1"), host("B.corp", "a.corp")}, true, true},
		"a further value":        {[]Condition{host("a.corp", "b.corp", "c.corp"), path("/v1")}, true, true},
		"a lost value":           {[]Condition{host("a.corp"), path("/v1")}, false, true},
		"a path in another case": {[]Condition{host("a.corp", "b.corp"), path("/V1")}, false, false},
		"a further field":        {[]Condition{host("a.corp", "b.corp"), path("/v1"), {"http-header:X-Key", []string{"k"}}}, false, false},
	} {
		live := ConditionDigests(c.live)
		if covers, shares := len(Without(recorded, live)) == 0, SharesRequests(recorded, live); covers != c.covers || shares != c.shares {
			t.Errorf("%s: covers %v and shares %v, want %v and %v", name, covers, shares, c.covers, c.shares)
		}
		if slices.ContainsFunc(live, func(d string) bool { return strings.Contains(d, "corp") }) {
			t.Errorf("%s: a value shows in %q", name, live)
		}
	}
}

func TestOnlyAdds(t *testing.T) {
	everything := PolicyDigest(`{"Version": "2008-10-17", "Statement": [{"Action": "*", "Effect": "Allow", "Principal": "*", "Resource": "*"}]}`)
	for _, c := range []struct {
		shape Shape
		live  []string
		want  bool
	}{
		{IDs, []string{"a", "b"}, true}, {IDs, []string{"b"}, false}, {Actions, []string{"a", "b"}, false},
		{Word, []string{"b"}, false}, {Policy, []string{everything}, true}, {Policy, []string{"b"}, false},
	} {
		if got := (&Setting{Shape: c.shape}).OnlyAdds([]string{"a"}, c.live); got != c.want {
			t.Errorf("shape %d with %v: got %v", c.shape, c.live, got)
		}
	}
}
