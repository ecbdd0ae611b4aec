package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/edit"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/review"
)

func (a *app) reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "review", Short: "Learn from review bots, and write their settings", Example: "  nofudge review recurring\n  nofudge review config",
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var authors []string
	recurring := &cobra.Command{
		Use:   "recurring [FILE]",
		Short: "Find the comments that bots keep making, and draft a rule for each",
		Long: "Groups the review comments of bots, from the code host or from a file of its\n" +
			"JSON. A finding in a third pull request should become an agent rule, and in a\n" +
			"sixth a lint or a test. Exits 1 when there is one.",
		Example: "  nofudge review recurring\n  nofudge review recurring comments.json --author our-reviewer",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.runRecurring(cmd, args, authors) },
	}
	recurring.Flags().StringSliceVar(&authors, "author", nil, "take the comments of this `LOGIN` for a bot's too")
	cmd.AddCommand(recurring, &cobra.Command{
		Use:     "config [FILE]",
		Short:   "Write a review bot's settings, in four parts",
		Example: "  nofudge review config\n  nofudge review config .cursor/BUGBOT.md",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			workspace, err := check.Open(a.dir)
			if err != nil {
				return err
			}
			e, err := review.Config(workspace, append(args, "")[0])
			if err != nil {
				return err
			}
			return a.finish(result.Green, changedDocument{[]edit.Edit{e}}, func(p *page) {
				p.line("%s\nAdd what only you know, and then test it with a planted bug.", e.Diff)
			})
		},
	})
	return cmd
}

func (a *app) runRecurring(cmd *cobra.Command, args, authors []string) error {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	r, err := review.Read(cmd.Context(), workspace, append(a.paths(args), "")[0], a.stdin, authors)
	if err != nil {
		return err
	}
	return a.finish(failsIf(len(r.Promote) > 0), r, func(p *page) {
		for _, f := range r.Promote {
			p.WriteString(p.paint("1")(f.To))
			p.line("  in the pull requests %s\n  %s\n", text.Line(fmt.Sprint(f.PullRequests), 100), f.Rule)
		}
		for _, f := range r.Watch {
			p.line("twice so far: %s", text.Line(f.Summary, 120))
		}
		if r.Ignored > 0 {
			p.line("left out: %s of people, or in reply; --author counts a login as a bot", text.Plural(r.Ignored, "comment"))
		}
		p.line("%s to promote, in %s of bots", text.Plural(len(r.Promote), "finding"), text.Plural(r.Comments, "comment"))
	})
}
