package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/preflight"
	"github.com/enidrift/enidrift/internal/results"
)

func allRules() []results.Rule { return slices.Concat(judge.Rules(), preflight.Rules()) }

func ruleIDs() []string {
	var ids []string
	for _, rule := range allRules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// checkKnown refuses a name that is not among the choices. An empty name is none.
func checkKnown(what, name string, choices []string, help string) error {
	if name == "" || slices.Contains(choices, name) {
		return nil
	}
	if similar := nearest(name, choices); similar != "" {
		help = "did you mean " + similar + "?"
	}
	return fmt.Errorf("%s %q does not exist; %s", what, name, help)
}

const listRules = "`enidrift rules` lists the rules"

// checkNames catches misspelt rules and gap reasons, which would otherwise match nothing in silence.
func checkNames(cfg config.Config) error {
	var errs []error
	var gapReasons []string
	for _, reason := range results.GapReasons {
		gapReasons = append(gapReasons, string(reason))
	}
	for i, ignore := range cfg.Ignore {
		errs = append(errs, checkKnown(fmt.Sprintf("ignore[%d]: the rule", i), ignore.Rule, ruleIDs(), listRules),
			checkKnown(fmt.Sprintf("ignore[%d]: the gap reason", i), ignore.Gap, append([]string{"*"}, gapReasons...),
				"the reasons are "+strings.Join(gapReasons, ", ")))
	}
	for i, route := range cfg.Slack.Routes {
		for _, rule := range route.Rules {
			if !strings.ContainsAny(rule, "*?[{") {
				errs = append(errs, checkKnown(fmt.Sprintf("slack.routes[%d]: the rule", i), rule, ruleIDs(), listRules))
			}
		}
	}
	return errors.Join(errs...)
}

func (c *cli) rulesCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:       "rules [ID]",
		Short:     "List the rules, or explain one",
		Example:   "  enidrift rules\n  enidrift rules target-dangling",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: ruleIDs(),
		RunE: func(_ *cobra.Command, args []string) error {
			rules := allRules()
			if len(args) > 0 {
				if err := checkKnown("the rule", args[0], ruleIDs(), listRules); err != nil {
					return err
				}
				rules = slices.DeleteFunc(rules, func(r results.Rule) bool { return r.ID != args[0] })
			}
			switch strings.ToLower(format) {
			case "json":
				return c.writeJSON(rules)
			case "text":
				_, err := fmt.Fprint(c.Stdout, describeRules(rules))
				return err
			}
			return fmt.Errorf("--format is %q, but rules are listed as text or json", format)
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "output `format`: text or json")
	return cmd
}

func describeRules(rules []results.Rule) string {
	if len(rules) == 1 {
		r := rules[0]
		return fmt.Sprintf("%s (%s)\n\nFires when:  %s\nQuiet for:   %s\nFix:         %s\n", r.ID, r.Severity, r.Fires, r.Quiet, r.Fix)
	}
	var b strings.Builder
	for _, r := range rules {
		first, _, _ := strings.Cut(r.Fires, ". ")
		fmt.Fprintf(&b, "%-26s %-9s %s.\n", r.ID, r.Severity, strings.TrimSuffix(first, "."))
	}
	return b.String()
}

func (c *cli) writeJSON(value any) error {
	encoder := json.NewEncoder(c.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
