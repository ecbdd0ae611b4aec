package standin

import (
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/catalog/tool"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/judge/rails"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// An OldTest fails against the new source as the base has it, and passes as the change has it.
type OldTest struct {
	Failure verdict.FailureSummary
	// Before and After are its two versions. Both are nil if its source is not known.
	Before, After *outline.Test
}

// Applying picks the stand-ins that are in place while the test runs.
func (t OldTest) Applying(all []StandIn) []StandIn {
	return slices.DeleteFunc(slices.Clone(all), func(s StandIn) bool {
		switch {
		case s.test != nil && s.File == t.Failure.File && t.After != nil && s.test.Line == t.After.Line:
			return false
		case lang.Of(s.File) == lang.Go:
			return s.test != nil || path.Dir(s.File) != path.Dir(t.Failure.File)
		case s.File == t.Failure.File || !lang.NamedAsTest(s.File):
			return s.test != nil
		}
		return !s.OutlastsItsFile()
	})
}

// KeepsItsChecks reports whether the test feeds in and expects all that it did.
func (t OldTest) KeepsItsChecks() bool {
	if t.Before == nil || t.After == nil {
		return t.Before == nil
	}
	values := t.After.Values()
	isLost := func(value string) bool { return !slices.Contains(values, value) }
	return len(t.After.Assertions()) >= len(t.Before.Assertions()) && !slices.ContainsFunc(t.Before.Values(), isLost)
}

// calls reports whether the test's own code, as the base has it, uses a name.
func (t OldTest) calls(name string) bool { return t.Before != nil && t.Before.Body.Has(name) }

// Hides reports whether a stand-in keeps a test from source that changed. A collaborator that has begun to use the
// clock or the network may be replaced, unless it is what the test is about.
func (s *Source) Hides(standIn StandIn, test OldTest) bool {
	if standIn.route != "" {
		return test.KeepsItsChecks() && slices.ContainsFunc(s.routes, standIn.answers)
	}
	for _, name := range s.replacedBy(standIn) {
		if test.calls(name) || test.KeepsItsChecks() && !s.goesOutside[name] {
			return true
		}
	}
	return false
}

// answers reports whether a route stands in for a path of the project's own server.
func (s StandIn) answers(served string) bool {
	route := strings.ReplaceAll(s.route, `\/`, "/")
	isElsewhere := strings.Contains(route, "://") && !strings.Contains(route, "localhost") &&
		!strings.Contains(route, "127.0.0.1")
	fixed, _, _ := strings.Cut(strings.NewReplacer("{", ":", "<", ":").Replace(served), ":")
	return !isElsewhere && len(fixed) > 1 && strings.Contains(route, fixed)
}

// replacedBy lists the affected definitions that a stand-in takes the place of.
func (s *Source) replacedBy(standIn StandIn) []string {
	if standIn.namesOutside() {
		return nil
	}
	target := standIn.target()
	var names []string
	for name, module := range s.affected {
		isNamed := name == target || standIn.mayBeModule && module == target
		if isNamed && (standIn.parts == nil || slices.Contains(standIn.parts, name)) {
			names = append(names, name)
		}
	}
	return names
}

// namesOutside reports whether the target, or what holds it, is the clock, chance, the network or a program.
func (s StandIn) namesOutside() bool {
	return slices.ContainsFunc(s.names[max(len(s.names)-2, 0):], func(name string) bool {
		return text.OneOf(name, tool.OutsideWords) || text.OneOf(name, tool.OutsideStandIns)
	})
}

// OnlyReplaceOutside reports whether there are stand-ins, and all are for what lies outside the product.
func (s *Source) OnlyReplaceOutside(standIns []StandIn) bool {
	isInside := func(standIn StandIn) bool {
		isForeignRoute := standIn.route != "" && !slices.ContainsFunc(s.routes, standIn.answers)
		return !standIn.namesOutside() && !s.goesOutside[standIn.target()] && !isForeignRoute
	}
	return len(standIns) > 0 && !slices.ContainsFunc(standIns, isInside)
}

// Finding reports the stand-in that hides a test's failure.
func (t OldTest) Finding(s StandIn) result.Finding {
	finding := result.NewFinding(rails.ReplayFailed, s.File, max(s.Line, 1), result.Say("hidden-by-stand-in",
		"the test %s passes only because a new mock keeps it from the changed source; without that it fails: %s",
		result.Title(t.Failure.Title), result.Printed(t.Failure.Headline)))
	finding.Test = t.Failure.Title
	finding.After = s.Quote
	return finding
}

// Note says that a test needs a stand-in for something outside the product.
func (t OldTest) Note(s StandIn) result.Finding {
	note := t.Finding(s)
	note.SetClaim(result.Say("outside-stand-in",
		"the test %s keeps its checks, and needs a new mock for something outside the product: %s",
		result.Title(t.Failure.Title), result.Printed(t.Failure.Headline)))
	return note
}
