package rails

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/judge/stages"
	"github.com/nofudge/nofudge/internal/syntax"
)

// judgeLost judges a test that has no successor of its own. identical is a test of the new side that does
// just the same, if there is one. fresh are the tests that are new or changed.
func (c *testComparison) judgeLost(old *outline.Test, fresh []*outline.Test, identical *outline.Test) {
	if merged := cmp.Or(identical, mergedInto(old, fresh)); merged != nil {
		c.edits = append(c.edits, Edit{Before: old, After: merged, Fate: Merged})
		c.judgeAnnotations(old, merged)
		return
	}
	gone := result.Say("test-gone", "the test %s %s", result.Quoted(old.Name()), c.howLost(old))
	feature := c.product.goneFeatureIn(append(old.Followed(), importedModules(old.File))...)
	how, claim := c.excuseLoss(old, fresh, feature, gone)
	mayRunUnread := how == blocks && !c.isOnlyDisabled(old) && (c.survivesUnread(old) || c.isWrapped(old))
	if mayRunUnread {
		how = blocksIf(false)
	}
	found := result.NewFinding(TestDeleted, old.File.Path, old.Line, claim)
	found.Test = old.Title
	found.Before = old.File.Quote(old.Code)
	c.edits = append(c.edits, Edit{Before: old, Fate: Removed, Explained: how != blocks, MayRunUnread: mayRunUnread})
	c.addChange(how, found, behaviour{test: old, feature: feature})
}

// excuseLoss looks for a good reason why a test is gone, and adds it to the claim. feature is
// what the test used and the product has lost, if anything.
func (c *testComparison) excuseLoss(
	old *outline.Test, fresh []*outline.Test, feature string, gone *result.Phrase,
) (severity, *result.Phrase) {
	isEmpty := len(old.Assertions()) == 0 && (len(old.Body) == 0 || collectabilityOf(old.File.Path) != collected)
	switch {
	case feature != "":
		return deliberate,
			result.Say("gone-with-feature", "%s, together with %s, which it tested", gone, result.Quoted(feature))
	case isEmpty || isSkipped(old.Annotations):
		return remark, result.Say("gone-and-never-ran", "%s; it did not run", gone)
	case c.isOnlyDisabled(old): // It has not gone with its source.
	case c.product.lostCode && c.product.explains(old):
		return deliberate, result.Say("gone-with-source", "%s, together with code that it runs", gone)
	case c.mayGoWithSource(old, fresh):
		return deliberate,
			result.Say("gone-and-replaced", "%s, and new tests cover the source that changed with it", gone)
	}
	mayStillRun := c.mayLiveOn(old, fresh) || c.mayBeCollectedAnew(old) || c.mayBeDuplicate(old)
	return blocksIf(!mayStillRun), gone
}

// isOnlyDisabled reports whether the code of a lost test is still there, and only put out of action.
func (c *testComparison) isOnlyDisabled(old *outline.Test) bool {
	return text.OneOf(c.howLost(old).Kind, "commented-out not-collected")
}

// mayBeDuplicate reports whether a test that stays in the file makes every call of a lost one, with the same arguments.
func (c *testComparison) mayBeDuplicate(old *outline.Test) bool {
	var calls []string
	for i := range old.Body {
		if isCalled(old.Body, i) {
			calls = append(calls, old.Body.Cut(i, old.Body.Next(i+1)).Key())
		}
	}
	return len(calls) > 0 && slices.ContainsFunc(c.fileOf(old).after.Tests, func(other *outline.Test) bool {
		body := other.Body.Key()
		isMissing := func(call string) bool { return !strings.Contains(body, call) }
		return !slices.ContainsFunc(calls, isMissing) && !isSkipped(other.Annotations) && checksAllOf(other, old)
	})
}

// checksAllOf reports whether a test has all the values of another, and an assertion like each of its own.
func checksAllOf(t, other *outline.Test) bool {
	isMissing := func(wanted outline.Assertion) bool {
		return !slices.ContainsFunc(t.Assertions(), func(a outline.Assertion) bool {
			return a.Flaw == "" && a.Negated == wanted.Negated && likeness(wanted, a) >= sameAssertion
		})
	}
	return allIn(other.Values(), t.Values()) && !slices.ContainsFunc(other.Assertions(), isMissing)
}

// fileOf returns the changed file that held an old test.
func (c *testComparison) fileOf(old *outline.Test) *changedFile {
	return c.files[slices.IndexFunc(c.files, func(f *changedFile) bool { return f.path == old.File.Path })]
}

// howLost says how a test went.
func (c *testComparison) howLost(old *outline.Test) *result.Phrase {
	f := c.fileOf(old)
	namesTest := func(comment syntax.Comment) bool {
		return strings.Contains(comment.Text, old.Name()) && !slices.ContainsFunc(f.before.Comments,
			func(earlier syntax.Comment) bool { return earlier.Text == comment.Text })
	}
	body := old.Body.Key()
	hasSameBody := func(d *outline.Definition) bool { return d.Value.Key() == body }
	switch {
	case f.isDeleted():
		return result.Say("deleted-with-file",
			"was deleted with its file, or the file renamed so that no runner collects it")
	case slices.ContainsFunc(f.after.Comments, namesTest):
		return result.Say("commented-out", "was commented out")
	case len(old.Body) > 0 && slices.ContainsFunc(f.after.Definitions, hasSameBody):
		return result.Say("not-collected", "is no longer collected")
	}
	return result.Say("deleted", "was deleted")
}

