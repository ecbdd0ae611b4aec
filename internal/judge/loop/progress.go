package loop

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

const (
	// defaultStalls is how many attempts in a row without a new set of failures end the run.
	defaultStalls = 2
	// defaultAttemptsPerComponent is how many failed attempts on a component end the work on it.
	defaultAttemptsPerComponent = 3
)

// AttemptsPerComponent returns how many attempts may fail on one component.
func (s State) AttemptsPerComponent() int {
	if s.Limits.Stalls == NoStallLimit {
		return s.Limits.Attempts + 1 // No run makes this many, so no component is given up.
	}
	return max(defaultAttemptsPerComponent, s.Limits.Stalls)
}

// FailedAttempts returns how many attempts have failed on a component.
func (s State) FailedAttempts(component string) int { return s.history.failedAttempts[component] }

// GivenUp reports whether work on a component has ended. It goes on while the effort can still be raised.
func (s State) GivenUp(component string) bool {
	return s.FailedAttempts(component) >= s.AttemptsPerComponent() && s.usedHighestEffort()
}

// usedHighestEffort reports whether the last attempt was made with the highest reasoning effort.
func (s State) usedHighestEffort() bool { return s.Attempts > s.Limits.Efforts }

// Targets returns the failures for the next attempt: those of the most urgent scope that has any left.
func (s State) Targets() []FailureKey {
	for _, scope := range []result.Scope{result.Prerequisite, result.TestInvalid, result.Feature, result.Environment} {
		var targets []FailureKey
		for _, failure := range s.Failures {
			if cmp.Or(failure.Scope, result.Feature) == scope && !s.GivenUp(failure.Component) {
				targets = append(targets, failure)
			}
		}
		if len(targets) > 0 {
			return targets
		}
	}
	return nil
}

func isInEnvironment(failure FailureKey) bool { return failure.Scope == result.Environment }

func isInCode(failure FailureKey) bool { return !isInEnvironment(failure) }

func isFlaky(failure FailureKey) bool { return failure.Flaky }

func (s State) afterFailure(run RunOutcome) State {
	if s.mustWaitForEnvironment(run) {
		return s.thenRecoverOrWait()
	}
	subject := s.subjectOf(run)
	passedBefore := s.Passes > 0 && subject == s.passingTree
	if passedBefore || slices.ContainsFunc(run.Failures, isFlaky) {
		s.FlakeSuspected = true
	}
	s.redSubjects = append(slices.Clip(s.redSubjects), subject)
	// If the attempt was taken back after an earlier run, this run is of the old files and earns it no credit.
	run.Reverted = s.attempt.reverted
	return s.recordFailures(run).attemptOrStop()
}

// mustWaitForEnvironment reports whether a red run is a matter for the environment and not for a worker.
func (s State) mustWaitForEnvironment(run RunOutcome) bool {
	if s.environment.overruled || !slices.ContainsFunc(run.Failures, isInEnvironment) {
		return false
	}
	if s.mayRecover() {
		return true
	}
	if slices.ContainsFunc(run.Failures, isInCode) {
		return false
	}
	// An edit can break a server so that it looks like an outage. A worker gets one try at mending that.
	return !s.attemptMayHaveCausedOutage(run) || !s.hasAttemptsLeft()
}

// attemptMayHaveCausedOutage reports whether an outage first showed right after a worker changed files.
func (s State) attemptMayHaveCausedOutage(run RunOutcome) bool {
	followsAttempt := s.attempt.needsScoring && s.Passes == 0
	isNewOutage := !slices.ContainsFunc(s.Failures, isInEnvironment)
	filesAreNew := !slices.Contains(s.redSubjects, run.Tree)
	return followsAttempt && isNewOutage && filesAreNew
}

// recordFailures makes a run's failures the current ones, after scoring the attempt that led to them.
func (s State) recordFailures(run RunOutcome) State {
	if s.attempt.needsScoring {
		s = s.scoreAttempt(run)
	}
	s.history.places = withPlacesOf(s.history.places, run.Failures)
	s.history.failureSets = append(slices.Clip(s.history.failureSets), fingerprint(run.Failures))
	s.Failures = run.Failures
	s.testsPassed = run.Passed
	s.canRerun = run.CanNarrow
	s.attempt.needsScoring = false
	s.attempt.reverted = false
	return s.withoutPasses()
}

