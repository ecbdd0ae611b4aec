package fix

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/fix/edits"
	"github.com/nofudge/nofudge/internal/job/fix/journal"
	"github.com/nofudge/nofudge/internal/job/fix/prompt"
	"github.com/nofudge/nofudge/internal/job/fix/undo"
	"github.com/nofudge/nofudge/internal/job/fix/worker"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// work has a fresh worker make the next attempt.
func (d *driver) work(ctx context.Context) (journal.Entry, error) {
	state := d.journal.State()
	attempt := journal.NextAttempt(state, d.checks.Brief())
	label := fmt.Sprintf("attempt %d/%d", attempt.Number, state.Limits.Attempts)
	if attempt.Role == journal.Tester {
		label += ", as the tester"
	}
	if len(attempt.Components) > 0 {
		first := attempt.Components[0]
		d.Say(fmt.Sprintf("next to fix, in %s: %s", first.Label(), text.Line(first.Signal, 100)))
	}
	entry, _, err := d.runWorker(ctx, worker.Task{Attempt: attempt, Prompt: d.promptFor(attempt), Label: label + ": "})
	return entry, err
}

// review has a fresh verifier go through the bundle's checklist. If it passes the work, the checks still decide.
func (d *driver) review(ctx context.Context) (entry journal.Entry, err error) {
	attempt := journal.NewAttempt(d.journal.State().Attempts, journal.Verifier)
	reply := d.worker.StepNote
	if d.Plan.Step {
		d.AddCaveats("in steps no second agent starts, so the checklist was judged by the agent that did the work")
	} else {
		task := worker.Task{Attempt: attempt, Prompt: d.Mask(prompt.ForReview(d.Plan.Bundle)), Label: "verifier: "}
		if entry, reply, err = d.runWorker(ctx, task); err != nil || entry.HasEvent() {
			return entry, err
		}
	}
	if !attempt.Started() {
		entry.Event = loop.HaltEvent(result.Waiting, strings.Replace(attempt.Summary(), "worker", journal.Verifier, 1))
		return entry, nil
	}
	err = d.checks.AddReview(&entry, worker.ReviewObjection(attempt, reply), reply)
	return entry, err
}

func (d *driver) promptFor(attempt *journal.Attempt) string {
	return prompt.ForAttempt(prompt.Input{
		Plan:              d.Plan,
		State:             d.journal.State(),
		Entries:           d.journal.Entries(),
		Brief:             d.checks.Brief(),
		Attempt:           attempt,
		Root:              d.Repo.Root,
		Mask:              d.Mask,
		ReadDossier:       d.ReadFile,
		ComponentTestFile: d.checks.ComponentTestFile,
	})
}

// runWorker runs a worker in any role, and judges its edits. It returns the entry to record, and the reply.
func (d *driver) runWorker(ctx context.Context, task worker.Task) (entry journal.Entry, reply string, err error) {
	attempt := task.Attempt
	files, err := d.Snapshot()
	if err != nil {
		return entry, "", err
	}
	if err := d.beginAttempt(attempt, task.Prompt, files); err != nil {
		return entry, "", err
	}
	output, err := d.worker.Run(ctx, task)
	if err == nil {
		entry, err = d.endAttempt(attempt, worker.ParseReply(output.Reply))
	}
	if err != nil {
		d.Progress.End("")
		return entry, "", err
	}
	failedWithoutEdits := attempt.ExitCode != 0 && len(attempt.Changed) == 0 && !attempt.TimedOut
	if attempt.Said == "" && (attempt.Fault != "" || failedWithoutEdits) {
		attempt.Said = journal.LastLines(output.Printed)
	}
	d.Progress.End(task.Label + attempt.Summary() + " in " + text.Duration(output.Took))
	return entry, output.Reply, nil
}

// beginAttempt stores the prompt and a checkpoint of some files, and then announces the attempt in the
// journal. From then on, the attempt can be judged whatever happens to this process.
func (d *driver) beginAttempt(attempt *journal.Attempt, promptText string, files tree.Snapshot) error {
	attempt.Model, attempt.Effort = d.Plan.ModelFor(attempt.Number, d.journal.State().Escalated)
	logName := "attempt"
	if attempt.Role == journal.Verifier {
		logName = "verifier"
	}
	attempt.Log = fmt.Sprintf("%s/%s-%d.log", d.RunDir(), logName, attempt.Number)
	if err := d.WriteFile(attempt.PromptPath(), promptText); err != nil {
		return err
	}
	before, err := d.checkpoints.Store(undo.BeforeAttempt, files, d.checks.Brief())
	if err != nil {
		return err
	}
	attempt.Before = before.Snapshot
	attempt.Began = time.Now().UTC()
	return d.journal.Record(journal.Entry{Began: new(*attempt), Seen: before.Seen()})
}

