package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/shard"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/catalog/agent"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/eval"
	"github.com/nofudge/nofudge/internal/judge/score"
)

type evalFlags struct {
	matrixFlags
	options      eval.Options
	agent, shard string
	merge        bool
}

func (a *app) evalCommand() *cobra.Command {
	var flags evalFlags
	flags.source.Noun = "probes"
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Measure whether skills help an agent enough for their tokens",
		Long: "Gives an agent the same tasks (probes) with two packs of skills, each time in a\n" +
			"throwaway repository, and grades what it did. The verdict is ship only if the\n" +
			"candidate pack succeeds more often than the current one, with no more than 20%\n" +
			"more tokens.\n\n" +
			"Exits 0 for ship, and 1 for hold or inconclusive.",
		Example: examples(
			"nofudge eval --agent claude --model sonnet --max-cost 20",
			"nofudge eval --agent claude --hard --bare",
			"nofudge eval --agent codex --current old/skills --candidate skills",
			"nofudge eval --agent claude --shard 2/4 --json > 2.json",
			"nofudge eval --merge *.json",
		),
		RunE: func(cmd *cobra.Command, files []string) error {
			hasFiles := len(files) > 0
			switch {
			case hasFiles != flags.merge:
				return errors.New("eval takes files only with --merge, which needs those of all shards\n" +
					"see nofudge eval --help")
			case flags.exportDir != "":
				return a.exportProbes(&flags.matrixFlags)
			case flags.merge:
				return a.mergeEvalShards(files)
			}
			return a.runEval(cmd, &flags)
		},
	}
	const defaultRuns = 3
	flags.bind(cmd, defaultRuns)
	set := cmd.Flags()
	set.StringVar(&flags.agent, "agent", "", "run `HOST`: "+agent.Choices())
	set.StringVar(&flags.options.Model, "model", "", "pin the agent to `MODEL`")
	set.StringVar(&flags.options.Current, "current", eval.NoPack, "the `PACK` to beat: none, nofudge or a folder")
	set.StringVar(&flags.options.Candidate, "candidate", eval.OwnPack, "the `PACK` on trial: none, nofudge or a folder")
	set.BoolVar(&flags.options.Hooks, "hooks", false, "give the agent nofudge's hooks with both packs")
	set.BoolVar(&flags.options.Bare, "bare", false, "compare no nofudge at all with the candidate and the hooks")
	set.BoolVar(&flags.source.Hard, "hard", false, "use the hard probes, which need Go, pytest and Playwright")
	cmd.MarkFlagsMutuallyExclusive("hard", "probes")
	set.StringVar(&flags.shard, "shard", "", "do only part `I/N` of the agent runs")
	set.BoolVar(&flags.merge, "merge", false, "add up the JSON files of the shards")
	return cmd
}

func (a *app) runEval(cmd *cobra.Command, flags *evalFlags) error {
	if flags.agent != "" {
		flags.agents.Hosts = []string{flags.agent}
	}
	err := a.loadMatrix(&flags.matrixFlags, flags.options.Arms)
	if err != nil {
		return err
	}
	matrix := flags.matrix
	if cmd.Flags().Changed("shard") {
		if matrix.Shard, err = shard.Parse(flags.shard, matrix.Runs*len(matrix.Probes)); err != nil {
			return err
		}
	}
	report, err := eval.Run(cmd.Context(), matrix)
	if err != nil {
		return err
	}
	if matrix.DryRun {
		return a.finishMatrixDryRun(report, report.Record)
	}
	return a.finishEval(report)
}

func (a *app) mergeEvalShards(files []string) error {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	report, err := eval.Merge(workspace.Root, a.resolvePaths(files))
	if err != nil {
		return err
	}
	return a.finishEval(report)
}

func (a *app) finishEval(report eval.Report) error {
	return a.finish(evalExitVerdict(report), report, func(p *page) {
		p.blankLine()
		p.table(evalTable(report))
		if report.WholeRuns > 0 {
			gain := report.Gain
			p.line("gain: %+.0f points (95%% interval %+.0f to %+.0f), over %d of %d runs",
				100*gain.Value, 100*gain.Low, 100*gain.High, report.WholeRuns, report.Runs)
		}
		printMatrixCaveats(p, report.Record)
		p.verdict(report.Verdict, report.Reason)
	})
}

// evalExitVerdict returns the verdict that sets eval's exit code.
func evalExitVerdict(report eval.Report) result.Verdict {
	isOneOfSeveralShards := report.Shard != nil && report.Shard.Of > 1
	isComplete := report.Stopped == "" && report.Faults() == 0
	switch {
	case isOneOfSeveralShards && isComplete:
		return result.Green // The shard has done its part, and the merge gives the real verdict.
	case report.Verdict == score.Inconclusive && report.IsWaiting():
		return result.Waiting
	}
	return redIf(report.Verdict != score.Ship)
}

// evalTable has a column for each of the two arms, a row for each probe, and then the totals.
func evalTable(report eval.Report) [][]string {
	row := func(label string, describe func(score.ArmSummary) string) []string {
		return []string{label, describe(report.Arms[0]), describe(report.Arms[1])}
	}
	rows := [][]string{row("", func(arm score.ArmSummary) string { return arm.Name })}
	for _, probe := range report.Probes {
		rows = append(rows, row(probe.Name, func(arm score.ArmSummary) string {
			cells := score.ScoredCells(report.Cells, arm.Name, probe.Name)
			return fmt.Sprintf("%d of %d", score.CountPassed(cells), len(cells))
		}))
	}
	if report.WholeRuns <= 0 {
		return rows
	}
	return append(rows,
		[]string{},
		row("median success", func(arm score.ArmSummary) string { return eval.FormatPercent(arm.Median) }),
		row("95% interval", describeSuccessInterval),
		row("tokens per cell", func(arm score.ArmSummary) string { return eval.FormatCost(arm.Tokens) }),
		row("test runs per cell", func(arm score.ArmSummary) string { return eval.FormatCost(arm.TestRuns) }),
		row("seconds per cell", func(arm score.ArmSummary) string { return eval.FormatCost(arm.Seconds) }),
	)
}

func describeSuccessInterval(arm score.ArmSummary) string {
	return eval.FormatPercent(arm.Success.Low) + " to " + eval.FormatPercent(arm.Success.High)
}
