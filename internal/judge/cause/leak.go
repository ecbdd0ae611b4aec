package cause

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// This file holds the rules for state that another test, or an earlier run, left behind. Most of them
// link something that this test saw to a step in the code of an earlier one. The other leak_*.go have more.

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
			isTelling := isDistinct && (sharesPage || run.isRelated(script, topics))
			isInResult := unwanted.has(value) && (isTelling || isNamedAlike)
			isOnPage := (hasTooMany || sharesPage) && isTelling && shown.has(value)
			if (isInResult || isOnPage) && !own.has(value) {
				return fmt.Sprintf("%s is there, which %s enters and this one does not",
					run.quote(value), describeTest(script))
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
	wantsZero := run.expected() == "0" && run.surplus() > 0
	wantsEmpty := strings.Contains(run.Message, "toBeEmpty") || strings.Contains(run.Message, "- Array []")
	wantsNone := wantsZero || wantsEmpty || emptyState.in(strings.Trim(run.wanted(), `"`))
	return wantsNone && !slices.ContainsFunc(run.earlierSteps, isInput)
}
