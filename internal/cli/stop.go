package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/fix"
)

func (a *app) stopCommand() *cobra.Command {
	var clearStop bool
	cmd := &cobra.Command{
		Use:   "stop",
		Short: "Stop the runs of fix here, and let no new one start",
		Long: "Ends each run of fix in this repository and its work trees, and waits for that.\n" +
			"Their edits stay, and fix --resume can carry on. No run starts until the stop\n" +
			"is cleared.",
		Example: examples("nofudge stop", "nofudge stop --clear"),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			repo, err := a.openRepo("a stop is kept in the git directory")
			if err != nil {
				return err
			}
			if clearStop {
				return a.clearStop(repo)
			}
			return a.stopRuns(cmd.Context(), repo)
		},
	}
	cmd.Flags().BoolVar(&clearStop, "clear", false, "let runs start again")
	return cmd
}

func (a *app) stopRuns(ctx context.Context, repo git.Repo) error {
	ended, stillRunning, err := fix.Stop(ctx, repo)
	if err != nil {
		return err
	}
	return a.finish(result.Green, stopDocument{StopSet: true, Ended: ended, Ending: stillRunning}, func(p *page) {
		p.line("ended %s", text.Plural(ended, "run"))
		if stillRunning > 0 {
			p.line("%s did not end in time; nofudge loop status shows it", text.Plural(stillRunning, "run"))
		}
		p.line("no run starts until: nofudge stop --clear")
	})
}

func (a *app) clearStop(repo git.Repo) error {
	if err := fix.ClearStop(repo); err != nil {
		return err
	}
	return a.finish(result.Green, stopDocument{StopSet: false}, func(p *page) {
		p.line("runs of fix can start again")
	})
}
