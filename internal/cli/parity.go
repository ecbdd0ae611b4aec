package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/job/eval"
	"github.com/nofudge/nofudge/internal/judge/score"
)

type parityFlags struct {
	matrixFlags
	agents, models []string
	pack, baseline string
}

func (a *app) parityCommand() *cobra.Command {
	flags := parityFlags{matrixFlags: matrixFlags{noun: "scenarios"}}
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
			} else if err := cmp.Or(a.load(&flags.matrixFlags), a.parityArms(&flags)); err != nil {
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
	cmd.Flags().StringSliceVar(&flags.agents, "agent", nil, "run only these `HOSTS` (default: all)")
	cmd.Flags().StringSliceVar(&flags.models, "model", nil, "pin a host's model, as `HOST=MODEL`; with one host, MODEL will do")
	cmd.Flags().StringVar(&flags.pack, "pack", ownPack, "give the hosts `PACK`: none, nofudge or a folder")
	cmd.Flags().StringVar(&flags.baseline, "baseline", "", "compare with the scorecard in `FILE` (default: the previous tag's)")
	return cmd
}

func (a *app) parityArms(flags *parityFlags) error {
	pack, err := a.pack("pack", flags.pack)
	for _, name := range flags.agents {
		_, unknown := host.Named(name)
		err = cmp.Or(err, unknown)
	}
	switch {
	case err != nil:
		return err
	case flags.worker != "" && len(flags.agents) > 0:
		return errBothAgents
	case flags.worker != "":
		flags.Arms = []eval.Arm{{Name: "worker", Agent: eval.Agent{Worker: flags.worker}, Pack: pack, Hooks: true}}
	}
	for _, h := range host.All() {
		if flags.worker == "" && (len(flags.agents) == 0 || slices.Contains(flags.agents, h.Name)) {
			flags.Arms = append(flags.Arms, eval.Arm{Name: h.Name, Agent: eval.Agent{Host: &h, Effort: flags.effort}, Pack: pack, Hooks: true})
		}
	}
	for _, pin := range flags.models {
		name, model, paired := strings.Cut(pin, "=")
		if !paired && len(flags.Arms) == 1 {
			name, model = flags.Arms[0].Name, pin
		}
		i := slices.IndexFunc(flags.Arms, func(arm eval.Arm) bool { return arm.Name == name })
		if i < 0 || model == "" {
			return fmt.Errorf("--model %s names no host of this run; write HOST=MODEL, as in claude=sonnet", pin)
		}
		flags.Arms[i].Model = model
	}
	return nil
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
