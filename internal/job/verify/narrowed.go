package verify

import (
	"slices"
	"time"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/loop"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// slowCommand is the duration from which a command is narrowed even if it is not known what its tests reach.
const slowCommand = time.Minute

// narrowing keeps track of narrowed runs, which run a few tests in place of the full command.
//
// Some tests cannot pass without the tests that run before them (their siblings). A narrowed run must
// not refuse a change for that reason, so a failure in one may need the full command to confirm it.
type narrowing struct {
	// next holds the tests of the narrowed run that may follow, or nil.
	next *check.Picks
	// repeatInFull is true once the tests of a narrowed repeat have shown that they need the others.
	repeatInFull bool
	// failedAlone holds the tests of a red rerun, until the full command has run.
	failedAlone *check.Picks
	// failedIDs holds the id of each failure so far.
	failedIDs []string
	// nothingToRepeat is true when the last full run passed, and the change reaches none of its tests.
	nothingToRepeat bool
	// ignoresReach is true when next stands for a slow command, and may lack tests that the change reaches.
	ignoresReach bool
	// repeatShowedNothing is true once a narrowed repeat has missed its tests, or has failed in another step.
	repeatShowedNothing bool
}

// NarrowedTests returns the tests of the narrowed run that may follow, or nil. After a red run, they
// are the failing tests.
func (v *Verifier) NarrowedTests() *check.Picks { return v.narrowing.next }

// SetFailingTests chooses the tests for the rerun after the next attempt. A process that resumes a run
// passes the NarrowedTests of the earlier process.
func (v *Verifier) SetFailingTests(tests *check.Picks) { v.narrowing.next = tests }

// pickNextTests chooses the tests for the narrowed run that may follow a full one with some verdict.
func (v *Verifier) pickNextTests(ended result.Verdict) {
	v.narrowing.next = nil
	v.narrowing.nothingToRepeat = false
	v.narrowing.ignoresReach = false
	if ended == result.Green {
		v.pickRepeats()
		return
	}
	v.narrowing.next = v.blockingTests()
	// Siblings can spare a run of a slow command. But such a run would lose sight of the tolerated failures.
	if v.narrowing.next != nil && v.FullRun.Took() >= slowCommand && !v.toleratesFailures() {
		v.narrowing.next = v.FullRun.WithSiblings(v.narrowing.next)
	}
}

// blockingTests picks the tests of the last run whose failures block. It returns nil if anything but a test failed.
func (v *Verifier) blockingTests() *check.Picks {
	failing := v.LastRun.Failing()
	blocking := v.BlockingFailures()
	if failing == nil || len(blocking) == len(v.LastRun.Failures) {
		return failing
	}
	return v.LastRun.Pick(func(checkName string, test result.Test) bool {
		id := failureIDOf(verdict.TestResult{Check: checkName, Test: test})
		return slices.ContainsFunc(blocking, func(f result.Failure) bool { return f.ID == id })
	})
}

// passAloneFunc runs some tests without the others, and reports whether they pass.
type passAloneFunc func(tests *check.Picks) (bool, error)

// markDoubts sets two fields of a run's outcome. Unconfirmed is for a narrowed run whose failure only the
// full command can confirm. Flaky is for a green run after such a failure, if those tests then pass alone too.
func (n *narrowing) markDoubts(
	state loop.State, ran loop.RunOutcome, passAlone passAloneFunc,
) (loop.RunOutcome, error) {
	failedAlone := n.failedAlone
	n.failedAlone = nil
	var err error
	switch {
	case ran.Verdict == result.Green && failedAlone != nil:
		// A test that needs its siblings fails alone every time. One that now passes alone is a flake.
		ran.Flaky, err = passAlone(failedAlone)
	case ran.Incomplete && state.Action == loop.Repeat: // The full command runs next in any case.
	case ran.Verdict != result.Green && state.Action != loop.Verify:
		ran.Unconfirmed, err = n.needsFullRun(state, ran.Verdict, passAlone)
		if ran.Unconfirmed && state.Action == loop.Rerun {
			n.failedAlone = n.next
		}
	}
	return ran, err
}

// needsFullRun reports whether a narrowed run failed in a way that only the full command can confirm.
func (n *narrowing) needsFullRun(state loop.State, ended result.Verdict, passAlone passAloneFunc) (bool, error) {
	switch {
	case ended == result.Waiting:
		if state.Action == loop.Repeat && !state.Narrowed {
			n.repeatInFull = true
		}
		return true, nil
	case state.Action == loop.Rerun:
		return !n.next.HasSiblings(), nil
	case state.Narrowed:
		return false, nil // these tests have passed without the others, so this is a flake
	}
	// The first narrowed repeat failed. A flake is likely to pass on a second try, and a test that
	// needs its siblings never does.
	passed, err := passAlone(n.next)
	n.repeatInFull = !passed
	return !passed, err
}

func (n *narrowing) describeRepeats() string {
	tests := text.Plural(n.next.Len(), "test")
	if n.ignoresReach {
		return "the full command takes over a minute, so it passed once and the repeats ran only the " +
			tests + " that had failed or changed"
	}
	return "the full command passed once, and the repeats ran " + tests
}

func (n *narrowing) caveats(state loop.State) []string {
	var caveats []string
	if state.Narrowed && n.next != nil {
		caveats = append(caveats, n.describeRepeats())
	}
	if n.repeatInFull && state.Verdict == result.Green {
		caveats = append(caveats,
			"some tests fail when they run without the others, so each pass was of the full command")
	}
	return caveats
}
