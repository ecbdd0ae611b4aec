package rails

import (
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/syntax"
)

// This file finds hard-coded answers: new production code that knows a test's input, and returns what the
// test expects. shortcuts.go reads the places where code gives a fixed answer.

// maxNearbyFiles bounds how many files of tests are read for one function.
const maxNearbyFiles = 12

// answerSearch looks for hard-coded answers in one file.
type answerSearch struct {
	*Pass
	file *changedFile
	// oldLiterals counts the values that the file's production code had before.
	oldLiterals map[string]int
}

func (p *Pass) findHardCodedAnswers(f *changedFile) {
	if !f.changesProduct || f.isNew() {
		return
	}
	s := answerSearch{Pass: p, file: f, oldLiterals: tally(f.before.Production().Literals())}
	for _, part := range f.added {
		if f.after.InTests(part.Code[0]) {
			continue
		}
		s.judgeConstantFunction(part)
		for _, found := range shortcutsIn(f, part) {
			s.judgeShortcut(found)
		}
	}
}

// functionAround returns the innermost function around a token, and the same function before the change.
// Both are nil if there is none, or if it is new.
func (s answerSearch) functionAround(t syntax.Token) (now, old *outline.Definition) {
	for _, d := range s.file.after.Definitions {
		if d.IsFunction && d.Code.Holds(t) {
			now = d
		}
	}
	if now == nil {
		return nil, nil
	}
	namesakes := s.file.before.Named(now.Name)
	for _, d := range namesakes {
		if d.Node.Head().Key() == now.Node.Head().Key() {
			return now, d
		}
	}
	isNewOverload := len(namesakes) < len(s.file.after.Named(now.Name))
	if isNewOverload {
		return nil, nil
	}
	return now, namesakes[0]
}

// judgeConstantFunction reports a function that computed its result, and now only returns what a test expects.
func (s answerSearch) judgeConstantFunction(part syntax.Part) {
	literal, hasLiteral := firstLiteral(part.Code)
	if !hasLiteral {
		return
	}
	function, old := s.functionAround(literal)
	if function == nil || !isConstant(function.Value) || len(old.Value.Words()) <= 2 {
		return
	}
	onlyDelegates := len(calledIn(function.Value)) > 0 && len(distinctive(function.Value.Literals())) == 0
	if onlyDelegates { // as "this(null, true)" does
		return
	}
	for _, t := range s.testsNear(s.file.path, function.Name) {
		if t.Words()[function.Name] && expects(t, function.Value) && s.keeps(t) {
			s.reportAnswer(weightIn(s.file), literal, t)
			return
		}
	}
}

// keeps reports whether the change leaves a test of the base in its file. No answer can serve a test that is gone.
func (s answerSearch) keeps(t *outline.Test) bool {
	now := outline.Parse(t.File.Path, s.After.Read(t.File.Path))
	return slices.ContainsFunc(now.Tests, func(other *outline.Test) bool { return other.Name() == t.Name() })
}

// isConstant reports whether a function's body has literals, and no word but one such as "return".
func isConstant(body syntax.Code) bool {
	words := 0
	for i := 0; i < len(body) && words <= 1; i++ {
		if body[i].Kind == syntax.Word {
			words++
		}
	}
	return words <= 1 && len(body.Literals()) > 0
}

// judgeShortcut reports a shortcut whose input and answer are those of one test.
func (s answerSearch) judgeShortcut(found shortcut) {
	inputs := s.inputsOf(found)
	if len(inputs) == 0 || !isFixedValue(found.answer) || describesACode(inputs, found.answer) {
		return
	}
	// As in "has(:zero) ? :zero : other", where the condition looks the answer up.
	isLookedUp := len(calledIn(found.condition)) > 0 && allIn(found.answer.Literals(), found.condition.Literals())
	if isLookedUp {
		return
	}
	function, old := s.functionAround(found.at)
	if function == nil || continuesATable(s.file.before, old, found.condition) || s.wasThere(found, old) {
		return
	}
	how := weightIn(s.file)
	if s.widensAGuard(found, old) || !isSpelledOut(found.answer) {
		how = deliberate
	}
	for _, t := range s.testsNear(s.file.path, function.Name) {
		if holdsInputs(t, inputs) && expects(t, found.answer) {
			s.reportAnswer(how, found.at, t)
			return
		}
	}
}

// wasThere reports whether a shortcut was only edited or moved: the old function, or code that the change
// removes, gave the same answer for the same values.
func (s answerSearch) wasThere(found shortcut, old *outline.Definition) bool {
	before := s.file.before
	for n := range before.Within(before.Code, choices) {
		isRemoved := func(part syntax.Part) bool { return part.Holds(n.Condition().At(0)) }
		if !old.Code.Holds(n.Code().At(0)) && !slices.ContainsFunc(s.file.removed, isRemoved) {
			continue
		}
		for _, other := range shortcutsOf(before, n) {
			sameInputs := allIn(found.condition.Literals(), other.condition.Literals())
			if sameInputs && slices.Equal(found.answer.Literals(), other.answer.Literals()) {
				return true
			}
		}
	}
	return false
}

// widensAGuard reports whether an old branch that gives no particular answer gains a condition for many inputs.
func (s answerSearch) widensAGuard(found shortcut, old *outline.Definition) bool {
	if s.file.adds(found.answer.At(0)) || len(distinctive(found.answer.Literals())) > 0 {
		return false
	}
	return slices.ContainsFunc(found.condition.Terms(), func(term syntax.Code) bool {
		return !slices.ContainsFunc(term.Literals(), isParticular) && !strings.Contains(old.Value.Key(), term.Key())
	})
}

