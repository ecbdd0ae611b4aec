// Package verify runs a project's checks for the gate and for the fix loop, and keeps track of the work
// tree while they run.
//
// Start with Verifier and RunChecks, which run the checks in the work tree. snapshots.go tells edits
// from the files that the checks write, and narrowed.go decides when a few tests can stand for all.
// repeats.go chooses those tests after a pass, through reach.go, and affected.go runs them after an attempt.
// scratch.go runs another version of the project in a scratch copy, and base.go does so for the base.
package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/dossier"
	"github.com/nofudge/nofudge/internal/judge/loop"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// Verifier runs the checks in the work tree and in a scratch copy.
type Verifier struct {
	Session   *check.Session
	Selection check.Selection
	Progress  check.Progress
	Files     *tree.Tree
	// Base is what the work tree is compared with. It starts as the work tree itself.
	Base tree.Snapshot
	// Tolerated reports whether a run may pass in spite of a failure. It may be nil.
	Tolerated func(verdict.FailureSummary) bool
	// RepeatAll makes each pass one of the full command.
	RepeatAll bool
	// MeasureLines holds the statements that the next run of the full command is to measure. That run clears it.
	MeasureLines result.Statements
	// LastRun is the outcome of the latest run, and FullRun that of the latest run of the full command.
	LastRun, FullRun *check.Outcome

	repo git.Repo
	// current is the latest snapshot of the work tree.
	current   tree.Snapshot
	outputs   outputFiles
	narrowing narrowing
	// scratch is nil until a version first runs in it.
	scratch *tree.Copy
	caveats []string
}

// New takes a first snapshot of the work tree. The caller must hold the lock, and close the verifier.
func New(repo git.Repo, files *tree.Tree, selection check.Selection, progress check.Progress) (*Verifier, error) {
	files.Prune()
	start, err := files.Snapshot()
	if err != nil {
		return nil, err
	}
	session, err := check.NewSession(repo.Root)
	if err != nil {
		return nil, err
	}
	session.DisableTestCaches()
	return &Verifier{
		Session:   session,
		Selection: selection,
		Progress:  progress,
		Files:     files,
		Base:      start,
		repo:      repo,
		current:   start,
		outputs:   newOutputFiles(),
	}, nil
}

// Close ends the session, and removes the scratch copy.
func (v *Verifier) Close() {
	v.Session.Close()
	if v.scratch != nil {
		v.scratch.Close()
	}
}

// RunChecks carries out a state's action, which is to run the full command or a narrowed one.
func (v *Verifier) RunChecks(ctx context.Context, state loop.State) (loop.RunOutcome, error) {
	previous := v.current
	if _, err := v.Snapshot(); err != nil {
		return loop.RunOutcome{}, err
	}
	isFullRun := state.Action == loop.Verify
	options := check.Options{Label: v.progressLabel(state)}
	if isFullRun {
		options.MeasureLines, v.MeasureLines = v.MeasureLines, nil
	} else {
		options.Only = v.narrowing.next
	}
	// If these very files have just passed with no failure at all, whatever fails now may be a flake.
	passedCleanly := state.Passes > 0 && !v.toleratesFailures()
	options.Suspect = passedCleanly && len(v.Changes(previous, v.current)) == 0

	ran, err := v.run(ctx, v.Selection, options)
	if err == nil && state.Action == loop.Repeat {
		ran, err = v.completeRepeat(ctx, ran, options)
	}
	if err != nil {
		return ran, err
	}
	if isFullRun {
		v.FullRun = v.LastRun
		v.pickNextTests(v.FullRun.Verdict)
		ran.NothingToRepeat = v.narrowing.nothingToRepeat
	}
	repeatFailed := state.Action == loop.Repeat && v.LastRun.Verdict != result.Green
	ran.CanNarrow = v.narrowing.next != nil && !repeatFailed
	passAlone := func(tests *check.Picks) (bool, error) { return v.Passes(ctx, "alone once more: ", tests) }
	ran, err = v.narrowing.markDoubts(state, v.ApplyTolerance(ran), passAlone)
	if err != nil || state.Action != loop.Rerun {
		return ran, err
	}
	return v.runAffected(ctx, state, ran)
}

func (v *Verifier) progressLabel(state loop.State) string {
	switch {
	case state.Action == loop.Rerun:
		return "rerun of " + text.Plural(v.narrowing.next.Len(), "failing test") + ": "
	case state.Passes > 0:
		return fmt.Sprintf("pass %d/%d: ", state.Passes+1, state.RequiredPasses())
	}
	return "checks: "
}

// RunExtra runs something other than the loop's own checks, after those have run. It sets LastRun.
func (v *Verifier) RunExtra(
	ctx context.Context, selection check.Selection, options check.Options,
) (loop.RunOutcome, error) {
	if _, err := v.Snapshot(); err != nil {
		return loop.RunOutcome{}, err
	}
	ran, err := v.run(ctx, selection, options)
	if err != nil {
		return ran, err
	}
	return v.ApplyTolerance(ran), nil
}

