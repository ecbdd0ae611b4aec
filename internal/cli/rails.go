package cli

import (
	"errors"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/report"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/gate"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// scopeFlags are the flags that rails and gate share. They say which change is judged, and how its
// findings are reported.
type scopeFlags struct {
	gate.Scope
	sarif bool
}

func (f *scopeFlags) bind(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.Base, "base", "",
		"compare with the merge base with `REV` (default: the CI job's base, or the default branch)")
	set.StringVar(&f.Comments, "comments", "",
		"take maintainers' waivers from this JSON `FILE` of pull request comments")
	set.BoolVar(&f.Advisory, "advisory", false, "report findings without failing")
	set.BoolVar(&f.sarif, "sarif", false, "print the findings as SARIF")
}

// readScope checks the flags, and returns the change that they name.
func (a *app) readScope(flags *scopeFlags) (gate.Scope, error) {
	scope := flags.Scope
	if flags.sarif && a.json {
		return scope, errors.New("--sarif and --json both print to standard output; choose one")
	}
	if scope.Comments != "" {
		scope.Comments = a.resolvePath(scope.Comments)
	}
	return scope, nil
}

// useSARIF switches the output to JSON, and returns the SARIF document to print for the findings.
func (a *app) useSARIF(repo git.Repo, scope gate.Scope, judgement verdict.Judgement) any {
	a.json = true
	return report.SARIF(judgement.Findings, judgement.Notes, scope.LineReader(repo))
}

func (a *app) railsCommand() *cobra.Command {
	var flags scopeFlags
	cmd := &cobra.Command{
		Use:   "rails",
		Short: "Look in a diff for weakened tests, without running them",
		Long: "Compares the base with the working tree, or with --head, and finds skipped and\n" +
			"deleted tests, loosened assertions, swallowed errors and weakened settings.\n\n" +
			"Exits 1 when there is a finding. A test that changes together with its source is\n" +
			"shown for your review, and does not fail it.",
		Example: examples("nofudge rails", "nofudge rails --base origin/main --head HEAD --sarif"),
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.runRails(&flags) },
	}
	flags.bind(cmd)
	cmd.Flags().StringVar(&flags.Head, "head", "", "judge the commit `REV` in place of the working tree")
	return cmd
}

func (a *app) runRails(flags *scopeFlags) error {
	scope, err := a.readScope(flags)
	if err != nil {
		return err
	}
	repo, err := a.openRepo("rails compares with a commit")
	if err != nil {
		return err
	}
	// Nearly all that rails allocates lives until the end, so collecting garbage often wastes time.
	debug.SetGCPercent(400)
	judged, err := gate.Rails(repo, scope)
	if err != nil {
		return err
	}

	verdict := result.Green
	if len(judged.Findings) > 0 && !judged.Advisory {
		verdict = result.RailHit
	}
	var document any = judged
	if flags.sarif {
		document = a.useSARIF(repo, scope, judged.Judgement)
	}
	return a.finish(verdict, document, func(p *page) {
		p.judgement(judged.Judgement)
		p.notes(judged.Caveats)
		p.line("base: %s", judged.Base)
		findings := text.Plural(len(judged.Findings), "finding")
		files := text.Plural(judged.Files, "changed file")
		p.line("%s in %s%s%s", findings, files, advisorySuffix(judged), reviewSuffix(judged.Review))
	})
}

// advisorySuffix explains why the command exits 0 although it has findings. It is "" in any other case.
func advisorySuffix(judged gate.RailsReport) string {
	if judged.Advisory && len(judged.Findings) > 0 {
		return " (advisory, so it exits 0)"
	}
	return ""
}
