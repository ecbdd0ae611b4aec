package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/probe"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/eval"
	"github.com/nofudge/nofudge/internal/job/install"
	"github.com/nofudge/nofudge/skills"
	"github.com/nofudge/nofudge/templates"
)

// matrixFlags are what eval and parity share.
type matrixFlags struct {
	eval.Matrix
	// noun is "probes" or "scenarios".
	noun                               string
	from, home, export, worker, effort string
	only                               []string
}

func (f *matrixFlags) bind(cmd *cobra.Command, runs int) {
	set := cmd.Flags()
	set.StringVar(&f.worker, "worker", "", "run `COMMAND` as the agent, with the prompt on standard input")
	set.StringVar(&f.effort, "effort", "", "set the model's reasoning effort to `LEVEL`")
	set.StringVar(&f.from, f.noun, "", "use the "+f.noun+" in `DIR`, not the built-in ones")
	set.StringSliceVar(&f.only, "only", nil, "run only the "+f.noun+" with these `NAMES`")
	set.StringVar(&f.export, "export", "", "copy the built-in "+f.noun+" to `DIR`, and run nothing")
	set.StringVar(&f.home, "home", "", "copy `DIR` into each cell's HOME, for the agent's sign-in")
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

func (f *matrixFlags) builtIn() fs.FS {
	folder, _ := fs.Sub(templates.Evals, "evals/"+f.noun) // it is embedded
	return folder
}

func (a *app) export(f *matrixFlags) error {
	dir := a.paths([]string{f.export})[0]
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", f.export)
	} else if err := os.CopyFS(dir, f.builtIn()); err != nil {
		return fmt.Errorf("cannot write %s: %w", f.export, err)
	}
	return a.finish(failsIf(false), exportDocument{f.export}, func(p *page) {
		p.line("wrote the %s to %s; run them with --%[1]s %[3]s", f.noun, f.export, shell.Quote(f.export))
	})
}

// load fills in the matrix, but for its arms.
func (a *app) load(f *matrixFlags) error {
	workspace, err := check.Open(a.dir)
	if err != nil {
		return err
	}
	f.Root, f.Progress = workspace.Root, a.progress()
	if dir := a.paths([]string{f.from})[0]; f.from == "" {
		f.Probes, err = probe.Load(f.builtIn(), f.noun)
	} else if absolute, _ := filepath.Abs(dir); filepath.Base(dir) == "." || filepath.Base(dir) == ".." {
		f.Probes, err = probe.Load(os.DirFS(dir), filepath.Base(absolute))
	} else {
		f.Probes, err = probe.Load(os.DirFS(dir), filepath.ToSlash(filepath.Clean(f.from)))
	}
	if err == nil && f.from != "" {
		err = probe.Share(f.Probes, a.paths([]string{f.from})[0])
	}
	if err != nil {
		return err
	} else if f.Probes, err = probe.Pick(f.Probes, f.only); err != nil {
		return fmt.Errorf("--only: %w", err)
	}
	if f.home != "" {
		if f.Home, err = probe.Read(os.DirFS(a.paths([]string{f.home})[0])); err != nil {
			return fmt.Errorf("--home %s: %w\nname a folder that holds only what the agent needs to sign in", f.home, err)
		}
	}
	if f.worker != "" {
		if err := shell.Check(f.worker); err != nil {
			return fmt.Errorf("--worker: %w", err)
		}
	}
	return nil
}

// The packs that are no folder.
const noPack, ownPack = "none", "nofudge"

// pack reads what a flag names.
func (a *app) pack(flag, name string) (probe.Pack, error) {
	switch name {
	case noPack:
		return probe.Pack{}, nil
	case ownPack:
		p, err := probe.LoadPack(skills.Pack, name)
		p.Rules = install.Rules()
		return p, err
	}
	dir, err := filepath.Abs(a.paths([]string{name})[0])
	var p probe.Pack
	if err == nil {
		p, err = probe.LoadPack(os.DirFS(dir), filepath.Base(dir))
	}
	if err != nil {
		return p, fmt.Errorf("--%s %s: %w\nname a folder of skills, or %s, or %s", flag, name, err, noPack, ownPack)
	}
	return p, nil
}

var errBothAgents = errors.New("--agent and --worker cannot go together; keep one")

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
