// Package checks runs the commands of a fix run other than its workers, and remembers what they found:
// the census from before the first attempt, and the failures for the next attempt.
//
// Start with Runner.Run. components.go says whose problem each failure is, and tolerance.go lets through
// the failures that --only does not name. metric.go measures a bundle's metric, and prepare.go runs the
// setup and recovery commands.
package checks

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/fix/checkout"
	"github.com/nofudge/nofudge/internal/job/fix/journal"
	"github.com/nofudge/nofudge/internal/job/fix/undo"
	"github.com/nofudge/nofudge/internal/judge/loop"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// The names under which a run stores its census, and the tests that the next step should run first.
const (
	censusFile       = "census"
	failingTestsFile = "failing"
)

// Journal is what this package needs of a run's journal.
type Journal interface {
	Entries() journal.Entries
	State() loop.State
	AppendChild(proc.Child)
}

// Runner runs the checks of a run.
type Runner struct {
	checkout    *checkout.Checkout
	journal     Journal
	checkpoints *undo.Checkpoints

	// census holds the results from before the first attempt. Every later run is compared with them.
	census *verdict.Results
	// tolerance is nil unless --only lets some failures through.
	tolerance *tolerance
	brief     journal.Brief
	// lastFailures holds all failures of this process's last run, even the tolerated ones.
	lastFailures []result.Failure
}

// NewRunner returns a runner that has run nothing yet.
func NewRunner(c *checkout.Checkout, j Journal, checkpoints *undo.Checkpoints) *Runner {
	return &Runner{checkout: c, journal: j, checkpoints: checkpoints}
}

// Reopen reads the census of an earlier process, if it took one.
func (r *Runner) Reopen() error {
	err := r.checkout.StateDir().Load(censusFile, &r.census)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if r.census != nil && len(r.checkout.Plan.Only) > 0 {
		_ = r.tolerateUnnamedFailures() // the names were checked at the start of the run
	}
	return nil
}

// Census returns the results from before the first attempt, or nil if there are none yet.
func (r *Runner) Census() *verdict.Results { return r.census }

// ForgetCensus makes the next full run the new census.
func (r *Runner) ForgetCensus() error {
	r.census = nil
	r.ForgetTolerance()
	return r.checkout.StateDir().Save(censusFile, nil)
}

// Brief returns what the next attempt is to work on.
func (r *Runner) Brief() journal.Brief { return r.brief }

// SetBrief takes over the failures that an earlier process found.
func (r *Runner) SetBrief(brief journal.Brief) { r.brief = brief }

// LastFailures returns the failures of the last run. Before this process's first run, they are those of the brief.
func (r *Runner) LastFailures() []result.Failure {
	if r.lastFailures == nil {
		return r.brief.Open
	}
	return r.lastFailures
}

// RecallFailingTests prepares a rerun of the tests that failed in the last step, and reports whether there are any.
func (r *Runner) RecallFailingTests() bool {
	var tests *check.Picks
	if err := r.checkout.StateDir().Load(failingTestsFile, &tests); err != nil || tests == nil {
		return false // the full command runs instead
	}
	r.checkout.Verifier.SetFailingTests(tests)
	return true
}

// Run carries out the loop's next action, which must be one that runs checks. It returns the entry to record.
func (r *Runner) Run(ctx context.Context) (journal.Entry, error) {
	state := r.journal.State()
	verifier := r.checkout.Verifier
	if verifier.LastRun == nil {
		r.recallEarlierFailures()
	}
	output := r.captureOutput()
	r.applyTolerance(ctx)
	run, err := r.runAction(ctx, state)
	if err != nil {
		return journal.Entry{}, err
	}
	isFullResult := state.Action == loop.Verify && run.Verdict != result.Waiting
	if isFullResult {
		err = r.storeFullResult(ctx, &run)
	} else if run.StandsForAll {
		err = r.storeFailingTests(run)
	}
	if err != nil {
		return journal.Entry{}, err
	}
	blocking := verifier.BlockingFailures()
	if r.tolerance != nil && r.tolerance.interrupted {
		return journal.Entry{}, ctx.Err() // it is not known which of the failures block
	}
	if r.checkout.Plan.Bundle != nil { // the other steps of a bundle's script count as much as its tests
		run.CanNarrow = false
	}
	r.lastFailures = verifier.LastRun.Failures
	if state.Action != loop.RunComponentTests || run.Verdict != result.Green {
		assignFailures(&run, blocking, state, testOutlines(r.checkout.Repo.Root))
		r.brief = journal.Brief{Open: blocking}
	}
	entry := journal.Entry{
		Event:   loop.Event{Ran: &run},
		Check:   summarise(state.Action, verifier.LastRun, blocking),
		Outputs: verifier.Outputs(),
	}
	if run.Verdict != result.Green {
		err = r.addOutputToBrief(output)
	}
	if err == nil && isFullResult {
		err = r.measure(ctx, &entry)
	}
	return entry, err
}

