package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	stack     = "internal/testing/e2e/testdata/stacks/privatelink"
	planCount = 30
)

// provider takes its endpoint, region and dummy keys from the environment.
const provider = `terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

provider "aws" {
  skip_metadata_api_check = true
}
`

// terraform compares one audit with a refresh-only plan of each of the same states, on moto.
func (b *bench) terraform(ctx context.Context) error {
	if !onLoopback(os.Getenv("AWS_ENDPOINT_URL")) || os.Getenv("AWS_EC2_METADATA_DISABLED") != "true" {
		return errors.New("it needs Terraform and moto: start it with `internal/testing/e2e/run go run ./internal/testing/bench terraform`")
	}
	// Both programs run with their own defaults for the garbage collector.
	env := slices.Clip(slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "GOGC=") || strings.HasPrefix(pair, "GOMEMLIMIT=")
	}))
	all, one, states := filepath.Join(b.scratch, "all"), filepath.Join(b.scratch, "one"), filepath.Join(b.scratch, "states")
	terraform := func(dir string, args ...string) (usage, error) {
		used, _, err := b.measure(ctx, append(env, "TF_INPUT=0"), append([]string{"terraform", "-chdir=" + dir}, args...)...)
		return used, err
	}

	copies := fmt.Sprintf("module \"copy\" {\n  count  = %d\n  source = \"./privatelink\"\n}\n", planCount)
	err := errors.Join(os.Mkdir(states, 0o750),
		os.CopyFS(one, os.DirFS(stack)),
		os.CopyFS(filepath.Join(all, "privatelink"), os.DirFS(stack)),
		os.WriteFile(filepath.Join(one, "provider.tf"), []byte(provider), 0o600),
		os.WriteFile(filepath.Join(all, "provider.tf"), []byte(provider), 0o600),
		os.WriteFile(filepath.Join(all, "main.tf"), []byte(copies), 0o600))
	if err != nil {
		return err
	}
	for _, step := range [][]string{{one, "init"}, {all, "init"}, {all, "apply", "-auto-approve", "-parallelism=60"}} {
		if _, err := terraform(step[0], step[1:]...); err != nil {
			return err
		}
	}
	files, err := splitByModule(filepath.Join(all, "terraform.tfstate"), states)
	if err != nil {
		return err
	}

	// The two take turns, so that a change in the machine's speed slows them alike.
	var times []time.Duration
	var ours *audit
	var theirs usage
	for i, file := range files {
		used, err := terraform(one, "plan", "-refresh-only", "-state="+file)
		if err != nil {
			return err
		}
		theirs.CPU, theirs.PeakMiB = theirs.CPU+used.CPU, max(theirs.PeakMiB, used.PeakMiB)
		if i%(planCount/repeats) == 0 {
			if ours, err = b.audit(ctx, env, outcome{states: planCount}, "--state", states); err != nil {
				return err
			}
			times = append(times, ours.CPU)
		}
	}

	ratio := func(ours time.Duration) string { return count(int(theirs.CPU / ours)) }
	detail("Size", "%d states, %d resources checked in %d calls", planCount, ours.Resources, ours.APICalls)
	b.note("CPU of `terraform plan -refresh-only`, and of enidrift", "%s and %.3f s", seconds(theirs.CPU), median(times).Seconds())
	b.check("Terraform's CPU over enidrift's", fmt.Sprintf("%s times, and %s in enidrift's slowest run", ratio(median(times)), ratio(slices.Max(times))),
		"1,000 times in every run", theirs.CPU >= 1000*slices.Max(times))
	b.note("Peak memory of each", "%s and %s", mebibytes(theirs.PeakMiB), mebibytes(ours.PeakMiB))
	return nil
}

func onLoopback(endpoint string) bool {
	u, err := url.Parse(endpoint)
	if err != nil {
		return false
	}
	host, err := netip.ParseAddr(u.Hostname())
	return err == nil && host.IsLoopback()
}

// splitByModule writes each module of a state as a root state in dir, so that one apply makes them all.
func splitByModule(file, dir string) (files []string, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var state struct {
		Version          int      `json:"version"`
		TerraformVersion string   `json:"terraform_version"`
		Serial           int      `json:"serial"`
		Lineage          string   `json:"lineage"`
		Resources        []object `json:"resources"`
	}
	// Dependencies name the module too, without its key.
	if err := json.Unmarshal(bytes.ReplaceAll(text, []byte(`"module.copy.`), []byte(`"`)), &state); err != nil {
		return nil, err
	}
	modules := map[any][]object{}
	for _, resource := range state.Resources {
		module := resource["module"]
		delete(resource, "module")
		modules[module] = append(modules[module], resource)
	}
	for _, state.Resources = range modules {
		state.Lineage = fmt.Sprintf("%.28s%08x", state.Lineage, len(files))
		text, err := json.MarshalIndent(state, "", "  ")
		if err != nil {
			return nil, err
		}
		files = append(files, filepath.Join(dir, fmt.Sprint(len(files), ".tfstate")))
		if err := os.WriteFile(files[len(files)-1], text, 0o600); err != nil {
			return nil, err
		}
	}
	return files, nil
}
