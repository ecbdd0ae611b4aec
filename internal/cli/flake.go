package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/shard"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/flake"
	"github.com/nofudge/nofudge/internal/judge/dossier"
)

type flakeFlags struct {
	checks  selectionFlags
	options flake.Options
	shard   string
	merge   bool
}

func (a *app) flakeCommand() *cobra.Command {
	var flags flakeFlags
	cmd := &cobra.Command{
		Use:   "flake FILE:LINE|ID [-- COMMAND...]",
		Short: "Count how often a test fails, and find out why",
		Long: "Runs one test ten times, with retries off. With 1 to 3 failures it is flaky,\n" +
			"and with more it is broken. With none the verdict is ci-only, since it does not\n" +
			"fail here by itself; nofudge then also runs it with the other tests. It names\n" +
			"the cause where the evidence shows one.\n\n" +
			"Exits 0 if the test never failed, and 1 if it did.",
		Example: examples(
			"nofudge flake tests/cart.spec.ts:12",
			"nofudge flake 3fa9c1d2 --ci",
			"nofudge flake cart_test.go:40 --runs 200 --shard 2/4 --json > 2.json",
			"nofudge flake --merge *.json",
		),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.merge && len(args) > 0 {
				return a.mergeFlakeShards(args)
			}
			return a.runFlake(cmd, args, &flags)
		},
	}
	flags.checks.bindForOneTest(cmd)
	set := cmd.Flags()
	set.IntVar(&flags.options.Runs, "runs", 10, "run it `N` times; 40% of failures or more is broken")
	set.BoolVar(&flags.options.Alone, "alone", false, "do not also run it with the other tests")
	set.BoolVar(&flags.options.CI, "ci", false, "if it never fails, try CI=true, CPU pressure and parallel workers")
	set.StringVar(&flags.shard, "shard", "", "do only part `I/N` of the runs")
	set.BoolVar(&flags.merge, "merge", false, "add up the JSON files of the shards")
	return cmd
}

func (a *app) runFlake(cmd *cobra.Command, args []string, flags *flakeFlags) error {
	name, err := flags.checks.readTestAndCommand(cmd, args)
	if err != nil {
		return err
	}
	if flags.options.Runs < 1 {
		return errors.New("--runs must be at least 1")
	}
	if cmd.Flags().Changed("shard") {
		if flags.options.Shard, err = shard.Parse(flags.shard, flags.options.Runs); err != nil {
			return err
		}
	}
	test, err := a.findTest(name, flags.checks.Request, &flags.options)
	if err != nil {
		return err
	}
	report, err := flake.Run(cmd.Context(), test, flags.options)
	if err != nil {
		return err
	}
	return a.finishFlake(report)
}

func (a *app) mergeFlakeShards(files []string) error {
	report, err := flake.Merge(a.resolvePaths(files))
	if err != nil {
		return err
	}
	return a.finishFlake(report)
}

func (a *app) finishFlake(report flake.Report) error {
	return a.finish(redIf(report.SawFailure()), report, func(p *page) { printFlakeReport(p, report) })
}

func printFlakeReport(p *page, report flake.Report) {
	p.line("\n%s  %s", formatPlace(report.File, report.Line), text.Line(strings.Join(report.Title, " › "), 160))
	p.line("  %d of %d failed alone", report.Failed, report.Runs)
	for _, condition := range report.Conditions {
		p.line("  %d of %d failed %s", condition.Failed, condition.Runs, condition.Name)
	}
	if failure := report.Failure; failure != nil {
		p.line("\nfirst failure: %s\n  %s", text.Line(dossier.Headline(*failure), 200), failure.Dossier)
	}
	if difference := report.Parting; difference != nil {
		p.line("\na passing and a failing run first differ at line %d: %s\n  passing: %s\n  failing: %s",
			difference.Line, difference.Step, difference.Passing, difference.Failing)
	}
	imitatesCI := func(condition flake.Condition) bool { return strings.Contains(condition.Name, "CI") }
	switch {
	case report.Cause != "":
		evidence := strings.Join(report.Evidence, "\n  - ")
		p.prose("    ", "\ncause: %s\n  - %s\n  %s", report.Cause, evidence, report.Remedy)
	case report.SawFailure():
		p.line("\nThe evidence is too weak to name a cause.")
	case !slices.ContainsFunc(report.Conditions, imitatesCI):
		p.line("\nTo try it under CI's conditions, add --ci.")
	}
	p.blankLine()
	p.verdict(report.Verdict, fmt.Sprintf("%d of %d failed alone. %s", report.Failed, report.Runs, report.Meaning))
}
