// Package fix drives a worker through a bounded loop until the checks pass, and pass again.
// Package loop decides; this one acts, and records each outcome in an append-only journal.
package fix

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// runsDir holds a folder for each run, with its log and its prompts.
const (
	runsDir  = store.RunsDir + "/fix"
	keptRuns = 10
)

// Options configure a run. They are read once, so that a worker cannot change them.
type Options struct {
	Workspace check.Workspace
	Settings  config.Config
	Selection check.Selection
	Progress  check.Progress
}

// Report is how a run ended.
type Report struct {
	Verdict result.Verdict `json:"verdict"`
	Reason  string         `json:"reason"`
	// Iterations counts the fix attempts, and Passes the passes in a row at the end.
	Iterations int    `json:"iterations"`
	Passes     int    `json:"passes"`
	Command    string `json:"command"`
	// Changed lists the files that differ from the start of the run.
	Changed  []Change         `json:"changed"`
	Failures []result.Failure `json:"failures"`
	// Diagnosis is the last thing that a worker made of the failures.
	Diagnosis string         `json:"diagnosis,omitempty"`
	NotRun    []check.NotRun `json:"notRun"`
	Notes     []string       `json:"notes"`
	Next      string         `json:"next"`
	Log       string         `json:"log"`
}

// Change is a changed file, with the worker's reason if it gave one.
type Change struct {
	tree.Change
	Why string `json:"why,omitempty"`
}

// driver is one run.
type driver struct {
	Options
	session  *check.Session
	verifier *verifier
	journal  *store.Journal[entry]
	state    loop.State
	// dir is this run's folder under runsDir.
	dir string
	// childErr is a failure to journal a child, which is noticed only once the child has ended.
	childErr error
}

// Run works until the loop stops. An interrupted run returns a report, and no error.
func Run(ctx context.Context, options Options) (Report, error) {
	repo, err := options.Workspace.Repo("fix keeps its snapshots in the git directory")
	if err != nil {
		return Report{}, err
	}
	unlock, err := store.Lock(repo.Dir)
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	session, err := check.NewSession(repo.Root)
	if err != nil {
		return Report{}, err
	}
	defer session.Close()
	session.DefeatCaches()
	files, err := tree.Open(repo)
	if err != nil {
		return Report{}, err
	}
	files.Prune()
	start, err := files.Snapshot()
	if err != nil {
		return Report{}, err
	}
	saved, err := files.Save(start)
	if err != nil {
		return Report{}, err
	}
	journal, err := store.NewJournal[entry](store.JournalPath(repo.Dir, saved))
	if err != nil {
		return Report{}, err
	}
	defer journal.Close()
	session.Runs.Prune(runsDir, keptRuns)

	limits := loop.Limits{Attempts: options.Settings.MaxIterations, Passes: options.Settings.RequiredPasses}
	d := &driver{
		Options: options, session: session, journal: journal, state: loop.Start(limits), dir: path.Join(runsDir, saved),
		verifier: newVerifier(session, options.Selection, files, start, options.Progress),
	}
	session.Started = d.noteChild
	err = d.record(entry{Start: &started{
		Command: session.Mask.Text(options.Selection.Command()), Worker: session.Mask.Text(options.Settings.Worker),
		Limits: limits, Snapshot: saved, Head: repo.Commit("HEAD"),
	}})
	for err == nil && d.state.Action != loop.Stop {
		err = d.step(ctx)
	}
	if err != nil {
		return Report{}, fmt.Errorf("%w\nthe run ended there, and your files are as the last attempt left them", err)
	}
	return d.finish()
}

// step carries out the state's action, and journals its outcome.
func (d *driver) step(ctx context.Context) error {
	var e entry
	var err error
	if d.state.Action == loop.Work {
		e, err = d.work(ctx)
	} else {
		e, err = d.verify(ctx)
	}
	if ctx.Err() != nil {
		e, err = entry{Event: loop.Event{Interrupted: true}}, nil
	}
	if err = errors.Join(err, d.childErr); err != nil {
		return err
	}
	d.state = d.state.Next(e.Event)
	return d.record(e)
}

func (d *driver) verify(ctx context.Context) (entry, error) {
	ran, outcome, err := d.verifier.do(ctx, d.state)
	if err != nil {
		return entry{}, err
	}
	return entry{Event: loop.Event{Ran: &ran}, Check: summarise(d.state.Action, outcome)}, nil
}

func (d *driver) noteChild(child proc.Child) {
	d.childErr = errors.Join(d.childErr, d.journal.Append(entry{At: time.Now().UTC(), Child: &child}))
}

// record appends to the journal, and rewrites the log, which is a view of it.
func (d *driver) record(e entry) error {
	e.At = time.Now().UTC()
	if err := d.journal.Append(e); err != nil {
		return err
	}
	return d.session.Runs.Write(d.logPath(), strings.NewReader(renderLog(d.journal.Entries)))
}

func (d *driver) logPath() string { return d.dir + "/debug-loop.log.md" }

func (d *driver) finish() (Report, error) {
	now, err := d.verifier.look()
	if err != nil {
		return Report{}, err
	}
	report := Report{
		Verdict: d.state.Verdict, Reason: d.state.Reason, Iterations: d.state.Attempts, Passes: d.state.Passes,
		Command: d.journal.Entries[0].Start.Command, NotRun: d.Selection.NotRun, Notes: d.verifier.notes(d.state),
		Changed: []Change{}, Failures: []result.Failure{}, Log: d.logPath(),
	}
	reasons := map[string]string{}
	var last *attempt
	for _, e := range d.journal.Entries {
		if e.Attempt != nil {
			last = e.Attempt
			for _, change := range last.Changed {
				reasons[change.Path] = change.Why
			}
		}
	}
	for _, change := range d.verifier.changes(d.verifier.start, now) {
		report.Changed = append(report.Changed, Change{change, reasons[change.Path]})
	}
	if report.Verdict != result.Green && report.Verdict != result.Stopped {
		if report.Failures = d.verifier.last.Failures; last != nil {
			report.Diagnosis = last.diagnosis()
		}
	}
	report.Next = nextStep(d.state, report, last)
	return report, d.record(entry{End: &report})
}

func nextStep(state loop.State, report Report, last *attempt) string {
	switch {
	case report.Verdict == result.Green && len(report.Changed) == 0:
		return "Nothing needed a change."
	case report.Verdict == result.Green:
		return "Review the change and commit it; nofudge committed nothing."
	case report.Verdict == result.CapReached:
		return "Run nofudge fix again to go on from here, with --max-iterations if it needs more attempts."
	case report.Verdict == result.SpecGap:
		return "Decide whether the test or the spec is right, correct the other, and run nofudge fix again."
	case report.Verdict == result.Stopped:
		return "The worker's edits are still there, and are not verified. Run nofudge check to see where they stand."
	case report.Verdict == result.Waiting && last != nil && !last.started():
		return "Install the worker or correct --worker, and run nofudge fix again."
	case report.Verdict == result.Waiting:
		return "Repair the environment as the dossier describes, and run nofudge fix again."
	case len(report.Failures) == 0:
		return "Have git ignore the files that the checks write, or stop editing while they run, and run nofudge fix again."
	case state.Suspect:
		return "The same files both passed and failed, so look for the flake's cause: timing, shared state or order."
	}
	return "Read the dossiers and the attempts in the log, then fix it by hand or try another worker."
}
