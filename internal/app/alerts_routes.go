package app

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
	"github.com/enidrift/enidrift/internal/memory"
	"github.com/enidrift/enidrift/notify"
	"github.com/enidrift/enidrift/reconcile"
)

// alertDestination is a channel or a webhook, however many routes lead to it.
type alertDestination struct {
	// key is its name in the memory, and label its name for people.
	key, label string
	// variable is the environment variable that holds a webhook's URL.
	variable string
	slack    *notify.Slack
}

type alertRoute struct {
	config.Route
	// least is the route's own least severity, or else the general one.
	least reconcile.Severity
	to    *alertDestination
}

// alertRouter says which destinations hear of an alert.
type alertRouter struct {
	destinations []*alertDestination
	routes       []alertRoute
	// fallback takes what no route matches. Its destination is nil if there is no default.
	fallback alertRoute
	secrets  []string
}

func newAlertRouter(cfg config.Config, env func(string) string, preview io.Writer) (*alertRouter, error) {
	get := func(name string) string { return strings.TrimSpace(env(name)) }
	base := notify.Options{Token: get("SLACK_BOT_TOKEN"), APIURL: get("SLACK_API_URL"), DryRun: cfg.DryRun}
	if cfg.DryRun {
		base.Preview = preview
	}
	least := reconcile.Severity(cmp.Or(cfg.Slack.MinSeverity, string(reconcile.Warning)))
	r := &alertRouter{fallback: alertRoute{Route: config.Route{Mentions: cfg.Slack.Mentions}, least: least},
		secrets: []string{base.Token, get("SLACK_WEBHOOK_URL")}}

	var err error
	switch {
	case cfg.Slack.Channel != "":
		r.fallback.to, err = r.channel(base, cfg.Slack.Channel)
	case get("SLACK_WEBHOOK_URL") != "":
		r.fallback.to, err = r.webhook(base, "SLACK_WEBHOOK_URL", get("SLACK_WEBHOOK_URL"))
	case len(cfg.Slack.Routes) > 0:
	case cfg.DryRun:
		r.fallback.to, err = r.add(base, alertDestination{key: memory.Key("none"), label: "Slack"})
	case base.Token != "":
		err = errors.New("SLACK_BOT_TOKEN is set, but no channel is: pass --slack-channel, or set slack.channel in the configuration")
	}
	if err == nil {
		err = checkAlertMentions(cfg.Slack.Mentions)
	}
	if err != nil {
		return nil, err
	}

	for i, given := range cfg.Slack.Routes {
		route := alertRoute{Route: given, least: cmp.Or(reconcile.Severity(given.MinSeverity), least)}
		if route.Mentions == nil {
			route.Mentions = cfg.Slack.Mentions
		}
		switch {
		case (route.Channel == "") == (route.WebhookEnv == ""):
			err = errors.New("give it either a channel or a webhook_env")
		case route.Channel != "":
			route.to, err = r.channel(base, route.Channel)
		default:
			route.to, err = r.webhook(base, route.WebhookEnv, get(route.WebhookEnv))
		}
		if err = cmp.Or(err, checkAlertMentions(route.Mentions)); err != nil {
			return nil, fmt.Errorf("slack.routes[%d]: %w", i, err)
		}
		r.routes = append(r.routes, route)
	}
	return r, nil
}

func checkAlertMentions(mentions []string) error {
	_, err := notify.New(notify.Options{Mentions: mentions, DryRun: true})
	return err
}

func (r *alertRouter) channel(opts notify.Options, channel string) (*alertDestination, error) {
	if opts.Token == "" && !opts.DryRun {
		return nil, fmt.Errorf("the Slack channel %q needs a bot token: set SLACK_BOT_TOKEN, or remove the channel and use a webhook", channel)
	}
	opts.Channel = channel
	return r.add(opts, alertDestination{key: memory.Key("channel", strings.TrimPrefix(channel, "#")), label: "Slack channel " + channel})
}

func (r *alertRouter) webhook(opts notify.Options, variable, url string) (*alertDestination, error) {
	if strings.Contains(variable, "/") {
		return nil, errors.New("webhook_env takes the name of an environment variable: put the URL in one, and name it here")
	}
	if url == "" && !opts.DryRun {
		return nil, fmt.Errorf("%s is not set: set it to the webhook's URL, or remove the route", variable)
	}
	r.secrets = append(r.secrets, url)
	opts.WebhookURL = cmp.Or(url, variable)
	to, err := r.add(opts, alertDestination{key: memory.Key("webhook", opts.WebhookURL), label: "Slack webhook in " + variable, variable: variable})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", variable, err)
	}
	return to, nil
}

func (r *alertRouter) add(opts notify.Options, to alertDestination) (_ *alertDestination, err error) {
	if i := slices.IndexFunc(r.destinations, func(d *alertDestination) bool { return d.key == to.key }); i >= 0 {
		return r.destinations[i], nil
	}
	if to.slack, err = notify.New(opts); err != nil {
		return nil, err
	}
	r.destinations = append(r.destinations, &to)
	return &to, nil
}

// match returns the routes that an alert takes.
func (r *alertRouter) match(a reconcile.Alert) []alertRoute {
	var taken []alertRoute
	for _, route := range r.routes {
		if route.matches(a) {
			taken = append(taken, route)
		}
	}
	switch {
	case len(taken) > 0:
		return taken
	case r.fallback.to != nil && r.fallback.matches(a):
		return []alertRoute{r.fallback}
	case a.Kind == reconcile.AlertGap || a.Kind == reconcile.AlertFailed:
		// Somebody has to learn that the silence is no all-clear.
		return r.routes
	}
	return nil
}

func (r *alertRouter) reaches(to *alertDestination, a reconcile.Alert) bool {
	return slices.ContainsFunc(r.match(a), func(route alertRoute) bool { return route.to == to })
}

func (r *alertRouter) mentions(to *alertDestination, a reconcile.Alert) []string {
	var mentions []string
	for _, route := range r.match(a) {
		if route.to == to {
			mentions = append(mentions, route.Mentions...)
		}
	}
	return mentions
}

// unrouted counts the incidents that go nowhere for want of a default destination.
func (r *alertRouter) unrouted(alerts []reconcile.Alert) (n int) {
	for _, a := range alerts {
		if len(r.routes) > 0 && r.fallback.matches(a) && len(r.match(a)) == 0 {
			n++
		}
	}
	return n
}

func (r *alertRouter) redact(s string) string {
	for _, secret := range r.secrets {
		if secret != "" {
			s = strings.ReplaceAll(s, secret, "[secret]")
		}
	}
	return s
}

// matches tests each selector against the whole incident. A gap or a failed run
// has no rule, and passes any least severity but a route's own "critical".
func (r alertRoute) matches(a reconcile.Alert) bool {
	var states, accounts, rules []string
	if a.Kind == reconcile.AlertGap || a.Kind == reconcile.AlertFailed {
		if r.MinSeverity == string(reconcile.Critical) {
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
	return alertSelects(r.States, states, inventory.MatchState) &&
		alertSelects(r.Accounts, accounts, doublestar.MatchUnvalidated) && alertSelects(r.Rules, rules, doublestar.MatchUnvalidated)
}

// alertSelects reports whether there are no globs, or one matches one of the values.
func alertSelects(globs, values []string, match func(glob, value string) bool) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool {
		return slices.ContainsFunc(values, func(v string) bool { return v != "" && match(glob, v) })
	})
}