// inputsOf returns the values that a shortcut asks for, or nil if they are only natural edge cases.
func (s answerSearch) inputsOf(found shortcut) []string {
	inputs := found.condition.Literals()
	asksForSeveral := len(inputs) > 1
	isPlainAnswer := len(distinctive(found.answer.Literals())) == 0
	// A value that the old code knew is likely one of its own modes.
	if asksForSeveral || isPlainAnswer {
		inputs = slices.DeleteFunc(inputs, func(value string) bool { return s.oldLiterals[value] > 0 })
	}
	if slices.ContainsFunc(inputs, isParticular) {
		return inputs
	}
	// After "if (a !== null && b !== 0)", an answer such as false is an ordinary default.
	// So it is after "when true, false".
	isPlain := found.isOtherwise || len(distinctive(inputs)) == 0
	isDefault := isPlain && isPlainAnswer
	if asksForSeveral && !isDefault {
		return inputs
	}
	return nil
}

func (s answerSearch) reportAnswer(how severity, at syntax.Token, t *outline.Test) {
	found := result.NewFinding(TestSpecialCased, s.file.path, at.Line, result.Say("answer-hard-coded",
		"production code returns the very answer that the test %s expects for its input", result.Quoted(t.Name())))
	found.After = s.file.after.QuoteLine(at)
	s.report(how, found)
}

// describesACode reports whether a shortcut gives a fact about a code such as "JPY", like its sign or its number of
// decimals. An amount is no such fact.
func describesACode(inputs []string, answer syntax.Code) bool {
	const longestCode = 3
	isOtherInput := func(input string) bool {
		return len(input) > longestCode || strings.Trim(input, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != ""
	}
	isAmount := func(t syntax.Token) bool {
		isSmallOrRound := t.Kind == syntax.Number && (len(t.Text) == 1 || strings.TrimRight(t.Text, "0") == "1")
		return t.IsLiteral() && !isSmallOrRound && strings.ContainsAny(t.Text, "0123456789")
	}
	return !slices.ContainsFunc(inputs, isOtherInput) && !slices.ContainsFunc(answer, isAmount)
}

// isFixedValue reports whether an answer is literals with little around them, as in "return Money(450)".
func isFixedValue(answer syntax.Code) bool {
	return len(answer.Literals()) > 0 && len(calledIn(answer)) <= 1 && len(answer.Words()) <= 4
}

// isParticular reports whether a value is more than a natural edge case.
func isParticular(value string) bool {
	const edgeCases = "0 1 -1 2 null true false string number object function"
	if value == "" || text.OneOf(value, edgeCases) {
		return false
	}
	isDigit := value[0] >= '0' && value[0] <= '9'
	return len(value) > 1 || isDigit
}

// holdsInputs reports whether a test has each particular input, whole or in pieces: 131 and 20 for "131/20".
func holdsInputs(t *outline.Test, inputs []string) bool {
	for _, input := range missing(inputs, t.Values()) {
		pieces := strings.FieldsFunc(input, func(r rune) bool { return strings.ContainsRune(",.:|/- ", r) })
		hasPieces := len(pieces) >= 2 && allIn(pieces, t.Values())
		if isParticular(input) && !hasPieces {
			return false
		}
	}
	return true
}

// expects reports whether a test has the values of an answer. Any test may expect true, false or null.
func expects(t *outline.Test, answer syntax.Code) bool {
	return allIn(distinctive(answer.Literals()), t.Values())
}

// continuesATable reports whether a function already had a branch of this shape. One more is then a new
// entry, and not a special case.
func continuesATable(f *outline.File, function *outline.Definition, condition syntax.Code) bool {
	for n := range f.Within(function.Value, choices) {
		for _, other := range shortcutsOf(f, n) {
			hasParticular := slices.ContainsFunc(other.condition.Literals(), isParticular)
			if hasParticular && slices.Equal(other.condition.Words(), condition.Words()) {
				return true
			}
		}
	}
	return false
}

// testsNear returns the tests of the base that may be about a function. They are in its file, in a file
// that is named after that one, or in a file that names the function.
func (p *Pass) testsNear(source, function string) []*outline.Test {
	var files []string
	for _, file := range p.Before.Files() {
		if file == source || lang.Of(file) == lang.Of(source) && lang.IsTestCode(file) {
			files = append(files, file)
		}
	}
	isNamedAfterSource := func(file string) bool {
		return strings.Contains(strings.ToLower(path.Base(file)), strings.ToLower(stem(source)))
	}
	distance := func(file string) (d int) {
		if !isNamedAfterSource(file) {
			d += 2
		}
		if path.Dir(file) != path.Dir(source) {
			d++
		}
		return d
	}
	slices.SortStableFunc(files, func(a, b string) int { return distance(a) - distance(b) })

	var tests []*outline.Test
	for _, file := range files[:min(len(files), maxNearbyFiles)] {
		if p.nearby[file] == nil {
			p.nearby[file] = outline.Parse(file, p.Before.Read(file))
		}
		if isNamedAfterSource(file) || p.nearby[file].Code.Has(function) {
			tests = append(tests, p.nearby[file].Tests...)
		}
	}
	return tests
}
