package runner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
)

// Rest returns the step that runs what some failing tests may have kept from running in this call,
// without them. known is false when the runner was told to stop at a failure, and cannot leave them out.
func (s *Suite) Rest(failing []result.Test) (step Step, known bool) {
	step = s.Narrow(nil)
	options, _ := splitArgs(s.Args, "")
	each := func(word func(result.Test) string) []string { return distinct(failing, word) }
	with := func(args ...string) []string { return slices.Insert(slices.Clone(s.Args), argsEnd(s.Args), args...) }
	switch name := s.Name(); {
	case len(failing) == 0:
	case name == result.GoTest:
		// A panic ends its package, and a subtest's failure hides its parent's own.
		if has(options, "failfast") || slices.ContainsFunc(failing, func(t result.Test) bool {
			return len(t.Title) > 1 || t.Problem.Kind != result.TestFailure || t.Problem.Frames == nil
		}) {
			step.With = append([]string{"-skip=" + strings.Join(each(func(t result.Test) string {
				return "^" + strings.ReplaceAll(regexp.QuoteMeta(strings.Join(t.Title, "/")), "/", "$/^") + "$"
			}), "|")}, s.Args...)
		}
	case name == result.Cargo:
		if step.With = slices.Clone(s.Args); !slices.Contains(s.Args, "--") {
			step.With = append(step.With, "--")
		}
		step.With = append(append(step.With, each(func(t result.Test) string { return "--skip=" + t.Selector })...), "--exact")
	case name == result.Nextest:
		step.With = with("--no-tests=pass", "-E", "not ("+strings.Join(each(func(t result.Test) string { return "test(=" + t.Selector + ")" }), " | ")+")")
	default:
		return step, !has(options, "x b bail exitfirst maxfail max-failures fail-fast failfast")
	}
	return step, true
}