// recallEarlierFailures tells the verifier what failed in the earlier processes of the run.
func (r *Runner) recallEarlierFailures() {
	for _, entry := range r.journal.Entries() {
		if entry.Ran == nil {
			continue
		}
		for _, failure := range entry.Ran.Failures {
			r.checkout.Verifier.RememberFailure(failure.ID)
		}
	}
}

func (r *Runner) runAction(ctx context.Context, state loop.State) (loop.RunOutcome, error) {
	switch state.Action {
	case loop.Final:
		return r.checkout.Verifier.RunExtra(ctx, r.checkout.Plan.Final, check.Options{Label: "finalVerify, "})
	case loop.RunComponentTests:
		return r.runComponentTests(ctx)
	}
	return r.checkout.Verifier.RunChecks(ctx, state)
}

// storeFullResult keeps what later processes need of a run of the full command.
func (r *Runner) storeFullResult(ctx context.Context, run *loop.RunOutcome) error {
	state := r.journal.State()
	isFirstRun := state.Attempts == 0 && state.Passes == 0
	if r.census == nil || isFirstRun {
		if err := r.takeCensus(ctx, run); err != nil {
			return err
		}
	}
	return r.storeFailingTests(*run)
}

// storeFailingTests keeps the tests that the next step should run first.
func (r *Runner) storeFailingTests(run loop.RunOutcome) error {
	if r.checkout.Plan.Step && run.Verdict == result.Red {
		return r.checkout.StateDir().Save(failingTestsFile, r.checkout.Verifier.NarrowedTests())
	}
	return nil
}

func (r *Runner) takeCensus(ctx context.Context, run *loop.RunOutcome) error {
	r.census = new(r.checkout.Verifier.FullRun.Results())
	if len(r.checkout.Plan.Only) > 0 && run.Verdict == result.Red {
		// After an attempt, a named failure may be gone because it was fixed.
		if err := r.tolerateUnnamedFailures(); err != nil && r.journal.State().Attempts == 0 {
			return err
		}
		r.applyTolerance(ctx)
		*run = r.checkout.Verifier.ApplyTolerance(*run)
	}
	return r.checkout.StateDir().Save(censusFile, r.census)
}

func summarise(action loop.Action, outcome *check.Outcome, blocking []result.Failure) *journal.CheckSummary {
	summary := &journal.CheckSummary{
		Action:   action,
		Command:  outcome.Command,
		ExitCode: outcome.ExitCode(),
		Counts:   outcome.Counts,
		Failures: len(blocking),
	}
	if len(blocking) > 0 {
		summary.Kind = blocking[0].Kind
		summary.Signal = journal.Signal(blocking[0])
	}
	return summary
}

// AddReview completes the entry of a verifier's turn. An objection counts as a failing test, and becomes
// the work of the next attempt.
func (r *Runner) AddReview(entry *journal.Entry, objection, reply string) (err error) {
	entry.Ran = &loop.RunOutcome{Verdict: result.Green}
	r.lastFailures = []result.Failure{}
	if objection != "" {
		failure := result.Failure{
			ID:      result.Digest(journal.Verifier),
			Title:   []string{"the checklist"},
			Kind:    result.TestFailure,
			Scope:   result.Feature,
			Message: strings.TrimSpace(objection + "\n\n" + journal.LastLines(reply)),
			Dossier: r.checkout.RunDir() + "/verifier.md",
		}
		r.lastFailures = []result.Failure{failure}
		r.brief = journal.Brief{Open: []result.Failure{failure}}
		key := loop.FailureKey{ID: failure.ID, Signature: objection}
		entry.Ran = &loop.RunOutcome{Verdict: result.Red, Failures: []loop.FailureKey{key}}
		page := "# The checklist\n\n" + objection + "\n\n" + text.Fence("text", text.Clip(reply, 4000))
		err = r.checkout.WriteFile(failure.Dossier, page)
	}
	entry.Check = summarise(loop.Review, &check.Outcome{Command: r.checkout.Plan.Bundle.VerifySkill}, r.lastFailures)
	return err
}
