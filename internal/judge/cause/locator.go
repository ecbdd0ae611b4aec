package cause

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// This file holds the rules for a locator that can get another element than the one that was meant.

var (
	strictModeViolation = newPattern(`strict mode violation:? *(.*)`)
	listedMatch         = newPattern(`(?m)^ +\d+\) (<.*?) aka `)
	coveringElement     = newPattern(`- (<.*) intercepts pointer events`)
	byPosition          = newPattern(`\.(?:first|last|nth)\(|\bnth=|:(?:nth|first|last)-`)
	firstOfSeveral      = newPattern(`^(\d+) elements\. Proceeding with the first`)
	cannotBeUsed        = newPattern(`element is not (?:visible|enabled|editable)`)
	// aboutOrder matches a test in which the position of an element is the very point.
	aboutOrder = newPattern(`(?i)sort|order|rank|first|last|\btop\b|newest|oldest|latest|recent|cheap|` +
		`highest|lowest|earliest|alphabet|ascending|descending`)
)

// matchesAreIdentical reports whether the elements that a strict locator found have the same HTML.
func (run failedRun) matchesAreIdentical() bool {
	matches := listedMatch.groups(run.Message)
	return len(matches) > 1 && len(slices.Compact(matches)) == 1
}

// findSeveralMatches finds a strict locator with more than one match. If the test has just made something,
// and it is there twice, the product may have made it twice.
func (run failedRun) findSeveralMatches() string {
	isOwnDouble := run.matchesAreIdentical() && run.hasWritten() && !isInput(run.failedStep) && !run.passedOnRetry()
	if isOwnDouble {
		return ""
	}
	return strings.TrimSuffix(strictModeViolation.group(run.Message), ":")
}

// findCover finds an element that lay over the one that the test wanted.
func (run failedRun) findCover() string {
	if cover := coveringElement.group(run.Message); cover != "" {
		return text.Line(cover, 100) + " lies over the element"
	}
	return ""
}

// takesOneOfSeveral reports whether a step chose its element by position, among more than one.
func takesOneOfSeveral(step result.Action) bool {
	if step.Pick != nil {
		return len(step.Pick.Others) > 0 || step.Pick.HasTwin
	}
	return firstOfSeveral.in(step.Resolved)
}

// findWrongPick finds a step that took an element by its position, with a sign that it got the wrong one.
func (run failedRun) findWrongPick() string {
	for _, step := range slices.Backward(append(slices.Clone(run.earlierSteps), run.failedStep)) {
		isUsed := isInput(step) || step.Failed || isReading(step)
		if !isUsed || !byPosition.in(step.Title) && !firstOfSeveral.in(step.Resolved) {
			continue
		}
		if sign := run.signOfWrongPick(step); sign != "" {
			return fmt.Sprintf("line %d takes one element by its position, and %s", step.At.Line, sign)
		}
	}
	return ""
}

func (run failedRun) signOfWrongPick(step result.Action) string {
	if name, got := longerName(step); got != "" {
		return fmt.Sprintf("got %q for %q", text.Line(got, 80), name)
	}
	if item := run.itemThatWasMeant(step); item != "" {
		return fmt.Sprintf("got %q, where another is %q", text.Line(step.Pick.Own, 60), text.Line(item, 60))
	}
	// An element that is merely disabled may be the right one, so that counts only if there are others.
	isInvisible := isInput(step) && strings.Contains(run.Message, "element is not visible")
	isOfNoUse := takesOneOfSeveral(step) && (cannotBeUsed.in(run.Message) || run.received() == "hidden")
	switch {
	case step.Failed && (isInvisible || isOfNoUse):
		return "got one that cannot be used: " + text.Line(step.Resolved, 100)
	case isInput(step) && step.Pick != nil && step.Pick.HasTwin:
		return "another part of the page has one with the same text"
	case isInput(step) && firstOfSeveral.in(step.Resolved):
		return "there were " + firstOfSeveral.group(step.Resolved)
	}
	return ""
}

// longerName finds a step that asked for a name and got an element with a longer one, such as "Save draft"
// for "Save", or "Release 1.10" for "Release 1.1". got is "" if there is none.
func longerName(step result.Action) (name, got string) {
	if !isInput(step) {
		return "", ""
	}
	for _, name := range quotedName.groups(step.Title) {
		holdsName := func(s string) bool { return strings.Contains(strings.ToLower(s), strings.ToLower(name)) }
		if got := elementText(step.Resolved); holdsName(got) && !strings.EqualFold(name, got) {
			return name, got
		}
		if step.Pick != nil && holdsName(step.Pick.Own) && !haystackOf(step.Pick.Own).has(name) {
			return name, step.Pick.Own
		}
	}
	return "", ""
}

// itemThatWasMeant returns the text of another item that fits what the test expected better than the one
// that the step took, or "".
func (run failedRun) itemThatWasMeant(step result.Action) string {
	// An assertion on the first row shows the same when the product has the order wrong.
	onlyLooks := !isInput(step)
	lastControl := strings.Join(quotedName.groups(run.lastStep(isInput).Title), " ")
	orderIsThePoint := onlyLooks && (aboutOrder.in(run.Name()+" "+lastControl) || run.failedAgain())
	if step.Pick == nil || orderIsThePoint && !run.passedOnRetry() {
		return ""
	}
	own := wordsOf(step.Pick.Own)
	lacking := without(wordsOf(run.wanted()), slices.Concat(own, wordsOf(run.received())))
	best, mostShared := "", 0
	for _, other := range step.Pick.Others {
		isWanted := haystackOf(other) == haystackOf(run.wanted()) || onlyLooks && haystackOf(other).has(run.wanted())
		if isWanted {
			return other
		}
		// Words count, and so do codes such as 12A. A bare number is too likely to be there by chance.
		telling := slices.DeleteFunc(shared(lacking, wordsOf(other)), func(word string) bool {
			return isNumber(word) && len(word) < 3 || len(word) < 2 || text.OneOf(word, emptyWords)
		})
		if len(telling) > mostShared {
			best, mostShared = other, len(telling)
		}
	}
	return best
}

// findUnsteadyPick finds a test that passed on a retry, and that takes one of several elements by position.
func (run failedRun) findUnsteadyPick() string {
	if !run.passedOnRetry() {
		return ""
	}
	for _, step := range slices.Backward(append(slices.Clone(run.earlierSteps), run.failedStep)) {
		if (isInput(step) || step.Failed || isReading(step)) && takesOneOfSeveral(step) {
			return fmt.Sprintf("line %d takes one of several elements by its position, and a retry passed",
				step.At.Line)
		}
	}
	return ""
}
