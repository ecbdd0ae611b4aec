package journal

import (
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// Iteration is an attempt together with the runs of checks before and after it.
type Iteration struct {
	// At is when the attempt was judged.
	At      time.Time
	Attempt *Attempt
	// Undone is set if the attempt broke a rail.
	Undone   *Undone
	Measured *Measurement

	// before is the last red run before the attempt. It is empty if there was none.
	before *CheckSummary
	// narrowResult and fullResult say how the runs after the attempt went: "pass", "fail", or "" for not run.
	narrowResult, fullResult string
	passes                   int
	// failure is the last run after the attempt, if that run was red.
	failure *CheckSummary
}

// Iterations groups the entries by attempt. It leaves out verifiers, and workers that could not start.
func (all Entries) Iterations() []*Iteration {
	var list []*Iteration
	current := &Iteration{} // collects what comes before the first attempt, and is not listed
	lastRed := &CheckSummary{}
	for _, e := range all {
		if e.beginsIteration() {
			current = &Iteration{At: e.At, Attempt: e.Attempt, before: lastRed}
			list = append(list, current)
		}
		if e.Undone != nil && len(e.Undone.Findings) > 0 {
			current.Undone = e.Undone
		} else if e.Measured != nil {
			current.Measured = e.Measured
		}
		if !e.isConclusiveRun() {
			continue
		}
		passed := e.Ran.Verdict == result.Green
		if !passed {
			lastRed = e.Check
		}
		current.addRun(e.Check, passed)
	}
	return list
}

func (e Entry) beginsIteration() bool {
	if e.Attempt == nil || e.Attempt.Role == Verifier {
		return false
	}
	return e.Attempt.Started() || e.Violated
}

// isConclusiveRun reports whether an entry is a run that says something about the attempt before it.
// A review that passes does not, since the checks still decide.
func (e Entry) isConclusiveRun() bool {
	if e.Check == nil || e.Ran == nil || e.Ran.Incomplete {
		return false
	}
	return e.Check.Action != loop.Review || e.Ran.Verdict != result.Green
}

func (it *Iteration) addRun(run *CheckSummary, passed bool) {
	word := "pass"
	it.failure = nil
	if !passed {
		word = "fail"
		it.failure = run
	}
	if run.Action == loop.Rerun || run.Action == loop.RunComponentTests {
		it.narrowResult = word
		return
	}
	it.fullResult = word
	if passed && run.Action != loop.Final {
		it.passes++
	}
}

// Outcome says in words what came of the attempt.
func (it *Iteration) Outcome() string {
	switch {
	case it.Undone != nil:
		return "weakened a check, and was undone"
	case len(it.Attempt.Frozen) > 0:
		return "failed, since it changed frozen files, which were put back: " + strings.Join(it.Attempt.Frozen, ", ")
	case it.Measured != nil && it.Measured.Reverted:
		return "measured " + FormatValue(it.Measured.Value) + ", which is worse than the baseline, and was taken back"
	case it.failure == nil && it.fullResult == "":
		return "not verified"
	case it.failure == nil:
		return "passed " + text.Plural(it.passes, "time")
	case it.passes > 0:
		return "passed " + text.Plural(it.passes, "time") + ", then failed: " + it.failure.Signal
	}
	remaining := text.Plural(it.failure.Failures, "failure") + " left, the first being " + it.failure.Signal
	isAnotherFailure := it.before.Signal != it.failure.Signal && it.before.Kind != it.failure.Kind
	if it.before.Signal != "" && isAnotherFailure {
		return "the failure that it was given is gone; " + remaining
	}
	return remaining
}
