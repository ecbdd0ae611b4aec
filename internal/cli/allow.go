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

func (a *app) allowCommand() *cobra.Command {
	var length time.Duration
	var list, revoke bool
	rules := strings.Join(slices.DeleteFunc(guard.Rules(), func(rule string) bool { return rule == guard.SelfApproval }), ", ")
	cmd := &cobra.Command{
		Use:   "allow PATH|RULE...",
		Short: "Let agents past the guard for a while, as a person",
		Long: "Opens a file, a folder, a glob or a rule in this work tree. The guard denies\n" +
			"this command to agents, so run it in your own terminal.\n\nRules: " + rules + ".",
		Example: "  nofudge allow .github/workflows/ci.yml\n  nofudge allow force-push --for 5m\n  nofudge allow --revoke",
		RunE: func(_ *cobra.Command, names []string) error {
			workspace, err := check.Open(a.dir)
			if err != nil {
				return err
			}
			repo, err := workspace.Repo("what is allowed is kept in the git directory")
			switch {
			case err != nil:
			case (list || revoke) == (len(names) > 0) || list && revoke:
				err = errors.New("name a path or a rule, or else pass --list or --revoke\nthe rules are " + rules)
			case length <= 0:
				err = errors.New("--for must be a positive length of time, such as 10m")
			case revoke:
				err = hook.Revoke(repo)
			case !list:
				_, err = hook.Allow(repo, workspace.Dir, names, length)
			}
			if err != nil {
				return err
			}
			open := hook.Allowances(repo)
			return a.finish(result.Green, allowDocument{open}, func(p *page) {
				for _, each := range open {
					p.line("%s is open until %s", text.Line(cmp.Or(each.Rule, each.Path), 300), each.Until.Local().Format(time.DateTime))
				}
				if len(open) == 0 {
					p.line("nothing is open")
				}
			})
		},
	}
	cmd.Flags().DurationVar(&length, "for", 30*time.Minute, "keep it open for `TIME`")
	cmd.Flags().BoolVar(&list, "list", false, "show what is open")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "close all that is open")
	return cmd
}