// Passes reports whether some tests pass, or with nil the full command. LastRun and its dossiers stay.
func (v *Verifier) Passes(ctx context.Context, label string, only *check.Picks) (bool, error) {
	passed, err := v.Session.Passes(ctx, v.Selection, check.Options{Label: label, Only: only}, v.Progress)
	if err != nil {
		return false, err
	}
	// The next snapshot must not take what this run wrote for an edit.
	return passed, v.refreshSnapshot()
}

// run runs checks in the work tree, and notes which files changed meanwhile. The caller must have just
// taken a snapshot.
func (v *Verifier) run(ctx context.Context, selection check.Selection, options check.Options) (loop.RunOutcome, error) {
	before := v.current
	outcome, err := v.Session.Check(ctx, selection, options, v.Progress)
	if err != nil {
		return loop.RunOutcome{}, err
	}
	if err := v.refreshSnapshot(); err != nil {
		return loop.RunOutcome{}, err
	}
	v.LastRun = outcome
	v.rememberFailuresOf(outcome)
	edited := v.outputs.learnFromRun(v.Changes(before, v.current))
	return loop.RunOutcome{
		Verdict:    outcome.Verdict,
		Passed:     outcome.Counts.Passed,
		Incomplete: outcome.Unsure(),
		Edited:     edited,
		Tree:       before.Without(v.outputs.known).ID,
	}, nil
}

// toleratesFailures reports whether a run of the full command may pass although a test fails in it.
func (v *Verifier) toleratesFailures() bool {
	return v.Tolerated != nil || v.FullRun != nil && v.FullRun.Quarantined
}

// BlockingFailures returns the failures of the last run that are neither tolerated nor in quarantine.
func (v *Verifier) BlockingFailures() []result.Failure {
	if v.Tolerated == nil && !v.LastRun.Quarantined {
		return v.LastRun.Failures
	}
	blocking := []result.Failure{}
	for i, failed := range v.LastRun.Results().Failures {
		failure := v.LastRun.Failures[i]
		if failure.Quarantine != "" {
			continue
		}
		if v.Tolerated != nil && v.Tolerated(failed) {
			continue
		}
		blocking = append(blocking, failure)
	}
	return blocking
}

// ApplyTolerance fills ran.Failures with the last run's blocking failures. A red run with none becomes green.
func (v *Verifier) ApplyTolerance(ran loop.RunOutcome) loop.RunOutcome {
	blocking := v.BlockingFailures()
	ran.Failures = nil
	for _, f := range blocking {
		mark := loop.FailureKey{ID: f.ID, Signature: dossier.Signature(f), Flaky: f.Kind == result.FlakeSuspect}
		ran.Failures = append(ran.Failures, mark)
	}
	if ran.Verdict == result.Red && len(blocking) == 0 {
		ran.Verdict = result.Green
	}
	// What runs next depends on which of the failures block.
	if v.LastRun == v.FullRun && v.FullRun.Verdict == result.Red && v.toleratesFailures() {
		v.pickNextTests(ran.Verdict)
		ran.CanNarrow = v.narrowing.next != nil
	}
	return ran
}

// CanCompareWithBase reports whether the last run was of the full command, and went well enough to be
// compared with the base. That includes a run that is red only because no test ran, since the census
// can then say which tests are gone.
func (v *Verifier) CanCompareWithBase() bool {
	if v.LastRun != v.FullRun || v.FullRun.Verdict == result.Waiting {
		return false
	}
	counts := v.FullRun.Counts
	nothingFailed := v.FullRun.ExitCode() == 0 && counts.Failed+counts.Flaky == 0
	return len(v.BlockingFailures()) == 0 || nothingFailed
}

// AddCaveats adds to what Caveats returns. It drops a caveat that is there already.
func (v *Verifier) AddCaveats(caveats ...string) {
	for _, caveat := range caveats {
		if !slices.Contains(v.caveats, caveat) {
			v.caveats = append(v.caveats, caveat)
		}
	}
}

// Caveats says what a reader of the verdict should know about how it was reached.
func (v *Verifier) Caveats(state loop.State) []string {
	caveats := append([]string{}, v.caveats...)
	if v.FullRun != nil {
		caveats = append(caveats, v.FullRun.Notes...)
	}
	caveats = append(caveats, v.narrowing.caveats(state)...)
	if state.FlakeSuspected && state.Verdict == result.Green {
		caveats = append(caveats, fmt.Sprintf(
			"a flake was suspected, since the same files both passed and failed, so it took %d passes",
			state.RequiredPasses()))
	}
	if outputs := v.Outputs(); len(outputs) > 0 {
		caveats = append(caveats, "the checks write files that git does not ignore: "+text.ListFirstFew(outputs))
	}
	stalledWithoutFailure := state.Verdict == result.NoProgress && v.LastRun != nil && len(v.LastRun.Failures) == 0
	if changed := sortedKeys(v.outputs.changedInLastRun); stalledWithoutFailure && len(changed) > 0 {
		caveats = append(caveats, "these changed during the last run: "+text.ListFirstFew(changed))
	}
	return caveats
}
