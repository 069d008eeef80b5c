package inventory

import "testing"

func TestOnlyARegionPassesAsOne(t *testing.T) {
	for name, want := range map[string]string{
		"us-east-1": "us-east-1", "us-east-1a": "us-east-1", "us-gov-west-1b": "us-gov-west-1", "us-west-2-lax-1a": "us-west-2",
		"cn-northwest-1": "cn-northwest-1", "eusc-de-east-1": "eusc-de-east-1", "us-east-1.example.test/": "us-east-1",
		"use1-az1": "", "2020-01-01 00:00:00": "", "vpc-0123abcd": "", "": "",
	} {
		if got := RegionOf(name); got != want {
			t.Errorf("RegionOf(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestScopeOfARN(t *testing.T) {
	for arn, want := range map[string]Scope{
		"arn:aws-cn:ec2:cn-north-1:012345678901:subnet/subnet-1": {"012345678901", "cn-north-1"},
		"arn:aws:iam::012345678901:role/a":                       {Account: "012345678901"},
		"arn:aws:iam::aws:policy/ReadOnlyAccess":                 {},
		"arn:aws:s3:::bucket":                                    {},
		"subnet-1":                                               {},
	} {
		if got := ScopeOfARN(arn); got != want {
			t.Errorf("ScopeOfARN(%q) = %v, want %v", arn, got, want)
		}
	}
}