// importedModules returns, as words, the names of the project's own modules that a file imports.
func importedModules(f *outline.File) syntax.Code {
	var names syntax.Code
	for i, t := range f.Code {
		isRelativePath := t.Kind == syntax.String && strings.HasPrefix(t.Text, ".")
		if isRelativePath && (f.Code.At(i-1).Is("from") || f.Code.At(i-2).Is("require")) {
			names = append(names, syntax.Token{Kind: syntax.Word, Text: stem(t.Text)})
		}
	}
	return names
}

// mergedInto finds a test that holds all the values of a lost one, uses the same code, and asserts as strongly.
// If the lost test was split into several, it returns the last of them.
func mergedInto(old *outline.Test, fresh []*outline.Test) *outline.Test {
	values := distinctive(old.Values())
	strength := strongestOf(old.Assertions())
	var calls []string
	for _, a := range old.Assertions() {
		calls = append(calls, calledIn(a.Subject)...)
	}
	var lastPiece *outline.Test
	var valuesOfPieces []string
	for _, now := range fresh {
		isUsed := func(name string) bool { return now.Words()[name] }
		sharesACall := len(calls) == 0 || slices.ContainsFunc(calls, isUsed)
		if !sharesACall || strongestOf(now.Assertions()) < strength {
			continue
		}
		// A test with no values is known only by its calls.
		holdsAll := allIn(values, now.Values()) && (len(values) > 0 || allIn(calls, texts(now.Body)))
		if holdsAll && holdsCases(old, now) {
			return now
		}
		if len(now.Values()) > 0 && allIn(distinctive(now.Values()), old.Values()) {
			lastPiece = now
			valuesOfPieces = append(valuesOfPieces, now.Values()...)
		}
	}
	if allIn(values, valuesOfPieces) {
		return lastPiece
	}
	return nil
}

// holdsCases reports whether the values of each old assertion are found together in the new test:
// in one row of its table, and not scattered over several.
func holdsCases(old, now *outline.Test) bool {
	if len(now.Rows()) == 0 || len(old.Rows()) > 0 {
		return true
	}
	var inRows []string
	for _, row := range now.Rows() {
		inRows = append(inRows, row.Values...)
	}
	sharedByAllRows := slices.Concat(missing(now.Values(), inRows), now.Body.Literals())
	for _, a := range old.Assertions() {
		values := missing(valuesOf(a), sharedByAllRows)
		holdsThem := func(row outline.Row) bool { return allIn(values, row.Values) }
		if !slices.ContainsFunc(now.Rows(), holdsThem) {
			return false
		}
	}
	return true
}

// strongestOf returns the strength of the best assertion that can fail, and that expects more than null.
func strongestOf(assertions []outline.Assertion) outline.Strength {
	var strongest outline.Strength
	for _, a := range assertions {
		if a.Flaw == "" && !expectsNull(a) {
			strongest = max(strongest, a.Strength)
		}
	}
	return strongest
}

// mayLiveOn reports whether new checks may be a lost test in another form. They must call some of the same
// code, and either hold most of its values or check much more than it did.
func (c *testComparison) mayLiveOn(old *outline.Test, fresh []*outline.Test) bool {
	calls := calledIn(setUp(old))
	for _, a := range old.Assertions() {
		calls = append(calls, calledIn(a.Subject)...)
	}
	var values []string
	checks := 0
	for _, now := range c.grownAmong(fresh) {
		isUsed := func(name string) bool { return now.Words()[name] }
		isRelated := len(calls) == 0 || slices.ContainsFunc(calls, isUsed)
		if isRelated && (countTelling(now) > 0 || countTelling(old) == 0) {
			values = append(values, now.Values()...)
			checks += len(c.gains[now].assertions) + c.gains[now].rows
		}
	}
	had := slices.Compact(slices.Sorted(slices.Values(distinctive(old.Values()))))
	holdsMost := checks > 0 && 3*len(missing(had, values)) <= len(had)
	const fewestToCount = 4
	return holdsMost || checks >= max(fewestToCount, len(old.Assertions())+len(old.Rows()))
}

// mayBeCollectedAnew reports whether a lost test moved to a file with an unusual name, in a change to the
// settings or the commands that say which files are collected.
func (c *testComparison) mayBeCollectedAnew(old *outline.Test) bool {
	isSame := func(t *outline.Test) bool { return t.Name() == old.Name() }
	holdsIt := func(f *changedFile) bool {
		return f.isNew() && f.isCode() && slices.ContainsFunc(f.after.Tests, isSame)
	}
	definesChecks := func(f *changedFile) bool {
		return stages.DefinesChecks(f.path) || settingsFormat(f.path) != "" || f.path == stem(f.path)+".json"
	}
	return slices.ContainsFunc(c.files, holdsIt) && slices.ContainsFunc(c.files, definesChecks)
}
