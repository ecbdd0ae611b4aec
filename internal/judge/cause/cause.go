// Package cause names why a test is flaky, and only where the evidence shows it.
//
// Start at Of, which tries a list of rules on one failure, its browser trace, and the code of the tests
// that ran before it. race.go, leak*.go, locator.go and config.go hold the rules of one cause each.
// divergence.go compares a failing trace with a passing one.
package cause

import (
	"slices"

	"github.com/nofudge/nofudge/internal/base/result"
)

// Diagnosis is a cause with the evidence for it. The zero value means that no cause was found.
type Diagnosis struct {
	Cause    result.Cause
	Evidence string
}

// Remedy says what to do about a cause.
func Remedy(cause result.Cause) string {
	switch cause {
	case result.TimingRace:
		return "Wait for the state itself, with an assertion that retries or a wait for the response. " +
			"If users can lose the same race, fix the product. A sleep, a longer timeout or a retry only hides it."
	case result.LeakedState:
		return "Give the test data of its own in a fixture, " +
			"and await the teardown of whichever test leaves the state behind."
	case result.AmbiguousLocator:
		return "Scope the locator to a named region, or match the name exactly. Taking the first match only hides it."
	case result.ConfigAuth:
		return "Repair what signs the test in or configures it: " +
			"the project, its stored session, the set-up step or the seed. The test's own steps are not at fault."
	}
	return ""
}

// Evidence is what one run shows about one failure. All but the Failure may be missing.
type Evidence struct {
	result.Failure
	// Output is what the test printed, and Page an outline of the web page when it failed.
	Output, Page string
	Trace        *result.Trace
	Setting      result.Setting
	// Own is what the test's code does, and Earlier the same for the tests that started before it.
	Own     Script
	Earlier []Script
	// PassedIn is another project of the run in which the same test passed.
	PassedIn string
}

// A rule returns the evidence for its cause, or "".
type rule struct {
	cause result.Cause
	find  func(failedRun) string
}

// Of names the cause of a failure.
func Of(evidence Evidence) Diagnosis {
	run, hasFailedStep := newFailedRun(evidence)
	rules := messageRules()
	if hasFailedStep {
		rules = append(rules, traceRules(run)...)
	}
	for _, r := range rules {
		if found := r.find(run); found != "" {
			return Diagnosis{Cause: r.cause, Evidence: found}
		}
	}
	return Diagnosis{}
}

// messageRules lists the rules for which the runner's own words are enough.
func messageRules() []rule {
	return []rule{
		{result.LeakedState, failedRun.findLeakedMatch},
		{result.AmbiguousLocator, failedRun.findSeveralMatches},
		{result.ConfigAuth, failedRun.findMissingSetting},
		{result.TimingRace, failedRun.findReportedRace},
	}
}

// traceRules lists the rules that read the trace, those with the most direct evidence first.
//
// An error in the product itself, on the server or in the page, explains a failure better than flakiness
// does. But a page may throw because a request was refused, and an exception that a retry did not repeat
// is no plain bug.
func traceRules(run failedRun) []rule {
	if slices.ContainsFunc(run.requests, isServerError) {
		return nil
	}
	rules := []rule{
		{result.LeakedState, failedRun.findSpentAllowance},
		{result.LeakedState, failedRun.findEndedSession},
		{result.ConfigAuth, failedRun.findRefusal},
		{result.LeakedState, failedRun.findDeletedResource},
		{result.LeakedState, failedRun.findConflict},
	}
	if slices.ContainsFunc(run.Trace.Console, isUncaught) && !run.passedOnRetry() {
		return rules
	}
	return append(rules, []rule{
		{result.LeakedState, failedRun.findLeftoverMock},
		{result.TimingRace, failedRun.findCutOffWrite},
		{result.TimingRace, failedRun.findRepliesOutOfOrder},
		{result.TimingRace, failedRun.findMissedResponse},
		{result.TimingRace, failedRun.findEarlyLook},
		{result.TimingRace, failedRun.findEarlyInput},
		{result.AmbiguousLocator, failedRun.findCover},
		{result.AmbiguousLocator, failedRun.findWrongPick},
		{result.LeakedState, failedRun.findLeftoverValue},
		{result.LeakedState, failedRun.findTakenValue},
		{result.LeakedState, failedRun.findExtraItems},
		{result.LeakedState, failedRun.findChangedSetting},
		{result.LeakedState, failedRun.findRemovedItem},
		{result.TimingRace, failedRun.findUnfinishedWork},
		{result.ConfigAuth, failedRun.findLesserAccount},
		{result.ConfigAuth, failedRun.findOtherProject},
		{result.ConfigAuth, failedRun.findBrowserSetting},
		{result.AmbiguousLocator, failedRun.findUnsteadyPick},
		{result.TimingRace, failedRun.findUnsteadyTiming},
	}...)
}
