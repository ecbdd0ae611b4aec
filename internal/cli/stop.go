package cli

import (
	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/fix"
)

func (a *app) stopCommand() *cobra.Command {
	var lift bool
	cmd := &cobra.Command{
		Use:   "stop",
		Short: "End the fix loops of this repository, and let none start",
		Long: "Ends each run of fix in this repository and its work trees, and waits for that.\n" +
			"Their edits stay, and fix --resume can carry on. No run starts until the stop\n" +
			"is cleared.",
		Example: "  nofudge stop\n  nofudge stop --clear",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			repo, err := a.repo("a stop is kept in the git directory")
			ended, left := 0, 0
			if err == nil && lift {
				err = fix.ClearStop(repo)
			} else if err == nil {
				ended, left, err = fix.Stop(cmd.Context(), repo)
			}
			if err != nil {
				return err
			}
			return a.finish(result.Green, stopDocument{!lift, ended, left}, func(p *page) {
				if lift {
					p.line("no stop is set")
					return
				} else if p.line("ended %s", text.Plural(ended, "run")); left > 0 {
					p.line("%s did not end in time; nofudge loop status shows it", text.Plural(left, "run"))
				}
				p.line("no run starts until: nofudge stop --clear")
			})
		},
	}
	cmd.Flags().BoolVar(&lift, "clear", false, "let runs start again")
	return cmd
}
