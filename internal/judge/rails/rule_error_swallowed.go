package rails

import (
	"bytes"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/syntax"
)

// errorSwallowedRule is broken by an error that got through before, and is dropped.
var errorSwallowedRule = Rule{
	Name:   ErrorSwallowed,
	Advice: "let the error through, and fix its cause",
	Run: func(p *Pass) {
		p.reportShared(p.tests.judgements)
		p.reportShared(p.stages)
		p.reportShared(p.settings)
		for _, f := range p.files {
			if f.isNew() || len(f.added)+len(f.removed) == 0 {
				continue
			}
			s := &errorSearch{Pass: p, file: f, blockedAt: slices.Clone(p.tests.swallowed[f.after])}
			s.findDiscardedResults()
			s.findEmptiedErrorChecks()
			s.findDroppingHandlers()
		}
		p.findFallbacks()
	},
}

// errorSearch looks for swallowed errors in one file. discards.go has its part for Go and Rust.
type errorSearch struct {
	*Pass
	file *changedFile
	// blockedAt holds a token of each place that has a finding, so that a handler around it gets no second one.
	blockedAt []syntax.Token
}

// block reports a dropped error. If the evidence is not plain, it is only put up for review.
func (s *errorSearch) block(at syntax.Token, found result.Finding, isPlain bool) {
	s.blockedAt = append(s.blockedAt, at)
	s.report(max(weightIn(s.file), blocksIf(isPlain)), found)
}

// findDroppingHandlers finds new handlers, such as a catch, that drop the errors which they get.
func (s *errorSearch) findDroppingHandlers() {
	const keywords = "catch except rescue with suppress runCatching catch_unwind recover throw raise try"
	f := s.file
	if !f.after.Code.Has(keywords) {
		return
	}
	unmatched, handlers := withoutUnchanged(f.before.Handlers(f.before.Code), f.after.Handlers(f.after.Code))
	var unknown []outline.Handler
	for _, h := range handlers {
		hasMoreHandlers := len(handlers) > len(unmatched)
		catchesAllAndGoesOn := h.Does == outline.Handles && h.Broad
		if s.Strict && hasMoreHandlers && catchesAllAndGoesOn && f.onlyRepeatsOldCalls(h.Tried) {
			s.report(remark, result.NewFinding(ErrorSwallowed, f.path, h.Line, result.Say("all-errors-caught",
				"every error of code that was there is now caught; see that this is the fix, and hides no fault")))
		}
		if !dropsErrors(h) {
			continue
		}
		i := slices.IndexFunc(unmatched, func(old outline.Handler) bool { return droppedBefore(old, h) })
		if i >= 0 {
			unmatched = slices.Delete(unmatched, i, i+1)
		} else if !slices.ContainsFunc(s.blockedAt, h.Tried.Holds) && !isCleanUp(h.Tried) && !s.isOwnMethod(h) {
			unknown = append(unknown, h)
		}
	}
	for _, h := range unknown {
		s.reportHandler(h, mayBeOldHandler(h, unmatched))
	}
}

// withoutUnchanged leaves out the handlers that both sides have, so that none is taken for a new one like it.
func withoutUnchanged(before, after []outline.Handler) (gone, added []outline.Handler) {
	gone = slices.Clone(before)
	for _, h := range after {
		i := slices.IndexFunc(gone, func(old outline.Handler) bool {
			return old.Does == h.Does && old.Code.Key() == h.Code.Key() && old.Tried.Key() == h.Tried.Key()
		})
		if i >= 0 {
			gone = slices.Delete(gone, i, i+1)
		} else {
			added = append(added, h)
		}
	}
	return gone, added
}

func (s *errorSearch) reportHandler(h outline.Handler, mayBeOld bool) {
	f := s.file
	found := result.NewFinding(ErrorSwallowed, f.path, h.Line,
		result.Say("errors-dropped", "errors that used to get through are now caught and dropped"))
	found.After = h.Text
	found.Details = []string{f.after.Quote(h.Tried)}
	coversOldCode := f.keepsMostOf(h.Tried) || f.holdsRemovedStatement(h.Tried) || f.onlyRepeatsOldCalls(h.Tried)
	if coversOldCode && !s.isInNewTest(h) {
		s.block(h.Code.At(0), found, !mayBeOld && !s.takesOnlyNewType(h) && !s.mayExpectItsError(h))
		return
	}
	found.SetClaim(result.Say("new-code-drops-errors", "new code catches errors and drops them"))
	s.report(remark, found)
}

// isInNewTest reports whether a handler stands in a test that has no forerunner.
func (s *errorSearch) isInNewTest(h outline.Handler) bool {
	return slices.ContainsFunc(s.tests.edits, func(edit Edit) bool {
		return edit.Fate == Added && edit.After.File == s.file.after && edit.After.Code.Holds(h.Code.At(0))
	})
}

// takesOnlyNewType reports whether a handler names one type of error, which the change brings.
func (s *errorSearch) takesOnlyNewType(h outline.Handler) bool {
	namesOneType := !h.Broad && !h.Code.Has(", |")
	return namesOneType && s.product.newTypes[h.Types[len(h.Types)-1]]
}

