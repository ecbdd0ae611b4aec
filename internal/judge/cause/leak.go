package cause

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// This file holds the rules for state that another test, or an earlier run, left behind. Most of them
// link something that this test saw to a step in the code of an earlier one.

var (
	duplicateReply = newPattern(`(?i)already|been taken|is taken|has a pending|duplicate|unique constraint`)
	// turnedDown matches a page that says that something cannot be had.
	turnedDown = newPattern(`(?i)taken|already|another|unavailable|not available|no longer|exists|in use|sold out|used`)
	// passingField matches a field whose value is not stored.
	passingField = newPattern(`(?i)search|filter|query|find|\bq\b|user|login|password`)
	removal      = newPattern(`(?i)delete|remove|archive|revoke|trash|deactivate|(?:cancel|clear) \w`)
	// pageControl matches a locator for a part of the page, as opposed to an item of its data.
	pageControl  = newPattern(`getByRole\('(?:button|textbox|searchbox|dialog|alert|status|tab|banner|navigation)'`)
	settingsPage = newPattern(`(?i)setting|preference|option|config|flag|feature`)
)

// earlierChanges yields the changes of the earlier tests that have one of some verbs, the latest test first.
func (run failedRun) earlierChanges(verbs ...Verb) iter.Seq2[Script, Change] {
	return func(yield func(Script, Change) bool) {
		for _, script := range slices.Backward(run.Earlier) {
			for _, change := range script.Changes {
				if slices.Contains(verbs, change.Verb) && !yield(script, change) {
					return
				}
			}
		}
	}
}

func describeTest(script Script) string {
	return fmt.Sprintf("the earlier test %q", text.Line(script.Name, 80))
}

// quote names a value from a test's code. It may be a password, so it is spelt out only if the dossier shows it anyway.
func (run failedRun) quote(value string) string {
	shown := []string{run.Message, run.Page}
	for _, step := range run.earlierSteps {
		shown = append(shown, step.Title)
	}
	if !strings.Contains(strings.Join(shown, "\n"), value) {
		return "a value"
	}
	return strconv.Quote(text.Line(value, 60))
}

// isRelated reports whether an earlier test worked on the same part of the product.
func (run failedRun) isRelated(script Script, topics []string) bool {
	return overlap(script.topics(), topics) || slices.ContainsFunc(script.Pages, run.visited)
}

// sharesPage reports whether the test got a page that an earlier test of its file had used.
func (run failedRun) sharesPage(script Script) bool {
	return run.Trace != nil && run.Trace.InheritsPage && script.File == run.Own.File
}

