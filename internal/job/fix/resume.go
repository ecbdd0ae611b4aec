package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/bundle"
	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/judge/loop"
	"github.com/nofudge/nofudge/internal/judge/source"
)

// theirCommit is among a person's files when HEAD has moved since a crash.
const theirCommit = ".git/logs/HEAD"

// lock takes the run's tree, and reads what was journaled until then.
func (r *run) lock() (unlock func(), err error) {
	if unlock, err = store.Lock(r.repo.Dir); err == nil {
		if err = r.read(); err != nil {
			unlock()
		}
	}
	return unlock, err
}

// endLeftovers ends what a driver that was killed had started.
func (r *run) endLeftovers() {
	if ending(r.entries) == nil {
		proc.EndLeftovers(*cmp.Or(r.entries[len(r.entries)-1].Child, &proc.Child{}), runVariable+"="+r.name)
	}
}

// reopen makes a driver that stands where the last one stood. The caller must hold the lock, and close the driver.
func (r *run) reopen(request Request) (d *driver, err error) {
	d = &driver{Progress: request.Progress, say: request.Say, name: r.name, repo: r.repo, state: r.state()}
	if err := errors.Join(d.fetch("plan", &d.plan), d.fetch(atStart, &d.start)); err != nil {
		return d, err
	}
	files, err := tree.Reopen(r.repo, d.start.Rules)
	if err == nil {
		err = d.attach(files)
	}
	if err != nil {
		return d, err
	}
	if d.start, err = d.held(atStart); err != nil {
		return d, err
	}
	d.saved.Snapshot = lastSeen(r.entries).Snapshot
	if d.saved.files, err = files.Load(d.saved.Snapshot); err != nil {
		return d, err
	}
	d.verifier.Recall(d.start.files, d.saved.files, latest(r.entries, func(e entry) bool { return e.Check != nil || e.Attempt != nil }).Outputs)
	if err := d.fetch("census", &d.census); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return d, err
	} else if d.census != nil && len(d.Only) > 0 {
		_ = d.tolerateOthers() // the names were checked at the start
	}
	for _, e := range r.entries {
		if e.Resumed != nil && e.Resumed.Retry {
			d.forgiven = d.spent
		}
		d.spent, d.earlier, d.theirs = *cmp.Or(e.Used, &d.spent), e.Elapsed, append(d.theirs, e.Theirs...)
	}
	if last := r.entries[len(r.entries)-1]; last.End == nil {
		d.earlier += max(0, r.alive.Sub(last.At))
	}
	d.journal, err = store.OpenJournal[entry](store.JournalPath(r.repo.Dir, r.name))
	return d, err
}

// resume carries on with a run.
func resume(ctx context.Context, r *run, request Request) (Report, error) {
	unlock, err := r.lock()
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	r.endLeftovers()
	d, err := r.reopen(request)
	defer d.close()
	if err == nil {
		err = d.amend(request)
	}
	if err != nil {
		return Report{}, err
	}
	resumed, end := loop.Resumed{Attempts: d.Settings.MaxIterations, Retry: request.Retry}, ending(r.entries)
	goesOn := d.state.Action != loop.Stop || d.state.Verdict == result.Waiting || d.state.Verdict == result.Stopped ||
		d.state.Verdict == result.CapReached && d.state.Attempts < resumed.Attempts && d.overBudget(host.Usage{}) == ""
	if request.Retry && !slices.Contains([]result.Verdict{result.Green, result.Abandoned}, d.state.Verdict) {
		goesOn, d.earlier, d.forgiven = true, 0, d.spent
		resumed.Attempts, d.Settings.MaxIterations = resumed.Attempts+d.state.Attempts, resumed.Attempts+d.state.Attempts
	}
	switch {
	case !goesOn && end != nil:
		return *end, d.stillStands(r)
	case d.displaced():
		return Report{}, fmt.Errorf("the run was on %s; check that out again, or start a new run with nofudge fix", cmp.Or(strings.TrimPrefix(d.start.Position.Branch, "refs/heads/"), "a detached HEAD"))
	}
	if err := d.hire(); err != nil {
		return Report{}, err
	}
	e := entry{Driver: new(proc.Self())}
	if goesOn || d.state.Verdict == result.Green { // a green that was never given is earned again
		e.Resumed = &resumed
	}
	if err := d.catchUp(r, e); err != nil {
		return Report{}, resumable(err)
	}
	report, err := d.drive(ctx)
	return report, resumable(err)
}

// amend takes what may change when a run is taken up again, and refuses the rest.
func (d *driver) amend(r Request) error {
	dir, _ := bundle.Find(cmp.Or(d.From, d.repo.Root), r.Workspace.Dir, r.Bundle) // one that is not there is another
	switch {
	case r.Bundle != "" && (d.Bundle == nil || dir != d.Bundle.Dir), r.Issue != 0 && (d.Issue == nil || d.Issue.Number != r.Issue),
		r.Checks.Command != "" && r.Checks.Command != d.Selection.Command(), len(r.Only) > 0 && !slices.Equal(r.Only, d.Only):
		return fmt.Errorf("the open run has another goal or command, %s, and keeps it\nleave those arguments out, or end that run with nofudge fix --skip REASON", text.Code(d.journal.Entries[0].Start.Command))
	case r.Step && !d.Step:
		return errors.New("the last run has a worker of its own; leave out --step")
	}
	if d.stepNote = d.session.Mask.Text(text.Clean(r.Note)); r.Retry {
		d.Settings.MaxIterations = d.journal.Entries[0].Start.Limits.Attempts
	}
	return r.Override(&d.Settings.Config)
}

