package alerting

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/slack"
)

// destination is a channel or a webhook, however many routes lead to it.
type destination struct {
	// key is its name in the memory, and label its name for people.
	key, label string
	// variable is the environment variable that holds a webhook's URL.
	variable string
	slack    *slack.Slack
}

type route struct {
	config.Route
	// least is the route's own least severity, or else the general one.
	least results.Severity
	to    *destination
}

// router says which destinations hear of an alert.
type router struct {
	destinations []*destination
	routes       []route
	// fallback takes what no route matches. Its destination is nil if there is no default.
	fallback route
	secrets  []string
	// laterShard is set for any shard but the first.
	laterShard bool
}

func newRouter(cfg config.Config, env func(string) string, preview io.Writer) (*router, error) {
	get := func(name string) string { return strings.TrimSpace(env(name)) }
	base := slack.Options{Token: get("SLACK_BOT_TOKEN"), APIURL: get("SLACK_API_URL"), ReportURL: cfg.ReportURL, DryRun: cfg.DryRun}
	if cfg.DryRun {
		base.Preview = preview
	}
	least := results.Severity(cmp.Or(cfg.Slack.MinSeverity, string(results.Warning)))
	r := &router{fallback: route{Route: config.Route{Mentions: cfg.Slack.Mentions}, least: least},
		secrets: []string{base.Token, get("SLACK_WEBHOOK_URL")}}
	shard, _ := cfg.ShardOf()
	r.laterShard = shard > 0

	var err error
	switch {
	case cfg.Slack.Channel != "":
		r.fallback.to, err = r.channel(base, cfg.Slack.Channel)
	case get("SLACK_WEBHOOK_URL") != "":
		r.fallback.to, err = r.webhook(base, "SLACK_WEBHOOK_URL", get("SLACK_WEBHOOK_URL"))
	case len(cfg.Slack.Routes) > 0:
	case cfg.DryRun:
		r.fallback.to, err = r.add(base, destination{key: Key("none"), label: "Slack"})
	case base.Token != "":
		err = errors.New("SLACK_BOT_TOKEN is set, but no channel is: pass --slack-channel, or set slack.channel in the configuration")
	}
	if err == nil {
		err = checkMentions(cfg.Slack.Mentions)
	}
	if err != nil {
		return nil, err
	}

	for i, given := range cfg.Slack.Routes {
		rt := route{Route: given, least: cmp.Or(results.Severity(given.MinSeverity), least)}
		if rt.Mentions == nil {
			rt.Mentions = cfg.Slack.Mentions
		}
		switch {
		case (rt.Channel == "") == (rt.WebhookEnv == ""):
			err = errors.New("give it either a channel or a webhook_env")
		case rt.Channel != "":
			rt.to, err = r.channel(base, rt.Channel)
		default:
			rt.to, err = r.webhook(base, rt.WebhookEnv, get(rt.WebhookEnv))
		}
		if err = cmp.Or(err, checkMentions(rt.Mentions)); err != nil {
			return nil, fmt.Errorf("slack.routes[%d]: %w", i, err)
		}
		r.routes = append(r.routes, rt)
	}
	return r, nil
}

// Posts reports whether a run with these settings sends anything to Slack.
func Posts(cfg config.Config, env func(string) string) bool {
	r, err := newRouter(cfg, env, io.Discard)
	return err == nil && !cfg.DryRun && len(r.destinations) > 0
}

func checkMentions(mentions []string) error {
	_, err := slack.New(slack.Options{Mentions: mentions, DryRun: true})
	return err
}

func (r *router) channel(opts slack.Options, channel string) (*destination, error) {
	if opts.Token == "" && !opts.DryRun {
		return nil, fmt.Errorf("the Slack channel %q needs a bot token: set SLACK_BOT_TOKEN, or remove the channel and use a webhook", channel)
	}
	opts.Channel = channel
	return r.add(opts, destination{key: Key("channel", strings.TrimPrefix(channel, "#")), label: "Slack channel " + channel})
}

