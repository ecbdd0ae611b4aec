package cli

import (
	"context"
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
		Use:     "review",
		Short:   "Learn from review bots, and write their settings",
		Example: examples("nofudge review recurring", "nofudge review config"),
		Args:    cobra.NoArgs,
		RunE:    showHelp,
	}
	cmd.AddCommand(a.reviewRecurringCommand())
	cmd.AddCommand(&cobra.Command{
		Use:     "config [FILE]",
		Short:   "Write a settings file for a review bot",
		Example: examples("nofudge review config", "nofudge review config .cursor/BUGBOT.md"),
		Args:    cobra.MaximumNArgs(1),
		RunE:    a.runReviewConfig,
	})
	return cmd
}

func (a *app) reviewRecurringCommand() *cobra.Command {
	var botLogins []string
	cmd := &cobra.Command{
		Use:   "recurring [FILE]",
		Short: "Find the comments that bots keep making, and draft a rule for each",
		Long: "Groups the review comments of bots, from the code host or from a file of its\n" +
			"JSON. A finding in a third pull request should become an agent rule, and in a\n" +
			"sixth a lint or a test. Exits 1 when there is one.",
		Example: examples("nofudge review recurring", "nofudge review recurring comments.json --author our-reviewer"),
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runReviewRecurring(cmd.Context(), args, botLogins)
		},
	}
	cmd.Flags().StringSliceVar(&botLogins, "author", nil, "also count the comments of `LOGIN`")
	return cmd
}

func (a *app) runReviewRecurring(ctx context.Context, args, botLogins []string) error {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	file := firstOr(a.resolvePaths(args), "")
	report, err := review.FindRecurring(ctx, workspace, file, a.stdin, botLogins)
	if err != nil {
		return err
	}
	return a.finish(redIf(len(report.Promote) > 0), report, func(p *page) { printRecurringComments(p, report) })
}

func printRecurringComments(p *page, report review.Recurring) {
	for _, finding := range report.Promote {
		p.label(bold, finding.To)
		p.line("  in the pull requests %s\n  %s\n", text.Line(fmt.Sprint(finding.PullRequests), 100), finding.Rule)
	}
	for _, finding := range report.Watch {
		p.line("twice so far: %s", text.Line(finding.Summary, 120))
	}
	if report.Ignored > 0 {
		ignored := text.Plural(report.Ignored, "comment")
		p.line("left out: %s of people, or in reply; --author counts a login as a bot", ignored)
	}
	findings := text.Plural(len(report.Promote), "finding")
	p.line("%s to promote, in %s of bots", findings, text.Plural(report.Comments, "comment"))
}

func (a *app) runReviewConfig(_ *cobra.Command, args []string) error {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	change, err := review.WriteConfig(workspace, firstOr(args, ""))
	if err != nil {
		return err
	}
	return a.finish(result.Green, changedDocument{Changed: []edit.Edit{change}}, func(p *page) {
		p.line("%s\nAdd what only you know, and then test it with a planted bug.", change.Diff)
	})
}
