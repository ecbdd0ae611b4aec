package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/eval"
)

// matrixFlags are the flags that eval and parity share. Both commands run a matrix: every probe (a
// task for an agent) under every arm (a setup of that agent), several times. One such run is a cell.
type matrixFlags struct {
	matrix    eval.Matrix
	source    eval.Source
	agents    eval.AgentChoice
	exportDir string
}

func (f *matrixFlags) bind(cmd *cobra.Command, defaultRuns int) {
	set := cmd.Flags()
	set.StringVar(&f.agents.Worker, "worker", "", "run `COMMAND` as the agent, with the prompt on standard input")
	set.StringVar(&f.agents.WorkerHost, "worker-host", "", "give the worker only the files that `HOST` reads")
	set.StringVar(&f.agents.Effort, "effort", "", "set the model's reasoning effort to `LEVEL`")

	noun := f.source.Noun // This is "probes" for eval, and "scenarios" for parity.
	set.StringVar(&f.source.From, noun, "", "use the "+noun+" in `DIR`, not the built-in ones")
	set.StringSliceVar(&f.source.Only, "only", nil, "run only the "+noun+" with these `NAMES`")
	set.StringVar(&f.exportDir, "export", "", "copy the built-in "+noun+" to `DIR`, and run nothing")
	set.StringVar(&f.source.HomeDir, "home", "", "copy `DIR` into the agent's HOME, for its sign-in")

	matrix := &f.matrix
	set.IntVar(&matrix.Runs, "runs", defaultRuns, "run each one `N` times")
	set.DurationVar(&matrix.Timeout, "timeout", 10*time.Minute, "fail an agent that works for longer than `DURATION`")
	set.IntVar(&matrix.MaxRuns, "max-runs", 0, "stop after `N` agent runs")
	set.IntVar(&matrix.MaxTokens, "max-tokens", 0, "stop after `N` tokens")
	set.Float64Var(&matrix.MaxCost, "max-cost", 0, "stop after spending `DOLLARS`")
	set.DurationVar(&matrix.MaxTime, "max-time", 0, "stop after the agents have worked for `DURATION`")
	set.BoolVar(&matrix.Resume, "resume", false, "keep the results of the last such call, and do the rest")
	set.BoolVar(&matrix.DryRun, "dry-run", false, "say how many agent runs it would make, and make none")
	set.BoolVar(&matrix.Scripted, "scripted", false, "label the report: a script answers, and not a model")
}

// exportProbes copies the built-in probes or scenarios to the folder that --export names.
func (a *app) exportProbes(flags *matrixFlags) error {
	flags.source.Dir = a.dir
	if err := flags.source.Export(flags.exportDir); err != nil {
		return err
	}
	return a.finish(result.Green, exportDocument{Exported: flags.exportDir}, func(p *page) {
		noun := flags.source.Noun
		p.line("wrote the %s to %s; run them with --%s %s", noun, flags.exportDir, noun, shell.Quote(flags.exportDir))
	})
}

// loadMatrix completes flags.matrix with the probes, and with the arms that makeArms returns.
func (a *app) loadMatrix(flags *matrixFlags, makeArms func(eval.Source, eval.AgentChoice) ([]eval.Arm, error)) error {
	flags.source.Dir = a.dir
	arms, err := makeArms(flags.source, flags.agents)
	if err != nil {
		return err
	}
	flags.matrix.Arms = arms
	flags.matrix.Progress = a.progress()
	return flags.source.Fill(&flags.matrix)
}

// printMatrixCaveats says what is missing from the results of a matrix, and where the details are.
func printMatrixCaveats(p *page, record eval.Record) {
	p.blankLine()
	printCellFaults(p, record)
	p.notes(record.Notes)
	if record.Stopped != "" {
		p.line("stopped after %d of %d cells: %s", len(record.Cells), record.Planned, record.Stopped)
	}
	if record.Stopped != "" || record.Faults() > 0 {
		p.line("--resume does the agent runs that have no score")
	}
	p.line("page: %s\n%s", record.Page, record.Kind.Meaning())
}

// printCellFaults gives the first few distinct reasons for which a cell has no score.
func printCellFaults(p *page, record eval.Record) {
	const maxFaults = 6
	printed := map[string]bool{}
	for _, cell := range record.Cells {
		if cell.Fault != "" && !printed[cell.Fault] && len(printed) < maxFaults {
			printed[cell.Fault] = true
			p.line("no score for %s, %s: %s", cell.Probe, cell.Arm, cell.Fault)
		}
	}
}

func (a *app) finishMatrixDryRun(document any, record eval.Record) error {
	return a.finish(result.Green, document, func(p *page) {
		p.notes(record.Notes)
		p.line("no agent was started; the matrix has %s", text.Plural(record.Planned, "cell"))
	})
}
