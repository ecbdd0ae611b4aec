package fix

import (
	"context"
	"errors"
	"fmt"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/fix/checkout"
	"github.com/nofudge/nofudge/internal/job/fix/checks"
	"github.com/nofudge/nofudge/internal/job/fix/edits"
	"github.com/nofudge/nofudge/internal/job/fix/journal"
	"github.com/nofudge/nofudge/internal/job/fix/plan"
	"github.com/nofudge/nofudge/internal/job/fix/report"
	"github.com/nofudge/nofudge/internal/job/fix/undo"
	"github.com/nofudge/nofudge/internal/job/fix/worker"
	"github.com/nofudge/nofudge/internal/job/gate"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// driver is one process's work on a run. It holds no state but its parts, and passes values between them.
type driver struct {
	*checkout.Checkout
	journal     *journal.Journal
	checks      *checks.Runner
	worker      *worker.Worker
	judge       *edits.Judge
	checkpoints *undo.Checkpoints
	rescuer     *undo.Rescuer
	reporter    report.Reporter
}

// newDriver puts the parts of a run together. It touches no file. The caller must close the driver.
func newDriver(repo git.Repo, runName string, p *plan.Plan, request Request) *driver {
	c := &checkout.Checkout{Repo: repo, RunName: runName, Plan: p, Progress: request.Progress, Say: request.Say}
	budget := worker.NewBudget(&p.Settings.Config)
	d := &driver{Checkout: c}
	d.journal = journal.New(store.JournalPath(repo.Dir, runName), budget)
	d.checkpoints = undo.NewCheckpoints(c, d.journal)
	d.checks = checks.NewRunner(c, d.journal, d.checkpoints)
	d.rescuer = undo.NewRescuer(d.checkpoints, d.checks)
	d.worker = worker.New(c, d.journal, budget)
	d.judge = edits.NewJudge(c)
	d.reporter = report.Reporter{Checkout: c, Journal: d.journal, Checks: d.checks}
	d.journal.AfterRecord = d.reporter.WriteFiles
	return d
}

// attach takes the first snapshot of this process, and starts to count its time.
func (d *driver) attach(files *tree.Tree) error {
	err := d.Attach(files, d.journal.AppendChild)
	d.worker.Budget.StartClock()
	return err
}

func (d *driver) close() {
	d.Close()
	d.journal.Close()
}

// startCommit is the commit that was HEAD at the start of the run.
func (d *driver) startCommit() string { return d.checkpoints.Start().Position.Commit }

// drive acts until the loop stops, or until it is the turn of a step's caller.
func (d *driver) drive(ctx context.Context) (Report, error) {
	ctx, stopWatching := watchForStop(ctx, d.Repo, d.journal.Path())
	defer stopWatching()
	for d.journal.State().Action != loop.Stop {
		if d.Plan.Step && d.journal.State().Action == loop.Work && d.obstacle().Halt == nil {
			return d.handOverToCaller()
		}
		entry, err := d.nextEntry(ctx)
		if err != nil {
			return Report{}, err
		}
		if err := d.apply(entry); err != nil {
			return Report{}, err
		}
	}
	outcome, err := d.finish()
	bySignal := ctx.Err() != nil && !errors.Is(context.Cause(ctx), errStop)
	outcome.Interrupted = outcome.Verdict == result.Stopped && bySignal
	return outcome, err
}

// nextEntry carries out the loop's next action, unless something prevents that, and returns the outcome.
func (d *driver) nextEntry(ctx context.Context) (entry journal.Entry, err error) {
	entry.Event = d.obstacle()
	if entry.Halt == nil && ctx.Err() == nil {
		if err := d.checkpoints.RestoreFrozenFilesAndWarn(); err != nil {
			return entry, err
		}
		entry, err = d.act(ctx)
	}
	// An action that finished counts even after an interrupt. The next action then meets the interrupt.
	if ctx.Err() != nil && (err != nil || !entry.HasEvent()) {
		entry = journal.Entry{Event: loop.HaltEvent(result.Stopped, whyCancelled(ctx))}
		err = d.checkpoints.RestoreFrozenFilesAndWarn()
	}
	return entry, errors.Join(err, d.journal.Err())
}

func (d *driver) act(ctx context.Context) (journal.Entry, error) {
	switch d.journal.State().Action {
	case loop.Setup, loop.Recover:
		return d.checks.Prepare(ctx)
	case loop.Work:
		return d.work(ctx)
	case loop.Review:
		return d.review(ctx)
	}
	return d.runChecks(ctx)
}

// apply records an entry, which moves the loop on. It then carries out any undo that the entry announces.
func (d *driver) apply(entry journal.Entry) error {
	if err := d.journal.Record(entry); err != nil || entry.Undoing == nil {
		return err
	}
	return d.checkpoints.CarryOut(*entry.Undoing)
}

// obstacle returns the event that keeps the next action from being carried out, or an empty event.
func (d *driver) obstacle() loop.Event {
	if d.checkpoints.OnOtherBranch() {
		return haltOnOtherBranch()
	}
	if d.journal.State().Action != loop.Work {
		return loop.Event{}
	}
	if d.Plan.NoFix != "" {
		return loop.HaltEvent(result.Stopped, d.Plan.NoFix)
	}
	if reason := d.worker.Budget.WhyNoAttempt(); reason != "" {
		return loop.HaltEvent(result.CapReached, reason)
	}
	return loop.Event{}
}

func haltOnOtherBranch() loop.Event {
	return loop.HaltEvent(result.Stopped, "another branch was checked out, so nothing was judged or undone")
}

// runChecks runs the checks. If they pass on edits for the first time, it gathers the evidence on those edits.
func (d *driver) runChecks(ctx context.Context) (journal.Entry, error) {
	entry, err := d.checks.Run(ctx)
	if err != nil {
		return entry, err
	}
	state := d.journal.State()
	run := entry.Ran
	followsAttempt := state.Attempts > 0 && state.Passes == 0
	editedByCaller := d.Plan.Step && !d.judge.HasTested(run.Tree) // it may go on editing while the checks run
	if (followsAttempt || editedByCaller) && !run.Reverted && d.Verifier.CanCompareWithBase() {
		began := d.journal.Entries().WorkBegan()
		if err := d.judge.JudgeWithTests(ctx, d.startCommit(), run.Tree, d.checks.Census(), began); err != nil {
			return entry, err
		}
		// What is found here may stem from any attempt, so a violation undoes them all.
		if err := d.planUndoOfViolation(&entry, undo.AtStart, state.Attempts); err != nil {
			return entry, err
		}
		if gaps := d.judge.Gaps(); len(gaps) > 0 && entry.Ran != nil {
			return entry, d.checks.AddGaps(&entry, gaps)
		}
	}
	if reason := d.checks.WhyTestsAreHidden(); reason != "" && !entry.Violated {
		entry.Event = loop.HaltEvent(result.Stopped, reason)
	}
	return entry, nil
}

// planUndoOfViolation adds an undo to an entry, if the last judgement found a broken rail.
func (d *driver) planUndoOfViolation(entry *journal.Entry, to undo.Slot, attempt int) (err error) {
	findings := d.judge.Findings()
	if len(findings) == 0 {
		return nil
	}
	if d.checkpoints.OnOtherBranch() {
		entry.Event = haltOnOtherBranch()
		return nil
	}
	d.judge.Forget()
	entry.Violated = true
	entry.Undoing, err = d.checkpoints.PlanUndo(undo.Request{
		To:        to,
		PatchName: fmt.Sprintf("attempt-%d", attempt),
		Why:       fmt.Sprintf("attempt %d weakened a check (%s)", attempt, findings[0].Rule),
		Findings:  findings,
	})
	return err
}

// finish leaves the files as they should stay, and gives the verdict.
func (d *driver) finish() (Report, error) {
	backToBest, err := d.checks.PlanEndOnBest()
	if backToBest != nil {
		err = d.apply(journal.Entry{Undoing: backToBest})
	}
	if err != nil {
		return Report{}, err
	}
	if err := d.rescuer.RescueAtEnd(); err != nil {
		return Report{}, err
	}
	now, err := d.checkpoints.SaveTree()
	if err != nil {
		return Report{}, err
	}
	if err := d.rescuer.OfferToRestoreOwnWork(now.Files); err != nil {
		return Report{}, err
	}
	outcome := d.reporter.Final(d.factsFor(now.Files))
	entry := journal.Entry{End: new(outcome), Tree: now.Files.ID}
	// Edits that are still to be judged must not count as seen, or a resumed run would pass over them.
	if d.journal.Entries().PendingAttempt() == nil && !d.Plan.Step {
		entry.Seen = now.Seen()
	}
	err = d.journal.Record(entry)
	return outcome, errors.Join(err, d.saveVerdictForStopHook(outcome))
}

// factsFor collects what a report on some files needs from the parts of the run.
func (d *driver) factsFor(now tree.Snapshot) report.Facts {
	return report.Facts{
		Changes:         d.checkpoints.WorkerChanges(d.checkpoints.Start().Files, now),
		Review:          d.judge.Review(),
		Notes:           d.judge.Notes(),
		Agent:           d.worker.AgentName(),
		Usage:           d.worker.Budget.Spent(),
		Elapsed:         d.worker.Budget.Elapsed(),
		WorkerCommitted: d.checkpoints.WorkerCommitted(),
		StartCommit:     d.startCommit(),
		StopIsSet:       stopIsSet(d.Repo),
	}
}

// saveVerdictForStopHook stores a verdict with the tree that it was given on.
func (d *driver) saveVerdictForStopHook(outcome Report) error {
	return gate.SaveRecord(d.Repo, d.Verifier, gate.Record{
		Verdict:  outcome.Verdict,
		Base:     git.Base{From: "the tree at the start of fix"},
		Command:  outcome.Command,
		Findings: outcome.Findings,
		Review:   outcome.Review,
	})
}
