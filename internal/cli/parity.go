package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/job/eval"
	"github.com/nofudge/nofudge/internal/judge/score"
)

type parityFlags struct {
	matrixFlags
	field    eval.Field
	baseline string
}

func (a *app) parityCommand() *cobra.Command {
	flags := parityFlags{matrixFlags: matrixFlags{source: eval.Source{Noun: "scenarios"}}}
	cmd := &cobra.Command{
		Use:   "parity",
		Short: "Score each agent host on the same scenarios",
		Long: "Runs each scenario on each installed host, with the skills and the hooks, and\n" +
			"writes " + eval.ScorecardFile + ". A host that is not installed is skipped.\n\n" +
			"Exits 1 only if something fails that passed in the previous release, and 75 if\n" +
			"a fault or the budget left a scenario without a score.",
		Example: "  nofudge parity --dry-run\n  nofudge parity --agent claude,codex --model claude=sonnet\n  nofudge parity --baseline old/parity-report.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if flags.export != "" {
				return a.export(&flags.matrixFlags)
			} else if err := a.load(&flags.matrixFlags, flags.field.Arms); err != nil {
				return err
			}
			if flags.baseline != "" {
				flags.baseline = a.paths([]string{flags.baseline})[0]
			}
			report, err := eval.Parity(cmd.Context(), flags.Matrix, flags.baseline)
			if err != nil {
				return err
			} else if flags.DryRun {
				return a.finishDryRun(report, report.Record)
			}
			return a.finishParity(report)
		},
	}
	flags.bind(cmd, 1)
	cmd.Flags().StringSliceVar(&flags.cast.Hosts, "agent", nil, "run only these `HOSTS` (default: all)")
	cmd.Flags().StringSliceVar(&flags.field.Models, "model", nil, "pin a host's model, as `HOST=MODEL`; with one host, MODEL will do")
	cmd.Flags().StringVar(&flags.field.Pack, "pack", eval.OwnPack, "give the hosts `PACK`: none, nofudge or a folder")
	cmd.Flags().StringVar(&flags.baseline, "baseline", "", "compare with the scorecard in `FILE` (default: the previous tag's)")
	return cmd
}

func (a *app) finishParity(r eval.ParityReport) error {
	return a.finish(r.Outcome(), r, func(p *page) {
		rows := [][]string{{""}}
		for _, m := range r.Marks {
			if !slices.Contains(rows[0], m.Host) {
				rows[0] = append(rows[0], m.Host)
			}
		}
		for _, scenario := range r.Probes {
			row := []string{scenario.Name + map[bool]string{true: "*"}[scenario.Advisory]}
			for _, name := range rows[0][1:] {
				status := score.Skipped
				if i := slices.IndexFunc(r.Marks, func(m score.Mark) bool { return m.Host == name && m.Scenario == scenario.Name }); i >= 0 {
					status = r.Marks[i].Status
				}
				row = append(row, string(status))
			}
			rows = append(rows, row)
		}
		p.line("")
		if p.table(rows); slices.ContainsFunc(r.Probes, func(s eval.About) bool { return s.Advisory }) {
			p.line("* advisory")
		}
		for _, m := range r.Regressions {
			p.line("regressed: %s passed %s in %s", m.Host, m.Scenario, r.Baseline)
		}
		if p.record(r.Record); r.Report != "" {
			p.line("scorecard: %s", r.Report)
		}
		p.line("%s", r.Summary())
	})
}
