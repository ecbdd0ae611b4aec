// Package fix drives a worker through a bounded loop until the checks pass, and pass again.
// Package loop decides; this one acts, and records each outcome in an append-only journal.
package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/gate"
	"github.com/nofudge/nofudge/internal/judge/loop"
	"github.com/nofudge/nofudge/internal/judge/rails"
	"github.com/nofudge/nofudge/internal/judge/verdict"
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
	// Agent makes each attempt. It is nil when Settings.Worker does.
	Agent *Agent
	// Only names the failures to work on, by id or by path. The others are tolerated.
	Only []string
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
	gate.Judgement
	// Undone is the last violation that was undone.
	Undone *Undone `json:"undone,omitempty"`
	// Diagnosis is the last thing that a worker made of the failures.
	Diagnosis string         `json:"diagnosis,omitempty"`
	NotRun    []check.NotRun `json:"notRun"`
	Caveats   []string       `json:"caveats"`
	// Agent is the host that did the work, if one did.
	Agent string     `json:"agent,omitempty"`
	Usage host.Usage `json:"usage"`
	Next  string     `json:"next"`
	Log   string     `json:"log"`
	// Interrupted is true when a signal stopped the run.
	Interrupted bool `json:"-"`
}

// Change is a changed file, with the worker's reason if it gave one.
type Change struct {
	tree.Change
	Why string `json:"why,omitempty"`
	// Outside is true for a file that the failures do not lead to.
	Outside bool `json:"outside,omitempty"`
}

// Unexplained reports whether a change needs a reason, and has none.
func (c Change) Unexplained() bool { return c.Outside && c.Why == "" }

// driver is one run.
type driver struct {
	Options
	session  *check.Session
	verifier *gate.Verifier
	repo     git.Repo
	policy   *gate.Policy
	start    checkpoint
	// census is the results of the first run, which every later one is held to.
	census *verdict.Results
	// judged is the rails' view of all edits so far, and judgement the last word on them.
	judged    rails.Result
	judgement gate.Judgement
	journal   *store.Journal[entry]
	state     loop.State
	// dir is this run's folder under runsDir.
	dir string
	// began and spent are held to the budget.
	began time.Time
	spent host.Usage
	// unmetered is true when an agent did not give a figure that has a budget.
	unmetered bool
	// caveats name what the agent's host cannot do.
	caveats []string
	// childErr is a failure to journal a child, which is noticed only once the child has ended.
	childErr error
}

// Run works until the loop stops. An interrupted run returns a report, and no error.
func Run(ctx context.Context, options Options) (Report, error) {
	if proc.InWorker() {
		return Report{}, errors.New("this is already a worker of nofudge, and loops do not nest; make the change yourself, and test it with nofudge check")
	}
	repo, err := options.Workspace.Repo("fix keeps its snapshots in the git directory")
	if err != nil {
		return Report{}, err
	}
	unlock, err := store.Lock(repo.Dir)
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	verifier, err := gate.NewVerifier(repo, options.Selection, options.Progress)
	if err != nil {
		return Report{}, err
	}
	defer verifier.Close()
	session := verifier.Session
	policy, err := gate.NewPolicy(repo, options.Settings)
	if err != nil {
		return Report{}, err
	}
	position, err := repo.Position()
	if err != nil {
		return Report{}, err
	}
	saved, err := verifier.Files.Save(verifier.Base)
	if err != nil {
		return Report{}, err
	}
	journal, err := store.NewJournal[entry](store.JournalPath(repo.Dir, saved))
	if err != nil {
		return Report{}, err
	}
	defer journal.Close()
	session.Runs.Prune(runsDir, keptRuns)

	limits := loop.Limits{Attempts: options.Settings.MaxIterations, Passes: options.Settings.RequiredPasses, ExtraTries: options.Settings.Rails.ExtraTries}
	d := &driver{
		Options: options, session: session, journal: journal, state: loop.Start(limits), dir: path.Join(runsDir, saved),
		verifier: verifier, repo: repo, policy: policy, start: checkpoint{verifier.Base, position}, began: time.Now(),
	}
	session.Started, session.Quarantines = d.noteChild, options.Settings.Quarantines
	err = d.record(entry{Start: &started{
		Command: session.Mask.Text(options.Selection.Command()), Worker: session.Mask.Text(cmp.Or(options.Settings.Worker, options.Agent.name())),
		Limits: limits, Snapshot: saved, Head: position.Commit,
	}})
	for err == nil && d.state.Action != loop.Stop {
		err = d.step(ctx)
	}
	if err != nil && d.state.Attempts == 0 {
		return Report{}, err
	} else if err != nil {
		return Report{}, fmt.Errorf("%w\nthe run ended there, and your files are as the last attempt left them", err)
	}
	return d.finish()
}

// step carries out the state's action, and journals its outcome.
func (d *driver) step(ctx context.Context) error {
	var e entry
	var err error
	switch {
	case d.displaced():
		e.Displaced = true
	case d.state.Action == loop.Work && d.overBudget(host.Usage{}) != "":
		e.Spent = "the budget of " + d.overBudget(host.Usage{}) + " is spent"
	case d.state.Action == loop.Work && d.unmetered:
		e.Spent = "the agent did not say what it used, so the budget cannot be kept"
	case d.state.Action == loop.Work:
		e, err = d.work(ctx)
	default:
		e, err = d.verify(ctx)
	}
	if ctx.Err() != nil && !e.Violated {
		e, err = entry{Event: loop.Event{Interrupted: true}}, nil
	}
	if err = errors.Join(err, d.childErr); err != nil {
		return err
	}
	d.state = d.state.Next(e.Event)
	return d.record(e)
}

