package fakeaws_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

const (
	owner  = fakeaws.DefaultAccount
	guest  = "222222222222"
	region = "us-east-1"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("AWS_EC2_METADATA_DISABLED", "true"); err != nil {
		panic(err)
	}
	m.Run()
}

// estate is a running cloud with one VPC of three subnets.
type estate struct {
	*fakeaws.Cloud
	home    *fakeaws.Region
	vpc     *fakeaws.VPC
	a, b, c *fakeaws.Subnet
	ec2     *ec2.Client
}

func start(t testing.TB) *estate {
	t.Helper()
	e := &estate{Cloud: fakeaws.New()}
	if err := e.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	e.home = e.Region(owner, region)
	e.vpc = e.home.VPC("10.0.0.0/16")
	e.a, e.b, e.c = e.vpc.Subnet("10.0.0.0/24", "a"), e.vpc.Subnet("10.0.1.0/24", "b"), e.vpc.Subnet("10.0.2.0/24", "c")
	e.ec2 = ec2.NewFromConfig(e.config(owner, region))
	return e
}

// config gives clients that never retry, so that one call is one request.
func (e *estate) config(account, region string) aws.Config {
	return aws.Config{
		Region:       region,
		BaseEndpoint: &e.URL,
		Credentials:  credentials.NewStaticCredentialsProvider(fakeaws.AccessKey(account), "fake", ""),
		Retryer:      func() aws.Retryer { return aws.NopRetryer{} },
		HTTPClient:   &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, CheckRedirect: noRedirect},
	}
}

func noRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// code returns the AWS error code of a call's result: "" for success.
func code[T any](_ T, err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func sameSet(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.SortSlices(func(a, b string) bool { return a < b })); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func filter(name string, values ...string) []ec2types.Filter {
	return []ec2types.Filter{{Name: &name, Values: values}}
}

func pluck[T any](items []T, field func(T) *string) []string {
	var values []string
	for _, item := range items {
		values = append(values, aws.ToString(field(item)))
	}
	return values
}

func eniIDs(t *testing.T, client *ec2.Client, in *ec2.DescribeNetworkInterfacesInput) []string {
	t.Helper()
	return pluck(must(client.DescribeNetworkInterfaces(t.Context(), in)).NetworkInterfaces,
		func(e ec2types.NetworkInterface) *string { return e.NetworkInterfaceId })
}

// recorded returns the values at dotted paths in a record's attributes, as a state gives them back.
func recorded(r fakeaws.Resource, paths ...string) string {
	var state any
	if err := json.Unmarshal(fakeaws.NewState(r).JSON(), &state); err != nil {
		panic(err)
	}
	return at(dig(state, "resources.0.instances.0.attributes"), paths...)
}

// at returns the values at dotted paths in decoded JSON, as row joins them.
func at(value any, paths ...string) string {
	var values []any
	for _, path := range paths {
		values = append(values, dig(value, path))
	}
	return row(values...)
}

func dig(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		if list, ok := value.([]any); ok {
			value = list[must(strconv.Atoi(step))]
		} else {
			value = value.(map[string]any)[step]
		}
	}
	return value
}

// row joins values with spaces.
func row(values ...any) string { return strings.TrimSuffix(fmt.Sprintln(values...), "\n") }