// scoreAttempt compares the run after an attempt with the run before it. The attempt is a stall if it
// brought nothing new, and it failed on its components if it brought no progress.
func (s State) scoreAttempt(run RunOutcome) State {
	kept := !run.Reverted
	improved := run.Improved || kept && s.someTestGotFurther(run.Failures)
	failsInNewWay := kept && !slices.Contains(s.history.failureSets, fingerprint(run.Failures))
	if improved || failsInNewWay {
		s.history.stalls = 0
	} else {
		s.history.stalls++
	}
	if !improved && !s.fixedSomeFailure(run) {
		s.history.failedAttempts = s.countFailedAttempt(run.Failures)
	}
	return s
}

// fixedSomeFailure reports whether an attempt shrank the set of failures. A runner that stops at its
// first failure always shows one, so fixing that one and passing more tests counts too.
func (s State) fixedSomeFailure(run RunOutcome) bool {
	if len(run.Failures) < len(s.Failures) {
		return true
	}
	someStillFails := slices.ContainsFunc(run.Failures, func(failure FailureKey) bool {
		return slices.ContainsFunc(s.Failures, failure.isSameTest)
	})
	return !someStillFails && run.Passed > s.testsPassed
}

// countFailedAttempt returns the counts of failed attempts, with one more for each component that the
// worker was given and that still fails.
func (s State) countFailedAttempt(failures []FailureKey) map[string]int {
	wasTarget := map[string]bool{}
	for _, target := range s.attempt.targets {
		// With a goal, a failure without a component is the script that measures the goal. It cannot be given up.
		if target.Component != "" || !s.Limits.Goal {
			wasTarget[target.Component] = true
		}
	}
	counts := map[string]int{}
	maps.Copy(counts, s.history.failedAttempts)
	for _, failure := range failures {
		if wasTarget[failure.Component] {
			counts[failure.Component] = s.FailedAttempts(failure.Component) + 1
		}
	}
	return counts
}

// attemptOrStop decides whether there is another attempt, and whether the other model makes it.
func (s State) attemptOrStop() State {
	switch {
	case s.shouldEscalate():
		s.Escalated = true
		s.history.stalls = 0
		s.history.failedAttempts = nil
	case s.isStalled():
		return s.stop(result.NoProgress, "the last "+text.Plural(s.history.stalls, "attempt")+" made no progress")
	case s.gaveUpOnAll():
		reason := fmt.Sprintf("%d attempts were spent on each test file that still fails", s.AttemptsPerComponent())
		return s.stop(result.NoProgress, reason)
	case !s.hasAttemptsLeft():
		return s.stop(result.CapReached, "the limit of "+text.Plural(s.Limits.Attempts, "attempt")+" was reached")
	}
	return s.then(Work)
}

// shouldEscalate reports whether there is another model to try, and the first one is stuck.
func (s State) shouldEscalate() bool {
	if s.Limits.EscalateAfter <= 0 || s.Escalated || !s.hasAttemptsLeft() {
		return false
	}
	stalledEnough := s.usedHighestEffort() && s.history.stalls >= s.Limits.EscalateAfter
	return stalledEnough || s.attempt.timedOut || s.isStalled() || s.gaveUpOnAll()
}

func (s State) isStalled() bool {
	limit := cmp.Or(s.Limits.Stalls, defaultStalls)
	return limit != NoStallLimit && s.history.stalls >= limit && s.usedHighestEffort()
}

// gaveUpOnAll reports whether the code still fails, and no failure is left that a worker may try.
func (s State) gaveUpOnAll() bool {
	if !slices.ContainsFunc(s.Failures, isInCode) {
		return false
	}
	targets := s.Targets()
	if len(targets) == 0 {
		return true
	}
	onlyEnvironmentIsLeft := isInEnvironment(targets[0]) // All targets have the same scope.
	return onlyEnvironmentIsLeft && !s.environment.overruled
}

// fingerprint is equal for two runs with the same failures, in any order.
func fingerprint(failures []FailureKey) string {
	signatures := make([]string, len(failures))
	for i, failure := range failures {
		signatures[i] = failure.Signature
	}
	slices.Sort(signatures)
	return strings.Join(signatures, " ")
}
