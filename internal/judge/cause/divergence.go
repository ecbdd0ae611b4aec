package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Divergence is the first place at which a failing run differs from a passing one.
type Divergence struct {
	// Step is the test's step there, and Line its line.
	Step string `json:"step"`
	Line int    `json:"line"`
	// Passing and Failing say what happened there in each run.
	Passing string `json:"passing"`
	Failing string `json:"failing"`
	// Cause is set when the difference itself shows one.
	Cause result.Cause `json:"cause,omitempty"`
}

// FindDivergence compares two traces of a test step by step. It returns nil if they show no difference.
func FindDivergence(failing, passing result.Trace) *Divergence {
	for i := range min(len(failing.Actions), len(passing.Actions)) {
		steps := stepPair{failing: failing.Actions[i], passing: passing.Actions[i]}
		difference := cmp.Or(
			steps.comparePlaces(),
			steps.compareRequests(failing.Requests, passing.Requests),
			steps.compareElements(),
			steps.compareOutcomes(),
		)
		if difference != nil {
			difference.Step = text.Line(steps.failing.Title, 120)
			difference.Line = steps.failing.At.Line
			return difference
		}
	}
	return nil
}

// stepPair is the step at one position in both runs. Its compare methods return nil if they see no difference.
type stepPair struct{ failing, passing result.Action }

func (s stepPair) comparePlaces() *Divergence {
	if s.failing.At == s.passing.At {
		return nil
	}
	return &Divergence{
		Passing: fmt.Sprintf("goes on at line %d", s.passing.At.Line),
		Failing: fmt.Sprintf("goes on at line %d", s.failing.At.Line),
	}
}

// compareRequests pairs each request that had started by the end of the step with the same one in the passing run.
func (s stepPair) compareRequests(failingRequests, passingRequests []result.Request) *Divergence {
	unpaired := slices.Clone(passingRequests)
	for _, failing := range failingRequests {
		if failing.Start > s.failing.End || isFavicon(failing) {
			continue
		}
		i := indexOfEndpoint(unpaired, failing)
		if i < 0 {
			continue
		}
		passing := unpaired[i]
		unpaired = slices.Delete(unpaired, i, i+1)
		if !hasResponse(passing) {
			continue
		}
		isAnswered := hasResponse(failing) && failing.End <= s.failing.End
		if isAnswered && s.responsesDiffer(failing, passing) {
			return &Divergence{Passing: describeResponse(passing), Failing: describeResponse(failing)}
		}
		if !isAnswered && s.delayMatters(failing, passing) {
			took := passing.End - passing.Start
			return &Divergence{
				Passing: fmt.Sprintf("%s had been answered, in %.0f ms", endpointOf(passing), took),
				Failing: endpointOf(failing) + " had not been answered",
				Cause:   result.TimingRace,
			}
		}
	}
	return nil
}

// responsesDiffer compares two responses. Bodies often differ in ids and times, so their exact text
// counts only at the step that failed.
func (s stepPair) responsesDiffer(failing, passing result.Request) bool {
	if failing.Status != passing.Status || pathOf(failing.Redirect) != pathOf(passing.Redirect) {
		return true
	}
	return listLength(failing.Body) != listLength(passing.Body) || s.failing.Failed && failing.Body != passing.Body
}

// delayMatters judges a request that the failing run was still waiting for at the end of the step. A late
// script or late data matters once the test acts on the page or reads it, if the passing run had it by then.
func (s stepPair) delayMatters(failing, passing result.Request) bool {
	if passing.End > s.passing.End || startsWithVerb(s.failing, "navigate", "goto", "wait") {
		return false
	}
	isMuchSlower := !hasResponse(failing) || failing.End-failing.Start > 2*(passing.End-passing.Start)
	return isMuchSlower && (failing.Data || isScript(failing))
}

func describeResponse(request result.Request) string {
	details := pathOf(request.Redirect) + text.Line(request.Body, 100)
	return strings.TrimSpace(fmt.Sprintf("%s → %d %s", endpointOf(request), request.Status, details))
}

// compareElements compares the elements that the step's locator found. A difference counts if the step
// failed, or if it clicked or typed on an element with another text.
func (s stepPair) compareElements() *Divergence {
	failing, passing := s.failing.Resolved, s.passing.Resolved
	if failing == passing || failing == "" || passing == "" {
		return nil
	}
	difference := &Divergence{Passing: "found " + text.Line(passing, 140), Failing: "found " + text.Line(failing, 140)}
	if s.failing.Failed {
		return difference
	}
	if isInput(s.failing) && elementText(failing) != elementText(passing) {
		difference.Cause = result.AmbiguousLocator
		return difference
	}
	return nil
}

func (s stepPair) compareOutcomes() *Divergence {
	if !s.failing.Failed || s.passing.Failed {
		return nil
	}
	return &Divergence{Passing: "passes", Failing: "fails, after the same steps and the same responses"}
}