// findConflict finds a request that the server turned down for data that the test never made.
func (run failedRun) findConflict() string {
	for i, request := range run.requests {
		isConflict := request.Status == 409 || request.Status >= 400 && duplicateReply.in(request.Body)
		if isConflict && !mayHaveMadeIt(run.requests[:i], request) && !run.expectsRefusal(request) && !run.mayClashWithItself(request) {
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
				return fmt.Sprintf("%s got %d, and %s deletes it", endpointOf(request), request.Status, describeTest(script))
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

// findRemovedItem finds something that should have been there from the start, and an earlier test that
// removes that very thing, or deletes one of its kind.
func (run failedRun) findRemovedItem() string {
	lacksItem := run.foundNothing() || run.surplus() < 0 || missingLine.in(run.Message) && !extraLine.in(run.Message)
	wanted, topics := run.wanted(), run.topics()
	// If the server still sends it, the page has failed to show it.
	isStillSent := len(topicsOf(wanted)) > 0 && slices.ContainsFunc(run.requests, func(request result.Request) bool {
		return haystackOf(request.Body).has(wanted)
	})
	// An address that is not found has a rule of its own, which asks for the very same one.
	isNotFound := slices.ContainsFunc(run.requests, func(request result.Request) bool { return request.Status == 404 })
	if !lacksItem || run.hasWritten() || isStillSent || isNotFound {
		return ""
	}
	onlyLooked := !slices.ContainsFunc(run.earlierSteps, isInput)
	looksForData := !pageControl.in(run.failedStep.Title)
	for script, change := range run.earlierChanges(Press, Delete) {
		if change.Verb == Press && !removal.in(change.Target) || !run.isRelated(script, topics) {
			continue
		}
		namesIt := slices.ContainsFunc(script.Texts, func(named string) bool {
			return len(topicsOf(named)) > 0 && !removal.in(named) && haystackOf(wanted).has(named)
		})
		isOfItsKind := change.Verb == Delete && overlap(topicsOf(change.Target), topics) ||
			slices.ContainsFunc(script.Pages, run.visited)
		if namesIt || isOfItsKind && onlyLooked && looksForData {
			return fmt.Sprintf("something was missing from the start, and %s removes one of its kind (%s)",
				describeTest(script), text.Line(change.Target, 60))
		}
	}
	return ""
}

// findLeftoverValue finds a value that an earlier test entered, in what this test got and did not expect.
func (run failedRun) findLeftoverValue() string {
	unwanted := haystackOf(run.unwanted())
	// A count does not say which item is too many, so there all that the test was shown is searched.
	shown := haystackOf(run.shownTexts()...)
	hasTooMany := run.surplus() > 0 || numbersRose(run.expected(), run.received()) ||
		text.OneOf(run.expected(), "hidden empty") || run.expected() == "not visible"
	own := haystackOf(slices.Concat(run.Own.Texts, run.sentTexts())...)
	topics := run.topics()
	for script, change := range run.earlierChanges(Enter, Choose, Send) {
		sharesPage := run.sharesPage(script)
		isStored := change.Verb == Send || script.does(Press) && !passingField.in(change.Target)
		if !isStored && !sharesPage || signInPage.in(change.Target) {
			continue
		}
		for _, value := range change.Values {
			// A number or an option may be there by chance, so it must be in a place that is named alike.
			isDistinct := change.Verb != Choose && len(topicsOf(value)) > 0
			isNamedAlike := overlap(topicsOf(change.Target), topicsOf(run.failedStep.Title, run.wanted()))
			isRelated := sharesPage || run.isRelated(script, topics)
			isInResult := unwanted.has(value) && (isDistinct && isRelated || isNamedAlike)
			isOnPage := (hasTooMany || sharesPage) && isDistinct && isRelated && shown.has(value)
			if (isInResult || isOnPage) && !own.has(value) {
				return fmt.Sprintf("%s is there, which %s enters and this one does not", run.quote(value), describeTest(script))
			}
		}
	}
	return ""
}

var number = newPattern(`(\d+)`)

// numbersRose reports whether two texts, such as "2 items" and "3 items", differ only in a number that went up.
func numbersRose(expected, received string) bool {
	isSameText := number().ReplaceAllString(expected, "") == number().ReplaceAllString(received, "")
	if !isSameText || len(number.groups(expected)) != 1 {
		return false
	}
	want, got := number.group(expected), number.group(received)
	return len(got) > len(want) || len(got) == len(want) && got > want
}

// shownTexts returns the page's outline, the data that the test was sent, and the addresses that it asked for.
func (run failedRun) shownTexts() []string {
	texts := []string{run.Page}
	for _, request := range run.requests {
		texts = append(texts, request.URL, request.Body)
	}
	return texts
}

// sentTexts returns what the test typed and sent.
func (run failedRun) sentTexts() []string {
	var texts []string
	for _, step := range run.earlierSteps {
		texts = append(texts, step.Title)
	}
	for _, request := range run.requests {
		texts = append(texts, request.Sent)
	}
	return texts
}

// findLeakedMatch finds a locator with two matches, because an earlier test made the same thing as this one.
func (run failedRun) findLeakedMatch() string {
	if !strictModeViolation.in(run.Message) || !run.matchesAreIdentical() {
		return ""
	}
	locator := haystackOf(strictModeViolation.group(run.Message))
	for script, change := range run.earlierChanges(Enter, Send) {
		for _, value := range change.Values {
			if len(topicsOf(value)) > 0 && !passingField.in(change.Target) && locator.has(value) {
				return fmt.Sprintf("%s is there twice, and %s enters it", run.quote(value), describeTest(script))
			}
		}
	}
	return ""
}

// findTakenValue finds a value that the page turned down, after an earlier test had submitted the same.
func (run failedRun) findTakenValue() string {
	answer := run.unwanted() + " " + run.failedStep.Resolved
	if !turnedDown.in(answer) || turnedDown.in(run.wanted()) {
		return ""
	}
	topics, own := run.topics(), haystackOf(run.Own.Texts...)
	for script, change := range run.earlierChanges(Enter, Choose, Send, Press) {
		// A button such as "Seat 12A" is a value too, but not one such as "Save".
		values := change.Values
		if change.Verb == Press && number.in(change.Target) {
			values = []string{change.Target}
		}
		for _, value := range values {
			if own.has(value) && run.isRelated(script, topics) {
				return fmt.Sprintf("%s was turned down, and %s submits it too", run.quote(value), describeTest(script))
			}
		}
	}
	return ""
}

// findExtraItems finds a list that was not empty before the test had made anything.
func (run failedRun) findExtraItems() string {
	for _, request := range run.requests {
		if isWrite(request) { // From here on, the test may have made the data itself.
			break
		}
		items := listLength(request.Body)
		if items > 0 && request.Status == 200 && run.isExplainedByExtraItems(items) {
			return fmt.Sprintf("%s returned %s before the test had made any: %s",
				endpointOf(request), text.Plural(items, "item"), text.Line(request.Body, 100))
		}
	}
	return ""
}

var emptyState = newPattern(`(?i)\bempty\b|^no \w|nothing`)

// isExplainedByExtraItems reports whether the assertion would hold without the items that were there
// at the start. Either the test made some items and counted exactly that many too many, or it did
// nothing and expected none.
func (run failedRun) isExplainedByExtraItems(items int) bool {
	if slices.ContainsFunc(run.requests, isWrite) {
		return run.expected() != "0" && run.surplus() == items
	}
	wantsNone := run.expected() == "0" && run.surplus() > 0 || emptyState.in(strings.Trim(run.wanted(), `"`)) ||
		strings.Contains(run.Message, "toBeEmpty") || strings.Contains(run.Message, "- Array []")
	return wantsNone && !slices.ContainsFunc(run.earlierSteps, isInput)
}

// findLeftoverMock finds a request that was answered by a route which only an earlier test sets.
func (run failedRun) findLeftoverMock() string {
	at := slices.IndexFunc(run.requests, func(request result.Request) bool { return request.Mocked })
	if at < 0 || run.Own.does(Mock) {
		return ""
	}
	for script, change := range run.earlierChanges(Mock) {
		if run.sharesPage(script) && overlap(topicsOf(change.Target), topicsOf(pathOf(run.requests[at].URL))) {
			return fmt.Sprintf("%s was answered by the route of %s", endpointOf(run.requests[at]), describeTest(script))
		}
	}
	return ""
}

// findChangedSetting finds a setting that an earlier test changed, and whose new value this test was sent.
func (run failedRun) findChangedSetting() string {
	if run.hasWritten() || run.passedOnRetry() {
		return ""
	}
	settings, own := run.receivedSettings(), haystackOf(run.Own.Texts...)
	for script, change := range run.earlierChanges(Choose, Send) {
		if !settingsPage.in(strings.Join(script.Pages, " ") + " " + change.Target) {
			continue
		}
		target := topicsOf(change.Target)
		// A change without a value ticks a box.
		values := []haystack{haystackOf("true")}
		if len(change.Values) > 0 {
			values = nil
		}
		for _, value := range change.Values {
			values = append(values, haystackOf(value))
		}
		for _, setting := range settings {
			isSetByIt := change.Verb == Send && len(change.Values) > 0 || overlap(setting.topics, target)
			if isSetByIt && slices.Contains(values, setting.value) && !own.has(setting.pair) {
				return fmt.Sprintf("%s returned %s, which %s sets", setting.endpoint, setting.pair, describeTest(script))
			}
		}
	}
	return ""
}

// A setting is a pair in a JSON response, such as "currency":"EUR".
type setting struct {
	endpoint, pair string
	// topics are the words of its key.
	topics []string
	value  haystack
}

// jsonPair captures a pair whose value is true or a short text. A longer one is no setting, and may be a secret.
var jsonPair = newPattern(`("\w+": ?(?:true|"[^"]{1,12}"))`)

// receivedSettings returns the first pairs that the test was sent.
func (run failedRun) receivedSettings() []setting {
	const maxSettings = 200
	var settings []setting
	for _, request := range run.requests {
		for _, pair := range jsonPair.groups(request.Body) {
			if len(settings) == maxSettings {
				return settings
			}
			key, value, _ := strings.Cut(pair, ":")
			settings = append(settings, setting{endpointOf(request), pair, topicsOf(key), haystackOf(value)})
		}
	}
	return settings
}
