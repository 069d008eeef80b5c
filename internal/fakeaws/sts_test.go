package fakeaws_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestEnvPointsTheSDKAtTheFake(t *testing.T) {
	e := start(t)
	for name, value := range e.Env() {
		t.Setenv(name, value)
	}
	cfg := must(config.LoadDefaultConfig(t.Context()))
	if aws.ToString(cfg.BaseEndpoint) != e.URL {
		t.Fatalf("the endpoint is %q, not the fake", aws.ToString(cfg.BaseEndpoint))
	}
	account := func() string { return *must(sts.NewFromConfig(cfg).GetCallerIdentity(t.Context(), nil)).Account }
	equal(t, "account", account(), owner)
	e.Set(func(s *fakeaws.Settings) { s.DefaultAccount = guest })
	equal(t, "changed account", account(), guest)
	e.Bucket(*bucketName, region)
	must(s3.NewFromConfig(cfg).HeadBucket(t.Context(), &s3.HeadBucketInput{Bucket: bucketName}))
}

func TestAssumeRole(t *testing.T) {
	e := start(t)
	arn := e.AddRole(guest, "audit", "secret")
	whoami := func(region, arn, externalID string) (string, error) {
		cfg := e.config(owner, region)
		cfg.Credentials = stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), arn, func(o *stscreds.AssumeRoleOptions) {
			o.RoleSessionName, o.ExternalID = "test", &externalID
		})
		out, err := sts.NewFromConfig(cfg).GetCallerIdentity(t.Context(), nil)
		if err != nil {
			return "", err
		}
		return *out.Arn, nil
	}

	for region, partition := range map[string]string{region: "aws", "us-gov-west-1": "aws-us-gov", "cn-north-1": "aws-cn"} {
		equal(t, region, must(whoami(region, "arn:"+partition+":iam::"+guest+":role/audit", "secret")), "arn:"+partition+":sts::"+guest+":assumed-role/audit/test")
	}
	equal(t, "wrong partition", code(whoami("cn-north-1", arn, "secret")), "AccessDenied")
	equal(t, "wrong external ID", code(whoami(region, arn, "guess")), "AccessDenied")
	e.Set(func(s *fakeaws.Settings) { s.CredentialLifetime = time.Nanosecond })
	equal(t, "expired", code(whoami(region, arn, "secret")), "ExpiredToken")
	e.RemoveRole(guest, "audit")
	equal(t, "no role", code(whoami(region, arn, "secret")), "AccessDenied")
}
