package cause

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// This file holds the rules for a test or a page that depends on the order in which things finish.

// These times are in milliseconds.
const (
	// instantStep is the time below which a failed assertion cannot have retried.
	instantStep = 200
	// slowReply is the time from which a request is slow enough for a test to overtake it.
	slowReply = 400
)

var (
	dataRace   = newPattern(`WARNING: DATA RACE|race detected during execution`)
	movingPage = newPattern(`(Execution context was destroyed|interrupted by another navigation|` +
		`[Ee]lement (?:was detached from|is not attached to) the DOM)`)
	busyCover = newPattern(`(?i)spinner|loading|loader|busy|skeleton`)
)

// findReportedRace finds a race that the runner itself has seen.
func (run failedRun) findReportedRace() string {
	if dataRace.in(run.Message + run.Output) {
		return "the race detector reports a data race"
	}
	if said := movingPage.group(run.Message); said != "" && !run.failedAgain() {
		return "the page changed under the test: " + said
	}
	if cover := coveringElement.group(run.Message); busyCover.in(cover) && !run.failedAgain() {
		return "the page was still busy: " + text.Line(cover, 100)
	}
	return ""
}

// findCutOffWrite finds a request that was still saving something when the page was left, or read again.
func (run failedRun) findCutOffWrite() string {
	for _, write := range run.requests {
		if !isWrite(write) || write.Page || isBackground(write) || run.showsReplyTo(write) {
			continue
		}
		for _, next := range run.requests {
			if next.Start <= write.Start || isWrite(next) {
				continue
			}
			if next.Page && wasGivenUpFor(write, next) {
				return fmt.Sprintf("%s was cut off by the navigation to %s", endpointOf(write), pathOf(next.URL))
			}
			if hasResponse(write) && next.End >= write.End || write.Aborted != "" {
				continue
			}
			readsTheSame := overlap(topicsOf(pathOf(next.URL)), topicsOf(pathOf(write.URL)))
			isReload := next.Page && slices.ContainsFunc(run.earlierSteps, func(step result.Action) bool {
				return isNavigation(step) && step.Start > write.Start && step.Start <= next.Start
			})
			isTooEarly := next.Data && readsTheSame || isReload
			if isTooEarly && hasResponse(next) && !wasServedLater(next, run.requestsAfter(write.End)) {
				return fmt.Sprintf("%s was answered before %s had finished", endpointOf(next), endpointOf(write))
			}
		}
	}
	return ""
}

// showsReplyTo reports whether the wrong value that the test got came from the reply to a request. That request
// was then done in time, even if the browser noted its end late.
func (run failedRun) showsReplyTo(request result.Request) bool {
	wrong := without(topicsOf(run.received()), topicsOf(run.expected()))
	return len(wrong) > 0 && len(without(wrong, topicsOf(request.Body))) == 0
}

// wasGivenUpFor reports whether the browser dropped a request as it went to another page. It does that a
// moment before or after it asks for the page.
func wasGivenUpFor(request, page result.Request) bool {
	const moment = 200
	isCancelled := strings.Contains(request.Aborted, "ABORTED") || strings.Contains(request.Aborted, "cancel")
	return !hasResponse(request) && (request.Aborted == "" || isCancelled && page.Start < request.End+moment)
}

// requestsAfter returns the requests that started after a time. A time that the trace does not know has none.
func (run failedRun) requestsAfter(time float64) []result.Request {
	return slices.DeleteFunc(slices.Clone(run.requests), func(request result.Request) bool {
		return request.Start <= time || !hasResponse(request)
	})
}

// findRepliesOutOfOrder finds two different requests of one kind, of which the older was answered last.
func (run failedRun) findRepliesOutOfOrder() string {
	for i, older := range run.requests {
		for _, newer := range run.requests[i+1:] {
			bothAnswered := hasResponse(older) && hasResponse(newer) && older.End <= run.failedStep.End
			if !older.Data || !bothAnswered || newer.End >= older.End || isBackground(older) {
				continue
			}
			if run.areRivals(older, newer) && (isWrite(older) || older.Body != newer.Body) {
				return fmt.Sprintf("the reply to %s came %.0f ms after that to the later %s",
					describeAddress(older), older.End-newer.End, describeAddress(newer))
			}
		}
	}
	return ""
}

