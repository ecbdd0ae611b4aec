package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/report"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/tool"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// A fault is a failure that is not a test, such as a build error or a timeout of the whole command.

// commandFailed is the title of a fault about which nothing more is known.
const commandFailed = "the command failed"

// commandFaults returns the faults of a run that its failed tests do not account for.
func (r *Run) commandFaults(failedTests []*draft) []result.Test {
	switch {
	case r.why == verdict.Passed:
		return nil
	case r.why == verdict.TimedOut:
		return r.fault("the command timed out", fmt.Sprintf("It was still running after %s, and was ended. "+
			"If it needs longer, raise --timeout or checkTimeout.", r.check.Timeout))
	case r.why == verdict.EnvironmentFault:
		return r.fault("the environment is not ready", r.headlineWithExitCode())
	case r.output.Replayed != "": // beside other failures too, since they do not show what the task would do now
		return r.fault("a result was replayed from a cache", "A task did not run: "+r.output.Replayed+"\n"+
			"Take out the flag or setting that overrides "+strings.Join(tool.NoCacheVariables(), " or ")+", "+
			"or name a command that runs the tests.")
	case r.why == verdict.NoTestRan:
		return r.fault("no test ran", "The command exited 0, but its test runner ran no test.")
	case r.why == verdict.EndedEarly:
		return r.fault("the test run ended early",
			"The command exited 0, but its test runner stopped before the end of its run.")
	case r.keptGoing != nil && (len(failedTests) > 0 || len(r.output.Thresholds) > 0):
		if faults := r.faultsOutsideTests(failedTests); len(faults) > 0 || !r.failedOutsideTests() {
			return faults
		}
		return r.fault(commandFailed, fmt.Sprintf("Something other than a test failed too (exit code %d).", r.ExitCode))
	case len(failedTests) > 0:
		return r.diagnosticsBeside(failedTests)
	}
	return r.faultsInOutput()
}

// fault returns a list of one fault. Its message ends with the telling part of the output.
func (r *Run) fault(title, message string) []result.Test {
	if r.output.Excerpt != "" {
		message += "\n\n" + r.output.Excerpt
	}
	return oneFault(title, &result.Problem{Kind: result.TestFailure, Message: message})
}

func oneFault(title string, problem *result.Problem) []result.Test {
	return []result.Test{{Title: []string{title}, Status: result.Failed, Fault: true, Problem: problem}}
}

// isGenericDiagnostic reports whether a diagnostic was read from a plain "file:line: message", and not from
// the form of a known compiler or linter. Any log may hold such a line.
func isGenericDiagnostic(diagnostic result.Test) bool { return diagnostic.Title[0] == "build" }

// diagnosticsBeside returns what a compiler or a linter reported in a run in which tests failed as well.
func (r *Run) diagnosticsBeside(failedTests []*draft) []result.Test {
	isBuildError := func(d *draft) bool { return d.test.Problem.Kind == result.BuildError }
	buildFailed := slices.ContainsFunc(failedTests, isBuildError)
	return slices.DeleteFunc(slices.Clone(r.output.Diagnostics), func(diagnostic result.Test) bool {
		if isGenericDiagnostic(diagnostic) || r.view.Source(diagnostic.File) == "" {
			return true
		}
		return buildFailed || isQuotedBy(failedTests, diagnostic)
	})
}

// isQuotedBy reports whether a diagnostic comes from the message or the output of a failed test.
func isQuotedBy(failedTests []*draft, diagnostic result.Test) bool {
	firstLine := text.FirstLine(diagnostic.Problem.Message)
	return slices.ContainsFunc(failedTests, func(d *draft) bool {
		return strings.Contains(d.test.Problem.Message+d.test.Problem.Output, firstLine)
	})
}

// faultsInOutput explains a failed command that has no failed test: by its diagnostics, by its crash, or else
// by the most telling line that it printed.
func (r *Run) faultsInOutput() []result.Test {
	// A place in a file that the project does not have is more likely a line of some other log.
	diagnostics := slices.DeleteFunc(slices.Clone(r.output.Diagnostics), func(t result.Test) bool {
		return r.view.Source(t.File) == "" && isGenericDiagnostic(t) && !strings.HasPrefix(t.Problem.Message, "error")
	})
	if len(diagnostics) > 0 {
		return diagnostics
	}
	if crash := r.output.Crash; crash != nil {
		isAssertion := strings.Contains(crash.Message, "ssert") // matches both "assert" and "AssertionError"
		if crash.Kind == result.TestFailure && !isAssertion {
			crash.Kind = result.RuntimeException
		}
		crash.Output = r.output.Excerpt
		return oneFault("uncaught exception", crash)
	}
	switch {
	case r.output.Excerpt == "":
		return r.fault(commandFailed, fmt.Sprintf("It exited with code %d, and printed nothing.", r.ExitCode))
	case r.ExitCode == 0: // a pipe has hidden the real code
		return r.fault(commandFailed, headlineOf(r.output.Excerpt))
	}
	return r.fault(commandFailed, r.headlineWithExitCode())
}

func (r *Run) headlineWithExitCode() string {
	return fmt.Sprintf("%s (exit code %d)", headlineOf(r.output.Excerpt), r.ExitCode)
}

// headlineOf picks the line of an excerpt that best says what went wrong: the first that speaks of an error, or
// else the last. A line from a wrapper such as make counts only while there is no other.
func headlineOf(excerpt string) string {
	const nothing = "no output"
	// countsNone matches a runner's total such as "# fail 0" or "0 errors", which is no complaint.
	countsNone := regexp.MustCompile(`(?i)^\W*(?:ℹ )?(?:0 (?:fail|error)\w*|(?:fail|error)\w*:? 0)\s*$`)
	best := nothing
	for line := range strings.Lines(excerpt) {
		fromWrapper := isFromWrapper(line)
		echoesScript := line[0] == '>'
		if fromWrapper && (best != nothing || echoesScript) {
			continue
		}
		best = text.Line(line, 160)
		if report.MentionsError(line) && !fromWrapper && !countsNone.MatchString(line) {
			break
		}
	}
	return best
}

// isFromWrapper reports whether a line only passes on the failure of another program, or marks a gap in the excerpt.
func isFromWrapper(line string) bool {
	prefixes := []string{
		"…", "make", "npm error", "npm ERR!", "> ", "ELIFECYCLE", "error Command failed", "info Visit", "exit status",
	}
	line = strings.TrimSpace(line)
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}
