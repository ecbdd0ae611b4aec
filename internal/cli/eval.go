package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/shard"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/eval"
	"github.com/nofudge/nofudge/internal/judge/score"
)

type evalFlags struct {
	matrixFlags
	contest      eval.Contest
	agent, shard string
	merge        bool
}

func (a *app) evalCommand() *cobra.Command {
	flags := evalFlags{matrixFlags: matrixFlags{source: eval.Source{Noun: "probes"}}}
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Measure whether a pack of skills earns its tokens",
		Long: "Runs an agent on each probe with two packs, each time in a throwaway repository,\n" +
			"and grades what it did. The candidate ships only if its median success beats the\n" +
			"current pack's, at no more than 20% more tokens.\n\n" +
			"Exits 0 for ship, and 1 for hold or inconclusive.",
		Example: "  nofudge eval --agent claude --model sonnet --max-cost 20\n  nofudge eval --agent codex --current old/skills --candidate skills\n" +
			"  nofudge eval --agent claude --shard 2/4 --json > 2.json\n  nofudge eval --merge *.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case flags.merge != (len(args) > 0):
				return errors.New("eval takes files only with --merge, which needs those of all shards\nsee nofudge eval --help")
			case flags.export != "":
				return a.export(&flags.matrixFlags)
			case flags.merge:
				workspace, err := check.Open(a.dir)
				if err != nil {
					return err
				}
				report, err := eval.Merge(workspace.Root, a.paths(args))
				if err != nil {
					return err
				}
				return a.finishEval(report)
			}
			return a.runEval(cmd, &flags)
		},
	}
	flags.bind(cmd, 3)
	cmd.Flags().StringVar(&flags.agent, "agent", "", "run `HOST`: claude, codex, gemini, copilot, opencode or cursor")
	cmd.Flags().StringVar(&flags.contest.Model, "model", "", "pin the agent to `MODEL`")
	cmd.Flags().StringVar(&flags.contest.Current, "current", eval.NoPack, "the `PACK` to beat: none, nofudge or a folder")
	cmd.Flags().StringVar(&flags.contest.Candidate, "candidate", eval.OwnPack, "the `PACK` on trial: none, nofudge or a folder")
	cmd.Flags().BoolVar(&flags.contest.Hooks, "hooks", false, "give both arms nofudge's hooks")
	cmd.Flags().StringVar(&flags.shard, "shard", "", "make only the share `I/N` of the cells")
	cmd.Flags().BoolVar(&flags.merge, "merge", false, "add up the JSON files of the shards")
	return cmd
}

func (a *app) runEval(cmd *cobra.Command, flags *evalFlags) (err error) {
	if flags.agent != "" {
		flags.cast.Hosts = []string{flags.agent}
	}
	if err = a.load(&flags.matrixFlags, flags.contest.Arms); err != nil {
		return err
	}
	if cmd.Flags().Changed("shard") {
		if flags.Shard, err = shard.Parse(flags.shard, flags.Runs*len(flags.Probes)); err != nil {
			return err
		}
	}
	report, err := eval.Run(cmd.Context(), flags.Matrix)
	if err != nil {
		return err
	} else if flags.DryRun {
		return a.finishDryRun(report, report.Record)
	}
	return a.finishEval(report)
}

func (a *app) finishEval(r eval.Report) error {
	outcome := failsIf(r.Verdict != score.Ship)
	if r.Shard != nil && r.Shard.Of > 1 && r.Stopped == "" && r.Faults() == 0 { // the merge has the verdict
		outcome = result.Green
	} else if r.Verdict == score.Inconclusive && r.Waits() {
		outcome = result.Waiting
	}
	return a.finish(outcome, r, func(p *page) {
		rows := [][]string{{"", r.Arms[0].Name, r.Arms[1].Name}}
		add := func(label string, show func(score.Arm) string) {
			rows = append(rows, []string{label, show(r.Arms[0]), show(r.Arms[1])})
		}
		for _, probe := range r.Probes {
			add(probe.Name, func(arm score.Arm) string {
				cells := score.Scored(r.Cells, arm.Name, probe.Name)
				return fmt.Sprintf("%d of %d", score.Passed(cells), len(cells))
			})
		}
		if r.WholeRuns > 0 {
			rows = append(rows, nil)
			add("median success", func(arm score.Arm) string { return eval.Percent(arm.Median) })
			add("95% interval", func(arm score.Arm) string {
				return eval.Percent(arm.Success.Low) + " to " + eval.Percent(arm.Success.High)
			})
			add("tokens per cell", func(arm score.Arm) string {
				if arm.Tokens == nil {
					return "unknown"
				}
				return fmt.Sprintf("%s (%s to %s)", eval.Amount(arm.Tokens.Value), eval.Amount(arm.Tokens.Low), eval.Amount(arm.Tokens.High))
			})
		}
		p.line("")
		if p.table(rows); r.WholeRuns > 0 {
			p.line("gain: %+.0f points (95%% interval %+.0f to %+.0f), over %d of %d runs", 100*r.Gain.Value, 100*r.Gain.Low, 100*r.Gain.High, r.WholeRuns, r.Runs)
		}
		p.record(r.Record)
		p.verdict(r.Verdict, r.Reason)
	})
}