// areRivals reports whether the test asked for one thing and then for another of its kind. A page that
// asks for several things at once has no such rivals.
func (run failedRun) areRivals(older, newer result.Request) bool {
	olderPath, newerPath := pathOf(older.URL), pathOf(newer.URL)
	isSameKind := path.Dir(olderPath) == path.Dir(newerPath) && len(topicsOf(path.Dir(olderPath))) > 0
	if older.Method != newer.Method || olderPath != newerPath && !isSameKind {
		return false
	}
	return slices.ContainsFunc(run.earlierSteps, func(step result.Action) bool {
		// One step that types key by key sends a request for each.
		typesBoth := olderPath == newerPath && isTyping(step) && step.End > older.Start
		return isInput(step) && step.Start < newer.Start && (step.Start > older.Start || typesBoth)
	})
}

func describeAddress(request result.Request) string {
	if _, query, hasQuery := strings.Cut(request.URL, "?"); hasQuery {
		return endpointOf(request) + "?" + text.Line(query, 40)
	}
	return endpointOf(request)
}

var awaitedAddress = newPattern(`waiting for (?:response|request) "?(.*)`)

// findMissedResponse finds a wait for a request that began when the request was already over.
func (run failedRun) findMissedResponse() string {
	if !strings.Contains(run.Message, "waitForResponse") && !strings.Contains(run.Message, "waitForRequest") {
		return ""
	}
	awaited := topicsOf(awaitedAddress.group(run.Message))
	// A wait that goes by a function names no address. Then only a request that an input caused can be meant.
	since := run.lastStep(isInteraction)
	if len(awaited) == 0 && !isInput(since) {
		return ""
	}
	for _, request := range slices.Backward(run.requests) {
		isOver := hasResponse(request) && request.Start >= since.Start && request.Start < run.failedStep.Start
		if request.Data && isOver && len(without(awaited, topicsOf(request.URL))) == 0 {
			return fmt.Sprintf("%s was over before the test began to wait for it, at line %d",
				endpointOf(request), run.failedStep.At.Line)
		}
	}
	return ""
}

// isReading reports whether a step reads a value from the page once, as textContent does.
func isReading(step result.Action) bool {
	return !isInteraction(step) && !startsWithVerb(step, "expect", "wait")
}

// lastLookAtPage returns the time at which the test last read the page. An assertion that fails at once,
// right after a step such as textContent, only compares the value which that step had read.
func (run failedRun) lastLookAtPage() float64 {
	failedAtOnce := run.failedStep.End-run.failedStep.Start < instantStep
	if failedAtOnce && len(run.earlierSteps) > 0 {
		if previous := run.earlierSteps[len(run.earlierSteps)-1]; isReading(previous) {
			return previous.End
		}
	}
	return run.failedStep.End
}

// findEarlyLook finds data that the page had asked for, and that had not come when the test looked.
func (run failedRun) findEarlyLook() string {
	lookedAt := run.lastLookAtPage()
	waitedInVainTwice := lookedAt == run.failedStep.End && run.failedAgain()
	// Late data says more than a late script, so the requests for data are tried first.
	others := slices.DeleteFunc(slices.Clone(run.requests), func(request result.Request) bool { return request.Data })
	data := slices.DeleteFunc(slices.Clone(run.requests), func(request result.Request) bool { return !request.Data })
	for _, request := range slices.Concat(data, others) {
		if !request.Data && !request.Page && !isScript(request) || isBackground(request) {
			continue
		}
		if request.Start < run.lastInteraction() || request.Start >= lookedAt {
			continue
		}
		abortedEarly := request.Aborted != "" && request.End < run.failedStep.End
		neverAnswered := !hasResponse(request) && !abortedEarly
		// A request that hangs in every attempt is a bug.
		if neverAnswered && !waitedInVainTwice || request.End > lookedAt {
			return fmt.Sprintf("%s had not been answered when the test looked, at line %d",
				endpointOf(request), run.failedStep.At.Line)
		}
	}
	return ""
}