func (r *router) webhook(opts slack.Options, variable, url string) (*destination, error) {
	if strings.Contains(variable, "/") {
		return nil, errors.New("webhook_env takes the name of an environment variable: put the URL in one, and name it here")
	}
	if url == "" && !opts.DryRun {
		return nil, fmt.Errorf("%s is not set: set it to the webhook's URL, or remove the route", variable)
	}
	r.secrets = append(r.secrets, url)
	opts.WebhookURL = cmp.Or(url, variable)
	to, err := r.add(opts, destination{key: Key("webhook", opts.WebhookURL), label: "Slack webhook in " + variable, variable: variable})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", variable, err)
	}
	return to, nil
}

func (r *router) add(opts slack.Options, to destination) (_ *destination, err error) {
	if i := slices.IndexFunc(r.destinations, func(d *destination) bool { return d.key == to.key }); i >= 0 {
		return r.destinations[i], nil
	}
	if to.slack, err = slack.New(opts); err != nil {
		return nil, err
	}
	r.destinations = append(r.destinations, &to)
	return &to, nil
}

// match returns the routes that an alert takes.
func (r *router) match(a results.Alert) []route {
	// Every shard has a gap with no account, so the first posts it. A failed call
	// can be one shard's alone, so any shard posts that: a repeat is better than silence.
	if r.laterShard && a.Kind == results.AlertGap && a.Gap.Account == "" && a.Gap.Call == "" {
		return nil
	}
	var taken []route
	for _, rt := range r.routes {
		if rt.matches(a) {
			taken = append(taken, rt)
		}
	}
	switch {
	case len(taken) > 0:
		return taken
	case r.fallback.to != nil && r.fallback.matches(a):
		return []route{r.fallback}
	case a.Kind == results.AlertGap || a.Kind == results.AlertFailed:
		// Somebody has to learn that the silence is no all-clear.
		return r.routes
	}
	return nil
}

func (r *router) reaches(to *destination, a results.Alert) bool {
	return slices.ContainsFunc(r.match(a), func(rt route) bool { return rt.to == to })
}

func (r *router) mentions(to *destination, a results.Alert) []string {
	var mentions []string
	for _, rt := range r.match(a) {
		if rt.to == to {
			mentions = append(mentions, rt.Mentions...)
		}
	}
	return mentions
}

// unrouted counts the incidents that go nowhere for want of a default destination.
func (r *router) unrouted(alerts []results.Alert) (n int) {
	for _, a := range alerts {
		if a.Kind == results.AlertNew && len(r.routes) > 0 && r.fallback.matches(a) && len(r.match(a)) == 0 {
			n++
		}
	}
	return n
}

func (r *router) redact(s string) string {
	for _, secret := range r.secrets {
		if secret != "" {
			s = strings.ReplaceAll(s, secret, "[secret]")
		}
	}
	return s
}

// matches tests each selector against the whole incident. A gap or a failed run
// has no rule and no tags, and passes any least severity but a route's own "critical".
func (r route) matches(a results.Alert) bool {
	var states, accounts, rules []string
	if a.Kind == results.AlertGap || a.Kind == results.AlertFailed {
		if r.MinSeverity == string(results.Critical) {
			return false
		}
		states, accounts = []string{a.Gap.State}, []string{a.Gap.Account}
	} else {
		if a.Incident.Severity.Rank() < r.least.Rank() {
			return false
		}
		accounts = []string{a.Incident.Account}
		for _, at := range a.Incident.Locations {
			states = append(states, at.State)
		}
		for _, f := range a.Findings {
			accounts, rules = append(accounts, f.Account), append(rules, f.Rule)
		}
	}
	return hasTags(a.Tags, r.Tags) && selects(r.States, states, inventory.MatchState) &&
		selects(r.Accounts, accounts, doublestar.MatchUnvalidated) && selects(r.Rules, rules, doublestar.MatchUnvalidated)
}

// hasTags reports whether no tags are wanted, or one of the resources has them all.
func hasTags(resources []map[string]string, wanted map[string]string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(resources, func(tags map[string]string) bool {
		for key, value := range wanted {
			if tags[key] != value {
				return false
			}
		}
		return true
	})
}

// selects reports whether there are no globs, or one matches one of the values.
func selects(globs, values []string, match func(glob, value string) bool) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool {
		return slices.ContainsFunc(values, func(v string) bool { return v != "" && match(glob, v) })
	})
}
