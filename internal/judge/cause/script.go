package cause

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/syntax"
)

// Script is what a browser test does to the product, as far as its code says so. A test that passed
// usually leaves no trace, so its code is all there is.
type Script struct {
	// Name is the test's title, and File its file.
	Name, File string
	// Pages are the paths that it opens.
	Pages []string
	// Changes are the steps that may leave something behind.
	Changes []Change
	// Texts are all its strings.
	Texts []string
	// ReadsEnvironment is true if it uses process.env.
	ReadsEnvironment bool
}

// Change is a step of a test that may leave something behind.
type Change struct {
	Verb Verb
	// Target is the name of the field or the button, or the path of the request.
	Target string
	// Values are what was typed, chosen or sent.
	Values []string
}

// Verb says what kind of step a Change is.
type Verb int

// The verbs.
const (
	Enter  Verb = iota + 1 // types into a field
	Choose                 // picks an option, or ticks a box
	Press                  // clicks, or presses a key
	Send                   // sends data through the API, or puts it into the browser's storage
	Delete                 // deletes through the API
	Mock                   // answers requests in the server's place
)

func verbOf(method syntax.Token) Verb {
	switch {
	case method.Is("fill type pressSequentially"):
		return Enter
	case method.Is("selectOption check uncheck setChecked"):
		return Choose
	case method.Is("click dblclick tap press dragTo"):
		return Press
	case method.Is("post put patch setItem addCookies"):
		return Send
	case method.Is("delete"):
		return Delete
	case method.Is("route"):
		return Mock
	}
	return 0
}

// ReadScript reads a test from its file, which may be nil. mask is applied to every text.
func ReadScript(file *outline.File, t result.Test, mask func(string) string) Script {
	script := Script{Name: mask(strings.Join(t.Title, " › ")), File: t.File}
	if file == nil {
		return script
	}
	for _, test := range file.Tests {
		if test.Code.At(0).Line <= t.Line && t.Line <= test.LastLine() {
			for _, code := range test.Followed() {
				script.read(file, code, mask)
			}
			break
		}
	}
	return script
}

func (s *Script) read(file *outline.File, code syntax.Code, mask func(string) string) {
	s.Texts = append(s.Texts, stringsIn(code, mask)...)
	s.ReadsEnvironment = s.ReadsEnvironment || code.Has("env")
	for i, method := range code {
		if !code.At(i-1).Is(".") || !code.At(i+1).Is("(") {
			continue
		}
		verb := verbOf(method)
		if verb == 0 && !method.Is("goto") {
			continue
		}
		args := stringsIn(code.Inside(i+1), mask)
		if method.Is("goto") {
			s.Pages = append(s.Pages, pathOf(strings.Join(args[:min(1, len(args))], "")))
			continue
		}
		// The strings before the method are those of its locator. Without one, the first argument is the target.
		clause := file.Clause(method)
		locator := stringsIn(clause.Cut(0, method.Index-clause.At(0).Index), mask)
		isOnPage := code.At(i - 2).Is("page")
		if len(args) > 0 && (verb >= Send || isOnPage) {
			locator, args = args[:1], args[1:]
		}
		change := Change{Verb: verb}
		if len(locator) > 0 {
			change.Target = locator[len(locator)-1]
		}
		// A value that is made from the time or by chance is not the same in two tests.
		isUnique := code.Inside(i + 1).Has("Date random randomUUID uuid faker")
		if verb != Press && !isUnique {
			change.Values = args
		}
		s.Changes = append(s.Changes, change)
	}
}

// stringsIn returns the strings and the numbers that are values in some code, and not keys.
func stringsIn(code syntax.Code, mask func(string) string) []string {
	var found []string
	for i, token := range code {
		isValueOfKey := token.Kind == syntax.Number && code.At(i-1).Is(":")
		if isValueOfKey || token.Kind == syntax.String && !code.At(i+1).Is(":") {
			found = append(found, mask(token.Text))
		}
	}
	return found
}

// does reports whether the script has a change with one of some verbs.
func (s Script) does(verbs ...Verb) bool {
	return slices.ContainsFunc(s.Changes, func(change Change) bool { return slices.Contains(verbs, change.Verb) })
}

// topics returns the words that say which part of the product the script changes.
func (s Script) topics() []string {
	texts := slices.Clone(s.Pages)
	for _, change := range s.Changes {
		texts = append(texts, change.Target)
	}
	return topicsOf(texts...)
}
