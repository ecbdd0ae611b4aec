package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/hook"
	"github.com/nofudge/nofudge/internal/judge/guard"
)

type allowFlags struct {
	duration     time.Duration
	list, revoke bool
}

func (a *app) allowCommand() *cobra.Command {
	var flags allowFlags
	cmd := &cobra.Command{
		Use:   "allow PATH|RULE...",
		Short: "Let agents edit a protected file, or break a rule, for a while",
		Long: "nofudge's hook keeps agents from editing files such as your CI workflows, and\n" +
			"from commands such as git push --force. This lifts that for a path or a rule.\n" +
			"Run it in your own terminal; Claude Code can also ask you to approve it.\n\n" +
			"Rules: " + allowableRules() + ".",
		Example: examples(
			"nofudge allow .github/workflows/ci.yml",
			"nofudge allow force-push --for 5m",
			"nofudge allow --revoke",
		),
		RunE: func(_ *cobra.Command, names []string) error { return a.runAllow(names, flags) },
	}
	cmd.Flags().DurationVar(&flags.duration, "for", hook.DefaultAllowance, "allow it for `TIME`")
	cmd.Flags().BoolVar(&flags.list, "list", false, "list what is allowed now")
	cmd.Flags().BoolVar(&flags.revoke, "revoke", false, "take back all that is allowed")
	return cmd
}

// allowableRules lists the guard's rules that a person can lift. The rule that stops an agent from
// approving its own work is not among them.
func allowableRules() string {
	rules := slices.DeleteFunc(guard.Rules(), func(rule string) bool { return rule == guard.SelfApproval })
	return strings.Join(rules, ", ")
}

// checkUsage requires exactly one of these: names to allow, --list, or --revoke.
func (f allowFlags) checkUsage(names []string) error {
	actions := 0
	for _, chosen := range []bool{len(names) > 0, f.list, f.revoke} {
		if chosen {
			actions++
		}
	}
	if actions != 1 {
		return errors.New("name a path or a rule, or else pass --list or --revoke\nthe rules are " + allowableRules())
	}
	if f.duration <= 0 {
		return errors.New("--for must be a positive length of time, such as 10m")
	}
	return nil
}

func (a *app) runAllow(names []string, flags allowFlags) error {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	repo, err := workspace.Repo("allow keeps its list in the git directory")
	if err != nil {
		return err
	}
	if err := flags.checkUsage(names); err != nil {
		return err
	}
	switch {
	case flags.revoke:
		err = hook.Revoke(repo)
	case len(names) > 0:
		_, err = hook.Allow(repo, workspace.Dir, names, flags.duration)
	}
	if err != nil {
		return err
	}
	allowances := hook.Allowances(repo)
	return a.finish(result.Green, allowDocument{Allowed: allowances}, func(p *page) {
		for _, allowance := range allowances {
			name := text.Line(cmp.Or(allowance.Rule, allowance.Path), 300)
			p.line("%s is open until %s", name, formatTime(allowance.Until))
		}
		if len(allowances) == 0 {
			p.line("no exception is in force")
		}
	})
}
