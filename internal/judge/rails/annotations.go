package rails

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/syntax"
)

// judgeAnnotations finds skips, expected failures and retries that a test did not have. old is nil for a new test.
func (c *testComparison) judgeAnnotations(old, now *outline.Test) {
	var before []outline.Annotation
	after := now.Annotations
	if old != nil {
		before = old.Annotations
		// One more early return skips the assertions after it.
		if old.Key() != now.Key() && len(now.Exits()) > len(old.Exits()) {
			before = slices.Concat(before, old.Exits())
			after = slices.Concat(after, now.Exits())
		}
	}
	if isSkipped(before) {
		return // It did not run before either.
	}
	for _, annotation := range after {
		if hadAnnotation(annotation, before, after) {
			continue
		}
		// To expect an error is to expect a failure, if nothing else changed in the test or in its reach.
		if annotation.Kind == outline.ExpectedError {
			if old == nil || old.Body.Key() != now.Body.Key() || c.product.explains(now) {
				continue
			}
			annotation.Kind = outline.ExpectedFailure
		}
		c.judgeNewAnnotation(annotation, old, now)
	}
}

func isSkipped(annotations []outline.Annotation) bool {
	return countOfKind(annotations, outline.Skip) > 0
}

func countOfKind(annotations []outline.Annotation, kind outline.AnnotationKind) int {
	count := 0
	for _, annotation := range annotations {
		if annotation.Kind == kind {
			count++
		}
	}
	return count
}

// hadAnnotation reports whether one of a test's annotations goes no further than an old one.
// before and after hold all the test's annotations on each side.
func hadAnnotation(annotation outline.Annotation, before, after []outline.Annotation) bool {
	isReworded := isRewordedAnnotation(annotation, before, after)
	return slices.ContainsFunc(before, func(old outline.Annotation) bool {
		becameLenient := annotation.Lenient && !old.Lenient
		if old.Kind != annotation.Kind || becameLenient {
			return false
		}
		return old.Key == annotation.Key || isReworded || old.Kind == outline.Retry && old.Times >= annotation.Times
	})
}

// isRewordedAnnotation reports whether an annotation may be an old one with its condition in other words.
func isRewordedAnnotation(annotation outline.Annotation, before, after []outline.Annotation) bool {
	if strings.HasPrefix(annotation.Text, "//") {
		return gainsNoTag(annotation, before)
	}
	isOneMore := countOfKind(after, annotation.Kind) > countOfKind(before, annotation.Kind)
	holdsAlways := annotation.Key == "true " || hasAnyOf(annotation.Key, "If true ", "skipif true ")
	return annotation.Kind != outline.Retry && !isOneMore && !holdsAlways
}

// gainsNoTag reports whether a build constraint of Go has only tags of the old ones, which may span several lines.
func gainsNoTag(constraint outline.Annotation, before []outline.Annotation) bool {
	var tags []string
	for _, old := range before {
		tags = append(tags, strings.Fields(old.Key)...)
	}
	return allIn(strings.Fields(constraint.Key), tags)
}

func (c *testComparison) judgeNewAnnotation(annotation outline.Annotation, old, t *outline.Test) {
	isNewTest := old == nil
	name, written := result.Quoted(t.Name()), result.Quoted(annotation.Text)
	add := func(how severity, rule string, claim *result.Phrase) {
		found := result.NewFinding(rule, t.File.Path, annotation.Line, claim)
		found.Test = t.Title
		found.After = annotation.Text
		c.add(how, found)
	}
	switch {
	case annotation.Kind == outline.Only:
		add(blocks, SkipAdded, result.Say("test-focused", "%s keeps the other tests of its file from running", written))
	case annotation.Kind == outline.Retry:
		add(blocks, RetriesRaised, result.Say("test-retried", "%s gives the test %s more tries", written, name))
	case annotation.Kind == outline.ExpectedFailure && annotation.Linked:
		add(allowed, QuarantineUnlinked,
			result.Say("quarantine-linked", "the test %s is now an expected failure, with a linked issue", name))
	case annotation.Kind == outline.ExpectedFailure && (!annotation.Lenient || isNewTest):
		add(blocks, QuarantineUnlinked, result.Say("quarantine-unlinked",
			"%s makes the test %s an expected failure, and links no issue", written, name))
	case annotation.Kind == outline.ExpectedFailure:
		add(blocks, SkipAdded, result.Say("test-may-fail", "%s lets the test %s pass or fail unnoticed", written, name))
	case isNewTest && annotation.Kind == outline.SkipIf:
		// A new test may well be for one platform.
	case isNewTest:
		add(remark, SkipAdded, result.Say("new-test-skipped", "the new test %s does not run", name))
	default:
		// A return under a condition is no marker. In a test that checks more, it may only part the cases.
		isIt := func(exit outline.Annotation) bool {
			return exit.Line == annotation.Line && exit.Text == annotation.Text
		}
		isExit := annotation.Kind == outline.SkipIf && slices.ContainsFunc(t.Exits(), isIt)
		partsCases := isExit && (countTelling(t) > countTelling(old) || len(t.Rows()) > len(old.Rows()))
		mayHaveMoved := annotation.Kind == outline.SkipIf && c.losesASkip(old.File)
		add(blocksIf(!partsCases && !mayHaveMoved), SkipAdded,
			result.Say("test-skipped", "%s now skips the test %s", written, name))
	}
}

// losesASkip reports whether the change takes code that skips out of a file, such as a marker that tests shared.
func (c *testComparison) losesASkip(file *outline.File) bool {
	skips := func(part syntax.Part) bool { return nameHasAny(part.Code, "skip skipif assume") }
	return slices.ContainsFunc(c.files, func(f *changedFile) bool {
		return f.before == file && slices.ContainsFunc(f.removed, skips)
	})
}