// stillStands returns an error unless a verdict is about the files as they are now.
func (d *driver) stillStands(r *run) error {
	end := latest(r.entries, func(e entry) bool { return e.End != nil })
	if now, err := d.verifier.Look(); err != nil || now.ID == end.Tree {
		return err
	}
	return fmt.Errorf("the last run ended as %s, and the files have changed since\nnofudge fix starts a new run", end.End.Verdict)
}

// catchUp journals that the run goes on, and deals with whatever happened while no driver watched.
func (d *driver) catchUp(r *run, e entry) error {
	cutOff, undo := pending(r.entries), latest(r.entries, func(e entry) bool { return e.Undoing != nil || e.Undone != nil }).Undoing
	now, err := d.verifier.Look()
	if err != nil {
		return err
	}
	changes := d.verifier.Changes(d.saved.files, now)
	for _, change := range append(changes, tree.Change{Path: theirCommit}) {
		file := filepath.Join(d.repo.Root, change.Path)
		if change.Path == theirCommit {
			file = filepath.Join(d.repo.Dir, "logs", "HEAD")
		}
		if info, err := os.Lstat(file); err == nil && cutOff != nil && !d.Step && info.ModTime().After(r.alive) {
			e.Theirs = append(e.Theirs, change.Path)
		}
	}
	if cutOff == nil && undo == nil && !d.Step {
		if err := d.acceptEdits(r, changes, &e); err != nil {
			return err
		}
	}
	d.theirs = append(d.theirs, e.Theirs...)
	if err := errors.Join(d.keep("plan", d.plan), d.apply(e)); err != nil {
		return err
	}
	switch {
	case undo != nil:
		return d.carryOut(*undo)
	case cutOff != nil:
		before, err := d.held(atAttempt)
		if d.brief, cutOff.Optional = before.Brief, !d.Step || cutOff.Optional; err != nil {
			return err
		}
	case d.Step && len(changes) > 0 && d.state.Action != loop.Stop: // the caller has edited without being asked to
		cutOff = &attempt{Number: d.state.Attempts + 1, Role: developer, Before: d.saved.Snapshot, Optional: true, Changed: []Change{}}
		if _, err := d.hold(atAttempt, d.saved.files); err != nil {
			return err
		}
	default:
		return nil
	}
	said := parseReply(d.stepNote)
	if said.hypothesis = cmp.Or(said.hypothesis, text.Line(said.body, 400)); !d.Step {
		said.hypothesis = "none, since the attempt was cut off"
	}
	if e, err = d.takeStock(cutOff, said); err != nil {
		return err
	}
	return d.apply(e)
}

// acceptEdits takes what changed while no worker ran for a person's edits, which are not judged.
func (d *driver) acceptEdits(r *run, changes []tree.Change, e *entry) error {
	before := d.saved.files
	if err := d.refreeze(); err != nil {
		return err
	}
	now, err := d.look()
	if e.Seen = now.seen(); err != nil || len(changes) == 0 && now.Position.ID() == lastSeen(r.entries).Position {
		return err
	}
	if d.state.Attempts > 0 && slices.ContainsFunc(changes, func(c tree.Change) bool {
		return c.How != "added" && (source.IsTestCode(c.Path) || source.LanguageOf(c.Path) == "")
	}) {
		d.note("tests or settings were edited while the run was halted, so the census was taken again")
		d.census, d.verifier.Tolerated = nil, nil
		if err := d.keep("census", nil); err != nil {
			return err
		}
	}
	return d.absorb(before, now.files)
}

// supersede clears up after a run that was cut off, before a new one takes the tree as it finds it.
func (r *run) supersede(request Request) error {
	r.endLeftovers()
	undo := latest(r.entries, func(e entry) bool { return e.Undoing != nil || e.Undone != nil }).Undoing
	if !r.isOpen() || pending(r.entries) == nil && undo == nil {
		return nil
	}
	d, err := r.reopen(request)
	defer d.close()
	if err != nil || d.displaced() {
		return nil //nolint:nilerr // a run that cannot be reopened is in nobody's way
	}
	if ending(r.entries) == nil && (!d.Step || r.awaitsStep()) {
		if err := d.refreeze(); err != nil {
			return err
		}
		for _, caveat := range d.caveats {
			request.Say("warning: " + caveat)
		}
	}
	if _, err := d.verifier.Look(); err != nil {
		return err
	}
	if d.judgeEdits(nil); len(d.judgement.Findings) == 0 {
		return nil
	}
	f := d.judgement.Findings[0]
	return fmt.Errorf("the last run did not finish, and since its start a check was weakened: %s at %s\n"+
		"if that was its worker, nofudge fix --resume undoes it; if you meant it, nofudge fix --skip REASON ends that run and keeps the files", f.Rule, result.Frame{File: f.File, Line: f.Line})
}

// handOver ends a step: it begins the next attempt, and leaves that to the caller.
func (d *driver) handOver() (Report, error) {
	a := d.newAttempt()
	prompt := d.prompt(a)
	if err := d.begin(a, prompt); err != nil {
		return Report{}, err
	}
	report := d.report(result.Continue, text.Plural(len(d.brief.Open), "failure")+" to work on", d.saved.files)
	if report.Prompt, report.Next = prompt, "Make the smallest fix, then run: nofudge fix --step --note 'the cause'"; len(d.brief.Open) == 0 {
		report.Reason = "the checks pass, and the goal is still to be worked on"
	}
	return report, d.stamp(report)
}
