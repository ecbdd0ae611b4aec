package cause

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// This file holds the rules for leaked state that makes the server turn a request down.

// findConflict finds a request that the server turned down for data that the test never made.
func (run failedRun) findConflict() string {
	for i, request := range run.requests {
		isConflict := request.Status == 409 || request.Status >= 400 && duplicateReply.in(request.Body)
		if isConflict && !mayHaveMadeIt(run.requests[:i], request) && !run.expectsRefusal(request) &&
			!run.mayClashWithItself(request) {
			return fmt.Sprintf("%s met data that this test never made: %d %s",
				endpointOf(request), request.Status, text.Line(request.Body, 100))
		}
	}
	return ""
}

// mayHaveMadeIt reports whether the test had sent the same request before, or the same data to another place.
func mayHaveMadeIt(earlier []result.Request, conflict result.Request) bool {
	values := sentValue.groups(conflict.Sent)
	return indexOfEndpoint(earlier, conflict) >= 0 || slices.ContainsFunc(earlier, func(request result.Request) bool {
		isStored := isWrite(request) && request.Status/100 == 2 && !signInPage.in(request.URL)
		return isStored && overlap(values, sentValue.groups(request.Sent))
	})
}

// sentValue captures a value of some length, in JSON or in a form.
var sentValue = newPattern(`(?:: ?"|=)([^"&]{4,})`)

// mayClashWithItself recognises an edit that is refused every time, although no earlier test touched the
// same page or sent the same value. The product may be taking the thing itself for the duplicate.
func (run failedRun) mayClashWithItself(request result.Request) bool {
	if !text.OneOf(request.Method, "PUT PATCH") || run.passedOnRetry() {
		return false
	}
	sent := haystackOf(request.Sent)
	for script, change := range run.earlierChanges(Enter, Choose, Send) {
		isSamePlace := run.visited(change.Target) || slices.ContainsFunc(script.Pages, run.visited)
		if isSamePlace || slices.ContainsFunc(change.Values, sent.has) {
			return false
		}
	}
	return true
}

// findSpentAllowance finds a lock or a rate limit that the test met on its first try.
func (run failedRun) findSpentAllowance() string {
	for i, request := range run.requests {
		isSpent := request.Status == 423 || request.Status == 429
		if isSpent && isFirstOfItsKind(run.requests[:i], request) && !run.expectsRefusal(request) {
			return fmt.Sprintf("%s got %d on this test's first try, so others had used up the allowance",
				endpointOf(request), request.Status)
		}
	}
	return ""
}

// isFirstOfItsKind reports whether the test had made no such request, and too few others to reach a limit.
func isFirstOfItsKind(earlier []result.Request, request result.Request) bool {
	const fewCalls = 5
	calls := slices.DeleteFunc(slices.Clone(earlier), func(other result.Request) bool { return !other.Data })
	return len(calls) < fewCalls && indexOfEndpoint(earlier, request) < 0
}

// findEndedSession finds a stored session that was refused after an earlier test had signed out.
func (run failedRun) findEndedSession() string {
	refusal := run.findRefusal()
	if refusal == "" || len(run.Earlier) == 0 || strings.HasSuffix(refusal, "403") {
		return ""
	}
	for script, change := range run.earlierChanges(Press, Send, Delete) {
		// A test that signs in by itself ends a session of its own.
		hasOwnSession := slices.ContainsFunc(script.Texts, signInPage.in)
		if signOut.in(change.Target) && !hasOwnSession && script.File == run.Own.File {
			return fmt.Sprintf("%s, after %s had signed out", refusal, describeTest(script))
		}
	}
	return ""
}

// findDeletedResource finds a request for something that is gone, and an earlier test that deleted it.
func (run failedRun) findDeletedResource() string {
	for _, request := range run.requests {
		if request.Status != 404 && request.Status != 410 || run.expectsRefusal(request) {
			continue
		}
		gone := pathOf(request.URL)
		for script, change := range run.earlierChanges(Press, Delete, Send) {
			isRemoval := change.Verb == Delete || removal.in(change.Target)
			namesIt := func(other string) bool { return isSameResource(other, gone) }
			if isRemoval && (namesIt(change.Target) || slices.ContainsFunc(script.Pages, namesIt)) {
				return fmt.Sprintf("%s got %d, and %s deletes it",
					endpointOf(request), request.Status, describeTest(script))
			}
		}
	}
	return ""
}

// isSameResource reports whether two paths, such as /api/cards/8 and /cards/8/edit, name one thing.
func isSameResource(a, b string) bool {
	if !strings.Contains(a, "/") {
		return false
	}
	a = pathOf(a)
	id := path.Base(a)
	kind := path.Base(path.Dir(a))
	parts := strings.Split(b, "/")
	at := slices.Index(parts, id)
	// One path may shorten the kind, as /c/8 does.
	return at > 0 && parts[at-1] != "" && (strings.HasPrefix(kind, parts[at-1]) || strings.HasPrefix(parts[at-1], kind))
}
