package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/hook"
	"github.com/nofudge/nofudge/internal/job/triage"
	"github.com/nofudge/nofudge/internal/judge/dossier"
	"github.com/nofudge/nofudge/internal/judge/markdown"
)

func (a *app) checkCommand() *cobra.Command {
	var flags selectionFlags
	var options check.Options
	cmd := &cobra.Command{
		Use:   "check [-- COMMAND...]",
		Short: "Run the tests, and explain each failure",
		Long: "Runs your tests once. For each failure it writes a dossier: a short file with\n" +
			"the error, the source and a command that reruns that test. It finds the test\n" +
			"command itself, unless you give a COMMAND or list checks in nofudge.toml.\n\n" +
			"Exits 0 when green, 1 when red, and 75 when the environment is at fault.",
		Example: examples(
			"nofudge check",
			"nofudge check --affected",
			"nofudge check --changed --tier edit",
			"nofudge check -- go test -race ./...",
		),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := flags.readCommand(cmd, args); err != nil {
				return err
			}
			if flags.Base != "" && !flags.Changed {
				return errors.New("--base says what --changed compares with; add --changed")
			}
			return a.runCheck(cmd.Context(), flags.Request, options)
		},
	}
	flags.bind(cmd)
	cmd.Flags().BoolVar(&options.Affected, "affected", false, "run only the tests that your edits can affect")
	cmd.Flags().BoolVar(&flags.Changed, "changed", false,
		"run only the checks in nofudge.toml whose files your branch changes")
	cmd.Flags().StringVar(&flags.Base, "base", "", "compare with the merge base with `REV`")
	return cmd
}

func (a *app) runCheck(ctx context.Context, request check.Request, options check.Options) error {
	workspace, settings, err := a.openProject()
	if err != nil {
		return err
	}
	selection, err := workspace.Select(settings, request)
	if err != nil {
		return err
	}
	session, err := check.NewSession(workspace.Root)
	if err != nil {
		return err
	}
	defer session.Close()
	session.Quarantines = settings.Quarantines
	recorder := hook.NewRecorder(workspace.Root, selection)
	options.Start = recorder.Checkpoint
	outcome, err := session.Check(ctx, selection, options, a.progress())
	if err != nil {
		return err
	}
	outcome.Verdict = outcome.VerdictWithQuarantines()
	recorder.Record(ctx, outcome, a.progress())

	document := checkDocument{Outcome: outcome, Base: selection.Base}
	ci := ciResult{root: workspace.Root, problems: triage.Input{Failures: outcome.Failures}}
	ci.markdown = func() string {
		return triage.Markdown(workspace.Root, "", markdown.Report{
			Verdict:  outcome.Verdict,
			Reason:   describeOutcome(outcome),
			Failures: outcome.Failures,
			NotRun:   describeNotRun(outcome.NotRun),
			Caveats:  outcome.Notes,
		})
	}
	return a.finishForCI(ci, outcome.Verdict, document, func(p *page) {
		p.failures(outcome.Failures)
		if selection.Base != nil {
			p.line("base: %s", selection.Base)
		}
		if outcome.Selection != nil && len(outcome.Checks) > 0 {
			p.prose("  ", "affected: %s", describeSelection(outcome.Selection))
		}
		p.notRun(outcome.NotRun)
		p.notes(outcome.Notes)
		p.verdict(outcome.Verdict, describeOutcome(outcome)+adviseOnInherited(outcome))
	})
}

// adviseOnInherited gives the next step for a run that is red only because of failures from before, or "".
func adviseOnInherited(outcome *check.Outcome) string {
	isOwn := func(failure result.Failure) bool { return failure.Origin != result.Inherited }
	if outcome.Verdict != result.Red || len(outcome.Failures) == 0 || slices.ContainsFunc(outcome.Failures, isOwn) {
		return ""
	}
	return "; no failure is new, and nofudge gate --allow-inherited judges the change without them"
}

// describeOutcome sums up a run: the counts, and then in brackets what ran and how long it took.
func describeOutcome(outcome *check.Outcome) string {
	if len(outcome.Checks) == 0 {
		return "no check covers the files that changed, so none ran"
	}
	counts := cmp.Or(describeCounts(outcome.Counts, outcome.Failures), "exit 0")
	noTestIsAffected := outcome.Selection != nil && outcome.Selection.Selected == 0 && outcome.Selection.Known > 0
	if noTestIsAffected && len(outcome.Failures) == 0 {
		counts = "no test is affected, so none ran"
	}
	whatRan := text.Line(outcome.Command, 60)
	if len(outcome.Checks) > 1 {
		whatRan = text.Plural(len(outcome.Checks), "check")
	}
	return fmt.Sprintf("%s (%s, %s)", counts, whatRan, text.Duration(outcome.Took()))
}

// describeSelection says how many of the tests ran, and gives the first few reasons.
func describeSelection(selection *check.Affected) string {
	const maxReasons = 3
	howMany := fmt.Sprintf("%d of %s", selection.Selected, text.Plural(selection.Known, "test"))
	if selection.Known == 0 {
		howMany = "the whole command"
	}
	why := selection.Why
	if len(why) == 0 {
		return howMany
	}
	if len(why) > maxReasons {
		why = append(slices.Clone(why[:maxReasons]), text.Plural(len(why)-maxReasons, "more reason"))
	}
	return howMany + " (" + strings.Join(why, "; ") + ")"
}

// describeCounts gives the counts of the tests. If there are failures but no test failed, as with
// compile errors, it starts with the number of errors.
func describeCounts(counts result.Counts, failures []result.Failure) string {
	testCounts := dossier.FormatCounts(counts)
	if len(failures) == 0 || counts.Failed+counts.Flaky > 0 {
		return testCounts
	}
	errorCount := text.Plural(len(failures), "error")
	if testCounts == "" {
		return errorCount
	}
	return errorCount + ", " + testCounts
}
