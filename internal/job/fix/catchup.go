package fix

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/job/fix/journal"
	"github.com/nofudge/nofudge/internal/job/fix/undo"
	"github.com/nofudge/nofudge/internal/job/fix/worker"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// catchUp records the entry that resumes a run, and deals with whatever happened while no driver was
// watching. lastAlive is when the last driver, or its worker, was last at work.
func (d *driver) catchUp(lastAlive time.Time, entry journal.Entry) error {
	pendingAttempt := d.pendingAttempt()
	pendingUndo := d.journal.Entries().PendingUndo()
	now, err := d.Snapshot()
	if err != nil {
		return err
	}
	changes := d.Changes(d.checkpoints.LastSaved().Files, now)

	// Between two steps, all edits are the caller's attempt. Otherwise some may be a person's.
	editsAreCallers := d.Plan.Step && !entry.IsRetry()
	if !editsAreCallers {
		if err := d.sortOutUserEdits(&entry, changes, lastAlive); err != nil {
			return err
		}
	}
	if err := errors.Join(d.StateDir().Save(planFile, d.Plan), d.apply(entry)); err != nil {
		return err
	}
	switch {
	case pendingUndo != nil:
		return d.checkpoints.CarryOut(*pendingUndo)
	case pendingAttempt != nil:
		before, err := d.checkpoints.KeepCutOff()
		if err != nil {
			return err
		}
		d.checks.SetBrief(before.Brief)
		pendingAttempt.Optional = pendingAttempt.Optional || !editsAreCallers
		return d.judgeUnwatchedAttempt(pendingAttempt)
	case editsAreCallers && len(changes) > 0 && d.journal.State().Action != loop.Stop:
		return d.judgeUnaskedEdits()
	}
	return nil
}

// pendingAttempt returns a copy of the attempt that began and was never judged, or nil.
func (d *driver) pendingAttempt() *journal.Attempt {
	if began := d.journal.Entries().PendingAttempt(); began != nil {
		return new(*began)
	}
	return nil
}

// sortOutUserEdits works out which changes are a person's, and notes them in the entry that resumes the run.
func (d *driver) sortOutUserEdits(entry *journal.Entry, changes []tree.Change, lastAlive time.Time) error {
	entries := d.journal.Entries()
	if entries.PendingAttempt() != nil { // the changes until lastAlive are the worker's
		entry.UserEdited = d.checkpoints.EditedAfter(lastAlive, changes)
		d.checkpoints.AddUserEdits(entry.UserEdited)
		if !entry.IsRetry() {
			return nil
		}
		return d.acceptUserEdits(entry, slices.DeleteFunc(slices.Clone(changes), func(c tree.Change) bool {
			return !slices.Contains(entry.UserEdited, c.Path)
		}))
	}
	if entries.PendingUndo() != nil { // the changes may be those of the half-done undo
		return nil
	}
	if changed := d.Plan.Bundle.Changed(d.Repo.Root); len(changed) > 0 {
		return fmt.Errorf("%w: %s has changed, and a run keeps the bundle that it started with\n"+
			"nofudge fix %s starts a new run", errRefused, changed[0], shell.Quote(d.Plan.Bundle.Dir))
	}
	return d.acceptUserEdits(entry, changes)
}

// acceptUserEdits makes a person's edits and commits part of the base, so that they are not judged.
func (d *driver) acceptUserEdits(entry *journal.Entry, changes []tree.Change) error {
	now, err := d.checkpoints.SaveTree()
	if err != nil {
		return err
	}
	entry.Seen = now.Seen()
	if len(changes) == 0 && entry.Seen.Position == d.journal.Entries().LastSeen().Position {
		return nil
	}
	entry.Accepted = true
	if d.journal.State().Attempts > 0 && slices.ContainsFunc(changes, mayChangeWhichTestsRun) {
		d.AddCaveats("tests or settings were edited while the run was halted, " +
			"so the list of tests to keep was made again")
		if err := d.checks.ForgetCensus(); err != nil {
			return err
		}
	}
	return d.checkpoints.AcceptUserEdits(changes, now.Files)
}

// mayChangeWhichTestsRun is true for a change to an existing test, or to an existing file that is not code.
func mayChangeWhichTestsRun(c tree.Change) bool {
	return c.How != "added" && (lang.IsTestCode(c.Path) || lang.Of(c.Path) == "")
}

// judgeUnaskedEdits counts as an attempt what the caller of a step has edited without being given one.
func (d *driver) judgeUnaskedEdits() error {
	before := d.checkpoints.LastSaved()
	if _, err := d.checkpoints.Store(undo.BeforeAttempt, before.Files, d.checks.Brief()); err != nil {
		return err
	}
	attempt := journal.NewAttempt(d.journal.State().Attempts+1, journal.Developer)
	attempt.Before = before.Snapshot
	attempt.Optional = true
	return d.judgeUnwatchedAttempt(attempt)
}

// judgeUnwatchedAttempt ends an attempt that this process did not start.
func (d *driver) judgeUnwatchedAttempt(attempt *journal.Attempt) error {
	reply := worker.Reply{Hypothesis: "none, since the attempt was cut off"}
	if d.Plan.Step {
		reply = worker.ParseNote(d.worker.StepNote)
	}
	entry, err := d.endAttempt(attempt, reply)
	if err != nil {
		return err
	}
	return d.apply(entry)
}