// findEarlyInput finds a step that clicked or typed while the page was still loading a script or its data.
func (run failedRun) findEarlyInput() string {
	for _, request := range run.requests {
		for _, step := range run.earlierSteps {
			if !isInput(step) || request.Start >= step.Start || hasResponse(request) && request.End <= step.Start {
				continue
			}
			if isScript(request) && request.Status == 200 && request.End > step.End {
				return fmt.Sprintf("%s arrived %.0f ms after the step at line %d, which the page could not yet handle",
					endpointOf(request), request.End-step.End, step.At.Line)
			}
			if request.Data && !isBackground(request) && run.wasUndoneBy(step, request) {
				return fmt.Sprintf("the step at line %d came before the reply to %s, and had no lasting effect",
					step.At.Line, endpointOf(request))
			}
		}
	}
	return ""
}

var typedValue = newPattern(`^\w[\w ]* "(.+?)"`)

// wasUndoneBy reports whether a step came too early for a slow reply: the value that it typed was lost, or
// the page did nothing about its click.
func (run failedRun) wasUndoneBy(step result.Action, request result.Request) bool {
	if hasResponse(request) && tookOf(request) < slowReply {
		return false
	}
	if run.passedOnRetry() {
		return true
	}
	later := run.requestsAfter(step.Start)
	if typed := typedValue.group(step.Title); typed != "" && isTyping(step) {
		wasSent := slices.ContainsFunc(later, func(next result.Request) bool {
			return haystackOf(next.Sent, next.URL).has(typed)
		})
		return !isWrite(request) && !wasSent && haystackOf(run.wanted()).has(typed)
	}
	return len(later) == 0 && request.End > step.End && !run.failedAgain()
}

var (
	stillWorking = newPattern(`(?i)\b(processing|running|queued|in.progress|generating|preparing|syncing)\b`)
	stillWaiting = newPattern(`(?i)\b(pending|saving|loading|calculating|updating|waiting)\b`)
)

// findUnfinishedWork finds a test that started some work on the server, and looked before it was done.
func (run failedRun) findUnfinishedWork() string {
	if run.failedAgain() {
		return ""
	}
	subjects := run.subjects()
	for _, request := range run.requests {
		isWanted := request.FromTest || overlap(topicsOf(pathOf(request.URL)), subjects)
		if request.Status == 202 && isWanted && !text.OneOf(run.expected(), "200 201") {
			return fmt.Sprintf("%s was only accepted, with 202, and the test did not wait for the work",
				endpointOf(request))
		}
	}
	state := stillWorking.group(run.unwanted())
	if state == "" && run.passedOnRetry() {
		state = stillWaiting.group(run.unwanted())
	}
	if state != "" && (run.hasWritten() || run.passedOnRetry()) && !haystackOf(run.wanted()).has(state) {
		return fmt.Sprintf("the product still said %q when the test gave up", state)
	}
	return ""
}

// subjects returns the words of the test's title, its last input and its failed step.
func (run failedRun) subjects() []string {
	return topicsOf(run.Name(), run.lastStep(isInput).Title, run.failedStep.Title, run.wanted())
}

// findUnsteadyTiming finds a sign that time mattered, in a test that passed on a retry.
func (run failedRun) findUnsteadyTiming() string {
	lookedOnlyOnce := run.lastLookAtPage() != run.failedStep.End
	wanted := run.wanted()
	// The outline is taken a moment after the failure.
	cameLater := len(topicsOf(wanted)) > 0 && haystackOf(run.Page).has(wanted) &&
		!haystackOf(run.unwanted()).has(wanted)
	// The wanted text may have been elsewhere all along, unless what the test got has gone.
	wasReplaced := !haystackOf(run.Page).has(run.unwanted())
	if lookedOnlyOnce && cameLater && wasReplaced && !run.failedAgain() {
		return fmt.Sprintf("the test looked once, at line %d, and a moment later the page showed %s",
			run.failedStep.At.Line, text.Line(wanted, 60))
	}
	if !run.passedOnRetry() {
		return ""
	}
	if sleep := run.lastStep(isSleep); sleep.Title != "" {
		return fmt.Sprintf("the test waits a fixed time at line %d, and passed on a retry", sleep.At.Line)
	}
	for _, request := range run.requests {
		if tookOf(request) >= 2*slowReply && !isBackground(request) {
			return fmt.Sprintf("%s took %.0f ms, and the test passed on a retry", endpointOf(request), tookOf(request))
		}
	}
	if strings.Contains(run.Message, "element is not stable") {
		return "the element was still moving, and the test passed on a retry"
	}
	return ""
}
