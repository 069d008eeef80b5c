package app

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/alerting"
)

// extras are the settings that flags hold in another form than the file does, or that it lacks.
type extras struct {
	file   string
	once   bool
	states []string
}

// bind defines every flag over cfg, whose values become the defaults.
func bind(cfg *config.Config, x *extras) *pflag.FlagSet {
	f := pflag.NewFlagSet("enidrift", pflag.ContinueOnError)
	f.SortFlags = false
	f.StringArrayVar(&x.states, "state", nil, "state `source`: s3://bucket/key, prefix/ or glob, a file, a folder, hcp://host/organisation, an https:// URL, or - (repeatable)")
	f.StringVar(&x.file, "config", "", "YAML configuration `file`")
	f.BoolVar(&x.once, "once", false, "audit once, even if a schedule is set")
	f.StringVar(&cfg.Schedule, "schedule", cfg.Schedule, "run as a daemon on a `cron` schedule, such as '*/15 * * * *' or '@every 15m'")
	f.StringArrayVar(&cfg.Exclude, "exclude", cfg.Exclude, "leave out the states that match a `glob` (repeatable)")
	f.StringArrayVar(&cfg.Only.Accounts, "account", cfg.Only.Accounts, "audit only this account `ID` (repeatable)")
	f.StringArrayVar(&cfg.Only.Regions, "region", cfg.Only.Regions, "audit only this region `name` (repeatable)")
	f.StringVar(&cfg.RoleName, "role-name", cfg.RoleName, "`name` of the role to assume in each account other than the caller's")
	f.StringVar(&cfg.Format, "format", cfg.Format, "report `format`: text, json, markdown, html or sarif")
	f.StringVar(&cfg.FailOn, "fail-on", cfg.FailOn, "least `severity` that exits 2: info, warning, critical or never")
	f.DurationVar(&cfg.ConfirmAfter, "confirm-after", cfg.ConfirmAfter, "wait this long, look again, and keep the findings that persist (if not set: 60s, and only before posting a new incident)")
	f.DurationVar(&cfg.Timeout, "timeout", cfg.Timeout, "time for one audit, or 0 for no limit; what is left unread becomes a gap")
	f.Float64Var(&cfg.APIBudget, "api-budget", cfg.APIBudget, "`fraction` of AWS's published rate limits to use")
	f.StringVar(&cfg.Shard, "shard", cfg.Shard, "audit only shard `I/N` of the accounts and regions, counting from 0")
	f.StringVar(&cfg.Memory, "memory", cfg.Memory, "keep alert history at this `location`: s3://bucket/key or a file")
	f.StringVar(&cfg.Slack.Channel, "slack-channel", cfg.Slack.Channel, "`channel` to post to with SLACK_BOT_TOKEN")
	f.BoolVar(&cfg.DryRun, "dry-run", cfg.DryRun, "show the Slack messages; send and store nothing")
	f.StringVar(&cfg.Listen, "listen", cfg.Listen, "`address` on which the daemon serves /healthz, /readyz and /metrics")
	f.BoolVar(&cfg.ServeReport, "serve-report", cfg.ServeReport, "also serve the latest report at / and /report.json, to anyone who can reach --listen")
	f.StringVar(&cfg.Pushgateway, "pushgateway", cfg.Pushgateway, "push metrics to the Pushgateway at this `URL` after each audit")
	f.StringVar(&cfg.PushgatewayJob, "pushgateway-job", cfg.PushgatewayJob, "push as the job of this `name`, in place of enidrift")
	f.StringVar(&cfg.HeartbeatURL, "heartbeat-url", cfg.HeartbeatURL, "fetch this `URL` after each audit that ran and was delivered")
	f.StringVar(&cfg.LogFormat, "log-format", cfg.LogFormat, "log `format`: text or json")
	f.StringVar(&cfg.LogLevel, "log-level", cfg.LogLevel, "log `level`: debug, info, warn or error")
	return f
}

var flagChoices = map[string][]string{
	"format":     {"text", "json", "markdown", "html", "sarif"},
	"fail-on":    {"info", "warning", "critical", "never"},
	"log-format": {"text", "json"},
	"log-level":  {"debug", "info", "warn", "error"},
}

// addFlags gives a command the named flags, or all.
func addFlags(cmd *cobra.Command, names ...string) {
	cmd.Flags().SortFlags = false
	bind(new(config.Default()), &extras{}).VisitAll(func(flag *pflag.Flag) {
		if len(names) > 0 && !slices.Contains(names, flag.Name) {
			return
		}
		cmd.Flags().AddFlag(flag)
		if choices := flagChoices[flag.Name]; choices != nil {
			// It fails only for a flag that is unknown or already has choices.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		}
	})
}

// reportFlags have no effect on a command that prints no report.
var reportFlags = []string{"format", "fail-on"}

// hideFlags leaves flags out of a command's help. The command still accepts them, so that an audit's command line can be reused.
func hideFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cmd.Flags().Lookup(name).Hidden = true
	}
}

