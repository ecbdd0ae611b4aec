package cause

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
)

// failedRun is a failure with its trace up to the step that failed.
type failedRun struct {
	Evidence
	earlierSteps []result.Action
	failedStep   result.Action
	// requests are those that had started by the end of the failed step.
	requests []result.Request
}

// These bound the requests and the steps that the rules compare with each other. The last ones are kept.
const (
	maxRequests = 150
	maxSteps    = 60
)

// newFailedRun cuts a trace at the last step that failed. An earlier failure was caught, or was a soft
// assertion. It returns false if there is no trace, or no step failed.
func newFailedRun(evidence Evidence) (failedRun, bool) {
	run := failedRun{Evidence: evidence}
	if evidence.Trace == nil {
		return run, false
	}
	for i, step := range slices.Backward(evidence.Trace.Actions) {
		if !step.Failed {
			continue
		}
		run.earlierSteps = evidence.Trace.Actions[max(0, i-maxSteps):i]
		run.failedStep = step
		requests := slices.DeleteFunc(slices.Clone(evidence.Trace.Requests), func(request result.Request) bool {
			return request.Start > step.End || isFavicon(request)
		})
		run.requests = requests[max(0, len(requests)-maxRequests):]
		return run, true
	}
	return run, false
}

func (run failedRun) passedOnRetry() bool { return run.Kind == result.FlakeSuspect }

// failedAgain reports whether a retry failed too, which speaks against chance.
func (run failedRun) failedAgain() bool { return run.Setting.Retried && !run.passedOnRetry() }

// lastStep returns the last of the earlier steps that is of some kind, or the zero step.
func (run failedRun) lastStep(isOfKind func(result.Action) bool) result.Action {
	for _, step := range slices.Backward(run.earlierSteps) {
		if isOfKind(step) {
			return step
		}
	}
	return result.Action{}
}

// lastInteraction returns the time at which the test last did something to the product, other than look at it.
func (run failedRun) lastInteraction() float64 { return run.lastStep(isInteraction).Start }

// hasWritten reports whether the test has changed anything on the server, other than by signing in.
func (run failedRun) hasWritten() bool {
	return slices.ContainsFunc(run.requests, func(request result.Request) bool {
		return isWrite(request) && !isBackground(request) && !signInPage.in(request.URL)
	})
}

// These patterns read Playwright's messages. A line of a difference is indented, and its heading is not.
var (
	expectedValue = newPattern(`(?m)^Expected[a-z ]*: +(.*)`)
	receivedValue = newPattern(`(?m)^Received[a-z ]*: +(.*)`)
	missingLine   = newPattern(`(?m)^-  +(.*)`)
	extraLine     = newPattern(`(?m)^\+  +(.*)`)
	quotedName    = newPattern(`(?:name: |hasText: |getBy(?:Text|Label|Title|Placeholder|AltText)\()['/]([^'/]+)`)
	notFound      = newPattern(`element\(s\) not found|<element\(s\) not found>|did not find some options`)
)

// elementStates are what an assertion expects of an element, apart from its text.
var elementStates = []string{"visible", "hidden", "checked", "unchecked", "enabled", "disabled", "attached", "empty"}

// expected returns the value that the failed assertion expected, or "".
func (run failedRun) expected() string { return expectedValue.group(run.Message) }

// received returns the value that the failed assertion got, or "".
func (run failedRun) received() string { return receivedValue.group(run.Message) }

// wanted returns the text that the failed step was looking for: what it expected, or else the names in its locator.
func (run failedRun) wanted() string {
	parts := missingLine.groups(run.Message)
	expected := strings.TrimPrefix(run.expected(), "not ")
	if expected != "" && !slices.Contains(elementStates, expected) {
		parts = append(parts, expected)
	}
	if len(parts) == 0 {
		parts = quotedName.groups(run.failedStep.Title)
	}
	return strings.Join(parts, " ")
}

// unwanted returns the text that the failed step got and did not expect.
func (run failedRun) unwanted() string {
	return strings.Join(append(extraLine.groups(run.Message), run.received()), " ")
}

// surplus returns by how much a number was higher than expected. It is 0 if the values were no numbers.
func (run failedRun) surplus() int {
	want, wantErr := strconv.Atoi(run.expected())
	got, gotErr := strconv.Atoi(run.received())
	if wantErr != nil || gotErr != nil {
		return 0
	}
	return got - want
}

// foundNothing reports whether the failed step's locator never got what it was looking for.
func (run failedRun) foundNothing() bool {
	waitedInVain := isInput(run.failedStep) && run.failedStep.Resolved == ""
	return waitedInVain || notFound.in(run.Message)
}

// topics returns the words that say what the test was working on.
func (run failedRun) topics() []string {
	texts := []string{run.failedStep.Title, run.wanted()}
	for _, request := range run.requests {
		if request.Data || request.Page {
			texts = append(texts, pathOf(request.URL))
		}
	}
	return topicsOf(texts...)
}

// visited reports whether the test asked for a path.
func (run failedRun) visited(path string) bool {
	return slices.ContainsFunc(run.requests, func(request result.Request) bool { return pathOf(request.URL) == path })
}
