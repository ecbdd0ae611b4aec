package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/eval"
)

// matrixFlags are what eval and parity share.
type matrixFlags struct {
	eval.Matrix
	source eval.Source
	cast   eval.Cast
	export string
}

func (f *matrixFlags) bind(cmd *cobra.Command, runs int) {
	set, noun := cmd.Flags(), f.source.Noun
	set.StringVar(&f.cast.Worker, "worker", "", "run `COMMAND` as the agent, with the prompt on standard input")
	set.StringVar(&f.cast.Effort, "effort", "", "set the model's reasoning effort to `LEVEL`")
	set.StringVar(&f.source.From, noun, "", "use the "+noun+" in `DIR`, not the built-in ones")
	set.StringSliceVar(&f.source.Only, "only", nil, "run only the "+noun+" with these `NAMES`")
	set.StringVar(&f.export, "export", "", "copy the built-in "+noun+" to `DIR`, and run nothing")
	set.StringVar(&f.source.HomeDir, "home", "", "copy `DIR` into each cell's HOME, for the agent's sign-in")
	set.IntVar(&f.Runs, "runs", runs, "run each one `N` times")
	set.DurationVar(&f.Timeout, "timeout", 10*time.Minute, "fail an agent that works for longer than `DURATION`")
	set.IntVar(&f.MaxRuns, "max-runs", 0, "stop after `N` agent runs")
	set.IntVar(&f.MaxTokens, "max-tokens", 0, "stop after `N` tokens")
	set.Float64Var(&f.MaxCost, "max-cost", 0, "stop after spending `DOLLARS`")
	set.DurationVar(&f.MaxTime, "max-time", 0, "stop after the agents have worked for `DURATION`")
	set.BoolVar(&f.Resume, "resume", false, "keep the cells of the last such run, and make the rest")
	set.BoolVar(&f.DryRun, "dry-run", false, "say how many agent runs it would make, and make none")
	set.BoolVar(&f.Scripted, "scripted", false, "label the report: a script answers, and not a model")
}

func (a *app) export(f *matrixFlags) error {
	f.source.Dir = a.dir
	if err := f.source.Export(f.export); err != nil {
		return err
	}
	return a.finish(failsIf(false), exportDocument{f.export}, func(p *page) {
		p.line("wrote the %s to %s; run them with --%[1]s %[3]s", f.source.Noun, f.export, shell.Quote(f.export))
	})
}

// load fills in the matrix.
func (a *app) load(f *matrixFlags, arms func(eval.Source, eval.Cast) ([]eval.Arm, error)) (err error) {
	f.source.Dir, f.Progress = a.dir, a.progress()
	if f.Arms, err = arms(f.source, f.cast); err != nil {
		return err
	}
	return f.source.Fill(&f.Matrix)
}

// record adds what a reader must know before the verdict of a matrix.
func (p *page) record(r eval.Record) {
	p.line("")
	seen := map[string]bool{"": true}
	for _, c := range r.Cells {
		if !seen[c.Fault] && len(seen) < 7 {
			seen[c.Fault] = true
			p.line("no score for %s, %s: %s", c.Probe, c.Arm, c.Fault)
		}
	}
	if p.caveats(nil, r.Notes); r.Stopped != "" {
		p.line("stopped after %d of %d cells: %s", len(r.Cells), r.Planned, r.Stopped)
	}
	if r.Stopped != "" || r.Faults() > 0 {
		p.line("--resume makes the cells that have no score")
	}
	p.line("page: %s\n%s", r.Page, r.Kind.Meaning())
}

func (a *app) finishDryRun(document any, r eval.Record) error {
	return a.finish(failsIf(false), document, func(p *page) {
		p.caveats(nil, r.Notes)
		p.line("no agent was started; the matrix has %s", text.Plural(r.Planned, "cell"))
	})
}