func variableOf(flag string) string {
	return "ENIDRIFT_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

const noTimeout = 365 * 24 * time.Hour

// settings merges the file, the variables and the command's flags, and validates the result.
func (c *cli) settings(cmd *cobra.Command) (config.Config, error) {
	name := c.Env(variableOf("config"))
	if flag := cmd.Flags().Lookup("config"); flag != nil && flag.Changed {
		name = flag.Value.String()
	}
	file, err := loadFile(name)
	cfg := file.Config
	if err != nil {
		return cfg, err
	}

	var x extras
	bind(&cfg, &x).VisitAll(func(flag *pflag.Flag) {
		if given := cmd.Flags().Lookup(flag.Name); given != nil {
			err = errors.Join(err, c.override(flag, given))
		}
	})
	if err != nil {
		return cfg, err
	}
	if x.once {
		cfg.Schedule = ""
	}
	if x.states != nil {
		cfg.States = statesOf(x.states, cfg.States)
	}
	cfg.Normalize()
	if err := cfg.Validate(); err != nil {
		return cfg, err
	}
	if cfg.Memory == "" && cfg.Schedule != "" && alerting.Posts(cfg, c.Env) {
		cfg.Memory = daemonMemory(cfg)
	}
	isSet := func(key, flag string) bool {
		return file.Sets(key) || cmd.Flags().Changed(flag) || strings.TrimSpace(c.Env(variableOf(flag))) != ""
	}
	c.unset.confirmAfter, c.unset.timeout = !isSet("confirm_after", "confirm-after"), !isSet("timeout", "timeout")
	switch {
	case cfg.Timeout == 0:
		cfg.Timeout = noTimeout
	case c.unset.timeout && cfg.ConfirmAfter > cfg.Timeout/2:
		// A long wait must not use up a limit that the user never chose.
		cfg.Timeout += cfg.ConfirmAfter
	}
	return cfg, errors.Join(checkNames(cfg), c.checkStdin(cfg))
}

func loadFile(name string) (config.File, error) {
	if name == "" {
		return config.File{Config: config.Default()}, nil
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return config.File{}, fmt.Errorf("the config file %s does not exist; check the path given by --config or ENIDRIFT_CONFIG", name)
	} else if err != nil {
		return config.File{}, err
	}
	defer func() { _ = file.Close() }()
	cfg, err := config.LoadFile(file)
	if err != nil {
		return cfg, fmt.Errorf("%s: %w", name, err)
	}
	return cfg, nil
}

// override sets flag from the command line or, failing that, from its variable.
func (c *cli) override(flag, given *pflag.Flag) error {
	list, repeatable := flag.Value.(pflag.SliceValue)
	variable := variableOf(flag.Name)
	value := strings.TrimSpace(c.Env(variable))
	switch {
	case given.Changed && repeatable:
		return list.Replace(given.Value.(pflag.SliceValue).GetSlice())
	case given.Changed:
		return flag.Value.Set(given.Value.String())
	case value == "":
		return nil
	case repeatable:
		return list.Replace(splitList(value))
	case flag.Value.Set(value) != nil:
		return fmt.Errorf("%s is %q, which is not %s", variable, value, expectedValue(flag))
	}
	return nil
}

func expectedValue(flag *pflag.Flag) string {
	switch flag.Value.Type() {
	case "duration":
		return "a duration such as 90s or 10m"
	case "bool":
		return "true or false"
	}
	return "a number such as 0.5"
}

// splitList splits at commas and line ends, but not within a glob's braces.
func splitList(value string) []string {
	depth := 0
	var items []string
	for item := range strings.FieldsFuncSeq(value, func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return r == '\n' || r == ',' && depth <= 0
	}) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// statesOf replaces the file's sources. One that the file lists too keeps its settings.
func statesOf(sources []string, configured []config.State) []config.State {
	var states []config.State
	for _, source := range sources {
		state := config.State{Source: source}
		if i := slices.IndexFunc(configured, func(s config.State) bool { return s.Source == source }); i >= 0 {
			state = configured[i]
		}
		if !slices.Contains(states, state) {
			states = append(states, state)
		}
	}
	return states
}

func explainFlagError(cmd *cobra.Command, err error) error {
	help := fmt.Sprintf("see `%s --help`", cmd.CommandPath())
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s is %q, which is not %s", invalid.GetFlag().Name, invalid.GetValue(), expectedValue(invalid.GetFlag()))
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return fmt.Errorf("%w; %s", err, help)
	}

	typed, dashes := unknown.GetSpecifiedName(), "--"
	if short := unknown.GetSpecifiedShortnames(); short != "" {
		typed, _, _ = strings.Cut(short, "=")
		dashes = "-"
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	switch similar := nearest(typed, names); {
	case typed == "profile":
		help = "set AWS_PROFILE instead"
	case strings.Contains(typed, "webhook"), strings.Contains(typed, "token"):
		help = "secrets come from SLACK_WEBHOOK_URL or SLACK_BOT_TOKEN"
	case similar != "":
		help = "did you mean --" + similar + "?"
	}
	return fmt.Errorf("unknown flag %s%s; %s", dashes, typed, help)
}

// nearest returns the choice that typed is likeliest a misspelling of, or "".
func nearest(typed string, choices []string) string {
	best, least := "", len(typed)/3+2
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(typed, choice)
		if len(typed) > 2 && strings.HasPrefix(choice, typed) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = choice, distance
		}
	}
	return best
}