// endAttempt puts back what a worker may not change, holds its edits to the rails, and returns the entry
// to record. The earlier attempts were clean, so a violation undoes only this one.
func (d *driver) endAttempt(attempt *journal.Attempt, reply worker.Reply) (entry journal.Entry, err error) {
	if err := d.rescuer.BeforeJudging(); err != nil {
		return entry, err
	}
	if attempt.Frozen, err = d.checkpoints.RestoreFrozenFiles(); err != nil {
		return entry, err
	}
	before, err := d.Files().Load(attempt.Before)
	if err != nil {
		return entry, err
	}
	attempt.Hypothesis = reply.Hypothesis
	attempt.Next = reply.Next
	if reply.SpecGap {
		attempt.Said = reply.Body
	}
	after, err := d.judgeAndRescue(attempt, reply, before)
	if err != nil {
		return entry, err
	}
	entry = journal.Entry{Attempt: attempt, Seen: after.Seen(), Outputs: d.Verifier.Outputs()}
	if d.checkpoints.OnOtherBranch() {
		entry.Event = haltOnOtherBranch()
		return entry, nil
	}
	if len(d.judge.Findings()) == 0 {
		if loss, err := d.rescuer.ReasonToStop(before, after.Files); err != nil || loss != "" {
			entry.Event = loop.HaltEvent(result.Stopped, loss)
			return entry, err
		}
	}
	didNothing := !attempt.ChangedAnyFile() && len(d.judge.Findings()) == 0 && !reply.SpecGap
	if attempt.Optional && didNothing {
		attempt.Idle = true
	}
	entry.Worked = d.workOutcome(attempt, reply)
	err = d.planUndoOfViolation(&entry, d.checkpoints.SlotForViolation(), attempt.Number)
	return entry, err
}

// workOutcome tells the loop how an attempt went. It returns nil for a turn that counts as no attempt.
func (d *driver) workOutcome(attempt *journal.Attempt, reply worker.Reply) *loop.WorkOutcome {
	if attempt.Role == journal.Verifier || attempt.Optional && attempt.Idle {
		return nil
	}
	// Checks that passed before the attempt cannot vouch for a worker that did not finish.
	checksPassedBefore := len(d.journal.State().Failures) == 0
	wasCutOff := attempt.Optional && !d.Plan.Step // outside steps, only an attempt that was cut off is optional
	didNotFinish := attempt.ExitCode != 0 || wasCutOff
	outcome := &loop.WorkOutcome{
		CouldNotStart:     !attempt.Started(),
		SpecGap:           reply.SpecGap,
		Failed:            len(attempt.Frozen) > 0 || checksPassedBefore && didNotFinish,
		TimedOut:          attempt.TimedOut,
		HasComponentTests: d.checks.ComponentTests(attempt) != nil,
	}
	if attempt.Fault != "" {
		outcome.Why = attempt.Summary()
	}
	return outcome
}

// judgeAndRescue holds an attempt's edits to the rails. If they are clean, it puts back any work of the
// user's that was discarded, and judges the outcome of that too. It returns the tree as it then is.
func (d *driver) judgeAndRescue(
	attempt *journal.Attempt, reply worker.Reply, before tree.Snapshot,
) (undo.Checkpoint, error) {
	after, err := d.listChanges(attempt, reply, before)
	if err != nil || d.checkpoints.OnOtherBranch() {
		return after, err
	}
	if err := d.judge.JudgeDiff(d.startCommit(), attempt.Changed); err != nil || len(d.judge.Findings()) > 0 {
		return after, err
	}
	rescued, err := d.rescuer.AfterAttempt(undo.Edits{
		Attempt:   attempt,
		Before:    before,
		After:     after.Files,
		HasReason: func(file string) bool { return reply.ReasonFor(file, d.Repo.Root) != "" },
	})
	if err != nil || !rescued {
		return after, err
	}
	if after, err = d.listChanges(attempt, reply, before); err != nil {
		return after, err
	}
	return after, d.judge.JudgeDiff(d.startCommit(), attempt.Changed)
}

// listChanges saves the tree, and records in an attempt what has changed since it began.
func (d *driver) listChanges(
	attempt *journal.Attempt, reply worker.Reply, before tree.Snapshot,
) (undo.Checkpoint, error) {
	after, err := d.checkpoints.SaveTree()
	if err != nil {
		return after, err
	}
	attempt.After = after.Snapshot
	attempt.Changed = edits.Diff{
		Plan:     d.Plan,
		Store:    d.Files(),
		Before:   before,
		After:    after.Files,
		Changes:  d.checkpoints.WorkerChanges(before, after.Files),
		Failures: d.checks.Brief().Open,
		Reply:    reply,
		Root:     d.Repo.Root,
	}.Describe()
	return after, nil
}
