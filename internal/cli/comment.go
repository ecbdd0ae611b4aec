package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/job/comment"
)

func (a *app) commentCommand() *cobra.Command {
	var fetch string
	cmd := &cobra.Command{
		Use:   "comment [REPORT]",
		Short: "Keep the gate's report in one comment on the pull request",
		Long: "Finds the pull request from the CI job's variables, and writes or updates its\n" +
			"own comment through gh, glab or az. It runs no code of the project. Put the\n" +
			"token in NOFUDGE_TOKEN, which nofudge hands to no test.\n\n" +
			"Outside a pull request, or with a read-only token, it says so and exits 0. It\n" +
			"exits 75 when the code host does not answer.",
		Example: examples(
			"nofudge comment --fetch ../comments.json",
			"nofudge gate --comments ../comments.json --markdown-file ../report.md",
			"nofudge comment ../report.md",
		),
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runComment(cmd.Context(), firstOr(args, ""), fetch)
		},
	}
	cmd.Flags().StringVar(&fetch, "fetch", "",
		"save the pull request's comments in `FILE` for gate --comments, and post nothing")
	return cmd
}

func (a *app) runComment(ctx context.Context, report, fetch string) error {
	if (report == "") == (fetch == "") {
		return errors.New("pass either the report that nofudge gate --markdown-file wrote, or --fetch FILE")
	}
	work, file := comment.Post, report
	if fetch != "" {
		work, file = comment.Fetch, fetch
	}
	done, err := work(ctx, a.resolvePath(file))
	if err != nil {
		return err
	}
	return a.finish(result.Green, done, func(p *page) {
		p.notes(done.Notes)
		p.prose("  ", "%s: %s", done.Outcome, done.Reason)
	})
}
