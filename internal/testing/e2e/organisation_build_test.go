//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/enidrift/enidrift/internal/awsread"
)

const (
	// organisationBucket is named in the stacks' remote state lookups.
	organisationBucket = "acme-tfstate"
	databaseAddress    = "10.2.0.50"
)

// organisation is the estate of testdata/stacks/organisation, in four states:
//
//   - network has three VPCs on a transit gateway, and a firewall's ENIs.
//   - provider has a database behind an endpoint service.
//   - endpoints has five interface endpoints.
//   - edge has an ALB, A records and firewall rules, which get their addresses by remote state, SSM and tfvars.
type organisation struct {
	// stack is the folder that holds the four.
	*stack
	ec2 *ec2.Client
	elb *elb.Client
	dns *route53.Client
	s3  *s3.Client
}

// on returns the organisation for use in a subtest.
func (o organisation) on(t *testing.T) organisation {
	o.stack = &stack{t: t, dir: o.dir, command: o.command}
	return o
}

// root returns the working directory of one state.
func (o organisation) root(name string) *stack {
	return &stack{t: o.t, dir: o.path(name), command: o.command}
}

func stateKey(root string) string { return "prod/" + root + "/terraform.tfstate" }

// must returns a function that ends the test if an AWS call failed.
func must[T any](out T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
}

// buildOrganisation takes about two minutes, most of them in the provider's fixed waits for load balancers and Route 53.
func buildOrganisation(t *testing.T) organisation {
	config := *awsread.Loopback(motoURL(t))
	o := organisation{stack: &stack{t: t, dir: t.TempDir(), command: "terraform"}, ec2: ec2.NewFromConfig(config), elb: elb.NewFromConfig(config),
		dns: route53.NewFromConfig(config), s3: s3.NewFromConfig(config, func(o *s3.Options) { o.UsePathStyle = true })}
	o.copy("stacks/organisation")
	must(o.s3.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String(organisationBucket)}))(t)

	o.together(map[string]func(organisation){
		"apply network": func(o organisation) { o.initialise("network"); o.apply("network") },
		"init others":   func(o organisation) { o.initialise("provider"); o.initialise("endpoints"); o.initialise("edge") },
	})
	o.together(map[string]func(organisation){
		"apply provider": func(o organisation) {
			o.createDatabaseENI()
			o.write("provider/terraform.tfvars", fmt.Sprintf("db_ip = %q\n", databaseAddress))
			o.apply("provider")
		},
		"apply endpoints and edge": func(o organisation) {
			o.apply("endpoints")
			o.write("edge/terraform.tfvars", fmt.Sprintf("central_ips = %s\nsmtp_ips = %s\n", o.addresses("module.central"), o.addresses(`module.ep["smtp"]`)))
			o.apply("edge")
		},
	})
	return o
}

// createDatabaseENI stands in for RDS, whose ENIs no state records.
func (o organisation) createDatabaseENI() {
	must(o.ec2.CreateNetworkInterface(o.t.Context(), &ec2.CreateNetworkInterfaceInput{SubnetId: aws.String(o.subnet("data", "a")),
		PrivateIpAddress: aws.String(databaseAddress), Description: aws.String("RDSNetworkInterface")}))(o.t)
}

// together runs steps side by side, and ends the test if one fails.
func (o organisation) together(steps map[string]func(organisation)) {
	var running sync.WaitGroup
	for name, step := range steps {
		running.Go(func() { o.t.Run(name, func(t *testing.T) { step(o.on(t)) }) })
	}
	if running.Wait(); o.t.Failed() {
		o.t.FailNow()
	}
}

func (o organisation) initialise(name string) {
	root := o.root(name)
	root.useProvider(aws6)
	root.useBackend(organisationBucket, "us-east-1", stateKey(name))
	root.init()
}

func (o organisation) apply(name string) {
	o.root(name).run("apply", "-auto-approve", "-parallelism=30")
}

// recorded returns a string attribute of the resource at an address. It reads the bucket, which is much quicker than starting Terraform.
func (o organisation) recorded(root, address, attribute string) string {
	o.t.Helper()
	object := must(o.s3.GetObject(o.t.Context(), &s3.GetObjectInput{Bucket: aws.String(organisationBucket), Key: aws.String(stateKey(root))}))(o.t)
	defer func() { _ = object.Body.Close() }()
	var state struct {
		Resources []struct {
			Module, Mode, Type, Name string
			Instances                []struct {
				Key        json.RawMessage `json:"index_key"`
				Attributes map[string]any
			}
		}
	}
	if err := json.NewDecoder(object.Body).Decode(&state); err != nil {
		o.t.Fatal(err)
	}
	for _, r := range state.Resources {
		block := r.Type + "." + r.Name
		if r.Mode == "data" {
			block = "data." + block
		}
		if r.Module != "" {
			block = r.Module + "." + block
		}
		for _, instance := range r.Instances {
			if value, ok := instance.Attributes[attribute].(string); ok && (address == block || address == fmt.Sprintf("%s[%s]", block, instance.Key)) {
				return value
			}
		}
	}
	o.t.Fatalf("state %s has no %s of %s", root, attribute, address)
	return ""
}

func (o organisation) id(root, address string) string {
	o.t.Helper()
	return o.recorded(root, address, "id")
}

func (o organisation) subnet(vpc, zone string) string {
	o.t.Helper()
	return o.id("network", fmt.Sprintf("module.vpc[%q].aws_subnet.private[%q]", vpc, zone))
}

// addresses returns the recorded addresses of an endpoint's module, as a Terraform list.
func (o organisation) addresses(module string) string {
	o.t.Helper()
	lookup := module + ".data.aws_network_interface.this"
	return fmt.Sprintf("[%q, %q]", o.recorded("endpoints", lookup+"[0]", "private_ip"), o.recorded("endpoints", lookup+"[1]", "private_ip"))
}
