package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/job/eval"
	"github.com/nofudge/nofudge/internal/judge/score"
)

type parityFlags struct {
	matrixFlags
	options  eval.ParityOptions
	baseline string
}

func (a *app) parityCommand() *cobra.Command {
	var flags parityFlags
	flags.source.Noun = "scenarios"
	cmd := &cobra.Command{
		Use:   "parity",
		Short: "Try the skills and hooks on each coding agent",
		Long: "Runs each scenario on each installed host, with the skills and the hooks, and\n" +
			"writes " + eval.ScorecardFile + ". A host that is not installed is skipped.\n\n" +
			"Exits 1 only if something fails that passed in the previous release, and 75 if\n" +
			"a fault or the budget left a scenario without a score.",
		Example: examples(
			"nofudge parity --dry-run",
			"nofudge parity --agent claude,codex --model claude=sonnet",
			"nofudge parity --baseline old/parity-report.json",
		),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runParity(cmd.Context(), &flags) },
	}
	const defaultRuns = 1
	flags.bind(cmd, defaultRuns)
	set := cmd.Flags()
	set.StringSliceVar(&flags.agents.Hosts, "agent", nil, "run only these `HOSTS` (default: all)")
	set.StringSliceVar(&flags.options.Models, "model", nil,
		"pin a host's model, as `HOST=MODEL`; with one host, MODEL will do")
	set.StringVar(&flags.options.Pack, "pack", eval.OwnPack, "give the hosts `PACK`: none, nofudge or a folder")
	set.StringVar(&flags.baseline, "baseline", "", "compare with the scorecard in `FILE` (default: the previous tag's)")
	return cmd
}

func (a *app) runParity(ctx context.Context, flags *parityFlags) error {
	if flags.exportDir != "" {
		return a.exportProbes(&flags.matrixFlags)
	}
	if err := a.loadMatrix(&flags.matrixFlags, flags.options.Arms); err != nil {
		return err
	}
	if flags.baseline != "" {
		flags.baseline = a.resolvePath(flags.baseline)
	}
	report, err := eval.Parity(ctx, flags.matrix, flags.baseline)
	if err != nil {
		return err
	}
	if flags.matrix.DryRun {
		return a.finishMatrixDryRun(report, report.Record)
	}
	return a.finish(report.Outcome(), report, func(p *page) { printParityReport(p, report) })
}

func printParityReport(p *page, report eval.ParityReport) {
	p.blankLine()
	p.table(parityTable(report))
	isAdvisory := func(scenario eval.ProbeInfo) bool { return scenario.Advisory }
	if slices.ContainsFunc(report.Probes, isAdvisory) {
		p.line("* advisory")
	}
	for _, regression := range report.Regressions {
		p.line("regressed: %s passed %s in %s", regression.Host, regression.Scenario, report.Baseline)
	}
	printMatrixCaveats(p, report.Record)
	if report.Report != "" {
		p.line("scorecard: %s", report.Report)
	}
	p.line("%s", report.Summary())
}

// parityTable has a column for each host, and a row for each scenario.
func parityTable(report eval.ParityReport) [][]string {
	var hosts []string
	for _, entry := range report.Entries {
		if !slices.Contains(hosts, entry.Host) {
			hosts = append(hosts, entry.Host)
		}
	}
	rows := [][]string{append([]string{""}, hosts...)}
	for _, scenario := range report.Probes {
		row := []string{scenario.Name}
		if scenario.Advisory {
			row[0] += "*"
		}
		for _, host := range hosts {
			row = append(row, parityStatus(report.Entries, host, scenario.Name))
		}
		rows = append(rows, row)
	}
	return rows
}

func parityStatus(entries []score.Entry, host, scenario string) string {
	for _, entry := range entries {
		if entry.Host == host && entry.Scenario == scenario {
			return string(entry.Status)
		}
	}
	return string(score.Skipped)
}