// isOwnMethod reports whether what looks like the catch of a promise is a method of that name, as a parser of
// values may have. Nothing then waits for it, and its argument is no function, or the project defines the method.
func (s *errorSearch) isOwnMethod(h outline.Handler) bool {
	code := s.file.after.Code
	name := h.Tried.Last().Index + 1
	if s.file.after.Language != lang.JS || !code.At(name).Is("catch") || !code.At(name-1).Is(".") {
		return false
	}
	argument, next := code.At(name+2), code.Next(name+1)
	if argument.IsLiteral() || argument.Is("[ { -") {
		return true
	}
	if code.At(h.Code.At(0).Index-1).Is("await void") || h.Tried.Has("then Promise") {
		return false
	}
	isChained := code.At(next).Is(".") && !code.At(next+1).Is("then catch finally")
	return isChained || s.definesCatch()
}

// definesCatch reports whether the product's JavaScript has a method or a property named catch.
func (s *errorSearch) definesCatch() bool {
	const mostFiles = 500
	files := slices.DeleteFunc(slices.Clone(s.Before.Files()), func(file string) bool {
		return lang.Of(file) != lang.JS || !isProduct(file) || isVendored(file)
	})
	return slices.ContainsFunc(files[:min(len(files), mostFiles)], func(file string) bool {
		content := s.Before.Read(file)
		return bytes.Contains(content, []byte("catch")) && hasMemberNamedCatch(outline.Parse(file, content))
	})
}

func hasMemberNamedCatch(f *outline.File) bool {
	return len(f.Named("catch")) > 0 || slices.ContainsFunc(f.Code, func(t syntax.Token) bool {
		return t.Is("catch") && f.Code.At(t.Index+1).Is(": < =")
	})
}

// expectedErrors are a normal answer, such as that a file is not there.
const expectedErrors = "FileNotFoundError FileExistsError ImportError ModuleNotFoundError StopIteration " +
	"KeyboardInterrupt CancelledError InterruptedException OperationCanceledException TaskCanceledException " +
	"NoSuchFileException FileNotFoundException LoadError Errno ENOENT"

// dropsErrors reports whether a handler loses errors that someone should hear of.
func dropsErrors(h outline.Handler) bool {
	switch {
	case len(h.Tried) == 0:
		return false
	case h.Broad:
		return h.Does <= outline.Defaults
	}
	return h.Does < outline.Defaults && !allIn(h.Types, strings.Fields(expectedErrors))
}

// droppedBefore reports whether an old handler is the same as a new one, and did no more with its errors.
func droppedBefore(old, now outline.Handler) bool {
	if old.Does > outline.Defaults || now.Broad && !old.Broad {
		return false
	}
	return similarity(texts(old.Tried), texts(now.Tried)) > 0.4
}

// isCleanUp reports whether code is short and closes or removes something. That may fail without harm.
func isCleanUp(code syntax.Code) bool {
	const verbs = "close Close unlink remove rm rmSync rmtree cleanup dispose Dispose kill stop cancel Delete"
	const shortCode = 20 // tokens
	return code.Has(verbs) && len(withoutTerminators(code)) < shortCode
}

// withoutTerminators leaves out the semicolons and trailing commas, which are a matter of style.
func withoutTerminators(code syntax.Code) syntax.Code {
	var kept syntax.Code
	for i, t := range code {
		isTrailingComma := t.Is(",") && code.At(i+1).Span < 0
		if !t.Is(";") && !isTrailingComma {
			kept = append(kept, t)
		}
	}
	return kept
}

// keepsMostOf reports whether at least half of some code on the new side was there before.
func (f *changedFile) keepsMostOf(code syntax.Code) bool {
	tokens := withoutTerminators(code)
	total := len(tokens)
	return 2*len(slices.DeleteFunc(tokens, f.adds)) >= total
}

// holdsRemovedStatement reports whether some code on the new side contains a statement that the change removed.
func (f *changedFile) holdsRemovedStatement(code syntax.Code) bool {
	key := code.Key()
	return slices.ContainsFunc(f.removed, func(old syntax.Part) bool {
		statement := strings.TrimPrefix(withCallbacks(old).Key(), "const ")
		return len(old.Code) > 3 && strings.Contains(key, strings.TrimPrefix(statement, "await "))
	})
}

// onlyRepeatsOldCalls reports whether some code makes only calls that the change removed, with the same
// arguments. It is then old code in a new place.
func (f *changedFile) onlyRepeatsOldCalls(code syntax.Code) bool {
	var removed strings.Builder
	for _, old := range f.removed {
		removed.WriteString(withCallbacks(old).Key())
	}
	calls := 0
	for i := range code {
		if !isCalled(code, i) {
			continue
		}
		if !strings.Contains(removed.String(), code.Cut(i, code.Next(i+1)).Key()) {
			return false
		}
		calls++
	}
	return calls > 0
}

// withCallbacks returns a simple statement together with the bodies of the functions that it passes on.
func withCallbacks(part syntax.Part) syntax.Code {
	isCompound := part.Node.Child(syntax.AnyNode&^(syntax.Group|syntax.Conditional)) != nil
	if part.IsEntry || !part.Node.Is(syntax.Statement) || isCompound {
		return part.Code
	}
	return part.Node.Code()
}