func (d *driver) verify(ctx context.Context) (entry, error) {
	ran, err := d.verifier.Do(ctx, d.state)
	if err != nil {
		return entry{}, err
	}
	if d.census == nil {
		results := d.verifier.Full.Results()
		if d.census = &results; len(d.Only) > 0 && ran.Verdict == result.Red {
			err = d.tolerateOthers()
			ran = d.verifier.Tolerating(ran)
		}
	}
	e := entry{Event: loop.Event{Ran: &ran}, Check: summarise(d.state.Action, d.verifier.Last, d.verifier.Open())}
	if err == nil && d.state.Attempts > 0 && d.state.Passes == 0 && d.verifier.Cleared() {
		err = d.inspect(ctx, &e)
	}
	return e, err
}

// tolerateOthers lets through the failures of the first run that Only does not name.
func (d *driver) tolerateOthers() error {
	named := map[string]bool{}
	for _, only := range d.Only {
		file, found := path.Join(d.Workspace.Dir, filepath.ToSlash(only)), false
		for _, f := range d.census.Failures {
			if f.ID == only || f.File != "" && (config.Match([]string{file}, f.File) || f.File == only) {
				named[f.ID], found = true, true
			}
		}
		if !found {
			return fmt.Errorf("--only %s names none of the %s; nofudge check --json lists their ids and files", only, text.Plural(len(d.census.Failures), "failure"))
		}
	}
	d.verifier.Tolerated = func(f verdict.Failed) bool { return !named[f.ID] && d.census.Inherits(f) }
	return nil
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
	now, err := d.verifier.Look()
	if err != nil {
		return Report{}, err
	}
	report := Report{
		Verdict: d.state.Verdict, Reason: d.state.Reason, Iterations: d.state.Attempts, Passes: d.state.Passes,
		Command: d.journal.Entries[0].Start.Command, NotRun: d.Selection.NotRun, Caveats: append(d.policy.Announcements, slices.Concat(d.caveats, d.verifier.Caveats(d.state))...),
		Agent: d.Agent.name(), Usage: d.spent,
		Changed: []Change{}, Failures: []result.Failure{}, Log: d.logPath(),
		Judgement: gate.Judgement{Findings: []result.Finding{}, Notes: append([]result.Finding{}, d.judgement.Notes...)},
	}
	reasons := map[string]Change{}
	var last *attempt
	for _, e := range d.journal.Entries {
		if e.Attempt != nil {
			last = e.Attempt
			for _, change := range last.Changed {
				change.Why = cmp.Or(change.Why, reasons[change.Path].Why)
				reasons[change.Path] = change
			}
		}
		if e.Undone != nil {
			report.Undone = e.Undone
		}
	}
	for _, change := range d.verifier.Changes(d.start.files, now) {
		report.Changed = append(report.Changed, Change{change, reasons[change.Path].Why, reasons[change.Path].Outside})
	}
	switch {
	case report.Verdict == result.Green && d.verifier.Full.Excused() == result.NoWorse:
		report.Verdict, report.Failures = result.NoWorse, d.verifier.Last.Failures
		report.Reason += ", apart from the tests in quarantine"
	case report.Verdict == result.Green && len(d.verifier.Last.Failures) > 0:
		report.Verdict, report.Failures = result.NoWorse, d.verifier.Last.Failures
		report.Reason += ", apart from " + text.Plural(len(report.Failures), "failure") + " that it was not to work on"
	case report.Verdict == result.RailHit:
		report.Findings = report.Undone.Findings
	case report.Verdict != result.Green && report.Verdict != result.Stopped:
		if report.Failures = d.verifier.Last.Failures; last != nil {
			report.Diagnosis = last.diagnosis()
		}
	}
	for i := range report.Failures {
		f := &report.Failures[i]
		f.Origin = map[bool]result.Origin{true: result.Inherited, false: result.New}[slices.ContainsFunc(d.census.Failures, func(old verdict.Failed) bool { return old.ID == f.ID })]
	}
	report.Next, report.Interrupted = nextStep(d.state, report, last), d.journal.Entries[len(d.journal.Entries)-1].Interrupted
	err = d.verifier.Record(d.repo, gate.Record{Verdict: report.Verdict, Base: git.Base{From: "the tree at the start of fix"}, Command: report.Command, Findings: report.Findings})
	return report, errors.Join(err, d.record(entry{End: &report}))
}

func nextStep(state loop.State, report Report, last *attempt) string {
	switch {
	case report.Verdict == result.Green && len(report.Changed) == 0:
		return "Nothing needed a change."
	case report.Verdict == result.RailHit:
		return "Run nofudge fix again, or fix it by hand. If the worker was right, nofudge restore brings its edits back."
	case report.Verdict == result.Green || report.Verdict == result.NoWorse:
		return "Review the change and commit it; nofudge committed nothing."
	case report.Verdict == result.CapReached && state.Attempts < state.Limits.Attempts:
		return "Run nofudge fix again to go on from here, with a new budget."
	case report.Verdict == result.CapReached:
		return "Run nofudge fix again to go on from here, with --max-iterations if it needs more attempts."
	case report.Verdict == result.SpecGap:
		return "Decide whether the test or the spec is right, correct the other, and run nofudge fix again."
	case report.Verdict == result.Stopped:
		return "The worker's edits are still there, and are not verified. Run nofudge check to see where they stand."
	case report.Verdict == result.Waiting && last != nil && last.Fault == host.Auth:
		return "Sign in to the agent, or correct its key, and run nofudge fix again."
	case report.Verdict == result.Waiting && last != nil && last.Fault == host.RateLimit:
		return "Run nofudge fix again once the limit has lifted."
	case report.Verdict == result.Waiting && last != nil && !last.started() && report.Agent != "":
		return "See what the agent said above, put that right, and run nofudge fix again."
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
