package fix

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/gate"
	"github.com/nofudge/nofudge/internal/judge/rails"
)

// checkpoint is a state to go back to.
type checkpoint struct {
	files tree.Snapshot
	git.Position
}

// Undone is a violation, with where its edits are kept.
type Undone struct {
	Findings []result.Finding `json:"findings"`
	Patch    string           `json:"patch"`
	// Name is what nofudge restore knows it by.
	Name string `json:"name"`
	// Commit is the worker's last commit, if it made any.
	Commit string `json:"commit,omitempty"`
}

func (d *driver) checkpoint() (checkpoint, error) {
	files, err := d.verifier.Look()
	if err != nil {
		return checkpoint{}, err
	}
	if files.Ignored, err = d.verifier.Files.Ignored(files); err != nil {
		return checkpoint{}, err
	}
	if d.start.files.Ignored == nil { // no worker has run yet
		d.start.files.Ignored = files.Ignored
	}
	position, err := d.repo.Hold()
	return checkpoint{files, position}, err
}

// displaced reports whether another branch is checked out. The files are then not this run's to judge.
func (d *driver) displaced() bool { return d.repo.Branch() != d.start.Branch }

// judgeAttempt holds all edits since the start to the rails. The earlier ones were clean, so a
// violation undoes only this attempt.
func (d *driver) judgeAttempt(e *entry, before checkpoint) error {
	d.judged, d.judgement = d.verifier.JudgeEdits(d.policy), gate.Judgement{}
	findings := d.judged.Findings
	for _, change := range e.Attempt.Changed {
		if change.Unexplained() && d.policy.Rails.RequireReasons {
			f := result.Finding{Rule: rails.Unexplained, File: change.Path, Line: 1, Message: "no failure leads to this file, and the worker gave no reason for changing it", Instead: rails.Advice(rails.Unexplained)}
			f.Identify()
			findings = append(findings, f)
		}
	}
	if d.policy.Admit(&d.judgement, d.session.Mask, findings, d.judged.Notes); len(d.judgement.Findings) == 0 {
		return nil
	}
	return d.undo(e, before, e.Attempt.Number)
}

// inspect takes the census and replays the old tests. What they find may stem from any attempt, so
// a violation undoes them all.
func (d *driver) inspect(ctx context.Context, e *entry) error {
	d.judged, d.judgement = d.verifier.JudgeEdits(d.policy), gate.Judgement{}
	inquiry, err := d.verifier.Inspect(ctx, d.judged, d.census, true)
	if err != nil {
		return err
	}
	d.policy.Admit(&d.judgement, d.session.Mask, nil, d.judged.Notes)
	if d.policy.Admit(&d.judgement, d.session.Mask, append(d.judged.Findings, inquiry.Findings...), inquiry.Notes); len(d.judgement.Findings) == 0 {
		return nil
	}
	if e.Displaced = d.displaced(); e.Displaced {
		return nil
	}
	return d.undo(e, d.start, d.state.Attempts)
}

// undo goes back to a checkpoint, and keeps what it removes as a patch and for nofudge restore.
func (d *driver) undo(e *entry, to checkpoint, attempt int) error {
	present, err := d.verifier.Look()
	if err == nil && d.verifier.Files.Reclaim(to.files.Ignored, d.verifier.Changes(to.files, present)) {
		present, err = d.verifier.Look()
	}
	if err != nil {
		return err
	}
	edited := map[string]bool{}
	for _, change := range d.verifier.Changes(to.files, present) {
		edited[change.Path] = true
	}
	target := present.Mix(to.files, func(name string) bool { return edited[name] })
	undone := &Undone{Findings: d.judgement.Findings, Patch: fmt.Sprintf("%s/attempt-%d.patch", d.dir, attempt)}
	patch, err := d.verifier.Files.Patch(target, present)
	if err == nil {
		err = d.session.Runs.Write(undone.Patch, bytes.NewReader(patch))
	}
	if err != nil {
		return fmt.Errorf("the worker broke a rail, but its edits could not be saved, so nothing was undone: %w", err)
	}
	record, err := d.verifier.Files.Undo(present, target, fmt.Sprintf("attempt %d broke the rail %s", attempt, undone.Findings[0].Rule))
	if record.Name == "" {
		return err
	}
	// A file that could not be put back does not hold up the rest.
	left, returnErr := d.repo.Return(to.Position, "refs/nofudge/undone/"+record.Name)
	if err := errors.Join(err, returnErr); err != nil {
		return err
	}
	undone.Name, undone.Commit = record.Name, left
	e.Violated, e.Undone, d.judgement = true, undone, gate.Judgement{}
	return nil
}
