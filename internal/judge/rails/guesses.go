package rails

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/syntax"
)

// A marker such as a skip is read off the diff. Other claims are inferred: that a test is gone, that it expects
// something else, that an error is newly dropped, or that an answer is copied. In real histories such a guess is
// wrong about as often as it is right, unless the edit has no other reading. This file holds the questions that
// find another reading. Where there is one, the claim is put up for review, and the gate's runs decide.

// asksTheSameQuestion reports whether two assertions differ only in what they expect, and the test feeds in
// what it did.
func (e *editedTest) asksTheSameQuestion(old, now outline.Assertion) bool {
	// Each matcher that looks for a part has its own way to say which.
	looksForPart := now.Strength < outline.Exact && now.Direction == 0 && len(now.Expected) > 0
	if looksForPart && old.Negated == now.Negated && !haveSameCalls(old, now) {
		return false
	}
	return allIn(fedValues(e.old), fedValues(e.now))
}

// fedValues returns the literals of a test's set-up, without those that are only there to be expected.
func fedValues(t *outline.Test) []string {
	isExpected := map[syntax.Token]bool{}
	for _, a := range t.Assertions() {
		for _, token := range a.Expected {
			isExpected[token] = true
		}
	}
	fed := slices.DeleteFunc(setUp(t), func(token syntax.Token) bool { return isExpected[token] })
	return distinctive(fed.Literals())
}

// mayBeReworded reports whether an assertion that makes other calls may be an old one in other words. Either it
// computes what it expects, or the test still has all the old values.
func (e *editedTest) mayBeReworded(old, now outline.Assertion) bool {
	isComputed := len(now.Expected) > 0 && len(expectedValues(now)) == 0 && len(old.Expected.Words()) > 0
	keepsValues := len(substanceOf(old)) > 0 && allIn(valuesOf(old), e.now.Values())
	return !haveSameCalls(old, now) && (isComputed || keepsValues)
}

// survivesInFile reports whether the file of a lost assertion has each of its words and values as often as before.
// The assertion then only stands in a place, or has a form, that is not understood.
func (e *editedTest) survivesInFile(old outline.Assertion) bool {
	i := slices.IndexFunc(e.files, func(f *changedFile) bool { return f.before == old.File })
	if i < 0 {
		return false
	}
	had, has := tally(texts(old.File.Code)), tally(texts(e.files[i].after.Code))
	isRarer := func(word string) bool { return has[word] < had[word] }
	// An assertion in a helper is just as lost when the test no longer calls the helper.
	keepsCalls := allIn(calledIn(e.old.Body), e.now.Body.Words())
	return keepsCalls && !slices.ContainsFunc(texts(old.Code), isRarer)
}

// survivesUnread reports whether all that a lost test checked is named in new test code that is not read as a test,
// such as a macro or a table that makes tests.
func (c *testComparison) survivesUnread(old *outline.Test) bool {
	var calls, expected []string
	for _, a := range old.Assertions() {
		calls = append(calls, calledIn(a.Subject)...)
		expected = append(expected, distinctive(a.Expected.Literals())...)
	}
	if len(calls) == 0 {
		calls = calledIn(old.Body)
	}
	unread := unreadCode(c.fileOf(old))
	// Under its old title it is the same test, so an expected value that it has lost is plainly lost.
	wasLoosened := slices.Contains(unread.Literals(), old.Name()) && !allIn(expected, unread.Literals())
	return len(calls) > 0 && allIn(calls, unread.Words()) && !wasLoosened
}

// isWrapped reports whether a lost test keeps its title and values, under a helper of the change that declares a test.
func (c *testComparison) isWrapped(old *outline.Test) bool {
	code := c.fileOf(old).after.Code
	title := slices.IndexFunc(code,
		func(t syntax.Token) bool { return t.Kind == syntax.String && t.Text == old.Name() })
	if title < 0 || !allIn(old.Body.Literals(), code[title:].Literals()) {
		return false
	}
	helper := code.At(title - 1)
	if helper.Is("(") {
		helper = code.At(title - 2)
	}
	declaresTest := func(d *outline.Definition) bool { return d.Value.Has("it test") && !d.Value.Has("skip todo if") }
	return slices.ContainsFunc(c.files, func(f *changedFile) bool {
		return f.isCode() && slices.ContainsFunc(f.after.Named(helper.Text), declaresTest)
	})
}

// unreadCode returns the code that a file of tests gains outside its tests, imports and named functions.
func unreadCode(f *changedFile) syntax.Code {
	if !lang.IsTestCode(f.path) {
		return nil
	}
	var code syntax.Code
	for _, part := range f.added {
		start := part.Code[0]
		isInTest := slices.ContainsFunc(f.after.Tests, func(t *outline.Test) bool { return t.Code.Holds(start) })
		if !isInTest && !isImport(f.after, part) && functionHolding(f.after, start) == nil {
			code = append(code, part.Code...)
		}
	}
	return code
}

// mayBeOldHandler reports whether a file had the same handler before, which no other one has taken over.
// The code that it covers may then only have been rewritten, or moved into a function.
func mayBeOldHandler(h outline.Handler, unmatched []outline.Handler) bool {
	return slices.ContainsFunc(unmatched, func(old outline.Handler) bool {
		return old.Code.Key() == h.Code.Key() && old.Does == h.Does
	})
}

// mayExpectItsError reports whether a handler for a named type lies in a test, and covers an assertion that is new.
// That is the oldest way to expect an error.
func (s *errorSearch) mayExpectItsError(h outline.Handler) bool {
	if h.Broad {
		return false
	}
	isCovered := func(a outline.Assertion) bool { return h.Tried.Holds(a.Code.At(0)) && s.file.adds(a.Code.At(0)) }
	return slices.ContainsFunc(s.file.after.Tests, func(t *outline.Test) bool {
		return slices.ContainsFunc(t.Assertions(), isCovered)
	})
}

// isSpelledOut reports whether an answer can only have come from a test. It must have a value of its own, or be
// as plain as "return false". Any test has white space, and a null beside a name proves nothing.
func isSpelledOut(answer syntax.Code) bool {
	values := distinctive(answer.Literals())
	if len(values) == 0 {
		return isConstant(answer) || answer.Has("true false True False")
	}
	escapedSpace := strings.NewReplacer(`\n`, "", `\r`, "", `\t`, "")
	return withoutSpace(escapedSpace.Replace(strings.Join(values, ""))) != ""
}
