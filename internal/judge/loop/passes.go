package loop

import (
	"slices"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// afterPass counts a passing run. Green takes several passes in a row, all of the same files.
func (s State) afterPass(run RunOutcome) State {
	// A goal asks for a change, so checks that pass before the first attempt do not show that it is met.
	if s.Limits.Goal && s.Attempts == 0 {
		return s.then(Work)
	}
	if run.Flaky || slices.Contains(s.redSubjects, s.subjectOf(run)) {
		s.FlakeSuspected = true
	}
	editedDuringRun := len(run.Edited) > 0
	editedSinceLastPass := s.Passes > 0 && run.Tree != s.passingTree
	if editedDuringRun || editedSinceLastPass {
		s = s.withoutPasses()
		s.history.restarts++
		if s.history.restarts >= maxRestarts {
			const reason = "files keep changing while the checks run, so no two passes were of the same tree"
			return s.stop(result.NoProgress, reason)
		}
		// Only an undisturbed run of the full command can be the first pass of the new files.
		if editedDuringRun || s.Action != Verify {
			return s.then(Verify)
		}
	}
	if s.Action != Final {
		s.Passes++
		s.passingTree = run.Tree
		s.Narrowed = s.Narrowed || s.Action == Repeat
		s.nothingToRepeat = run.NothingToRepeat
	}
	return s.passAgainOrStop(run)
}

func (s State) passAgainOrStop(run RunOutcome) State {
	if s.Passes < s.RequiredPasses() {
		if run.CanNarrow || s.Action == Repeat {
			return s.then(Repeat)
		}
		return s.then(Verify)
	}
	if s.Limits.Final && s.Action != Final {
		return s.then(Final)
	}
	s.Failures = nil
	return s.stop(result.Green, s.DescribePasses())
}

// DescribePasses says how many passes there were, and how much of the command they ran.
func (s State) DescribePasses() string {
	passes := text.Plural(s.Passes, "pass")
	switch {
	case s.Narrowed:
		return passes + " in a row (the repeats ran only the affected tests)"
	case s.Passes < s.Limits.Passes && s.nothingToRepeat:
		return passes + " (the change affects no test, so nothing was repeated)"
	}
	return passes + " in a row"
}

// subjectOf says what a run tested. It is equal for two runs whose results should agree: they had the
// same files, and neither ran a command of its own, as the final gate and a review do.
func (s State) subjectOf(run RunOutcome) string {
	if s.Action == Final || s.Action == Review || s.Action == RunComponentTests {
		return string(s.Action) + run.Tree
	}
	return run.Tree
}
