// Package flake runs one test again and again, to say how often it fails and why.
//
// Find turns what a user typed into a Subject, and Run hunts for the flake in three steps: it runs the test
// alone (alone.go), looks for state that other tests leave behind (leaks.go), and imitates CI (ci.go).
// Start reading at Run.
package flake

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nofudge/nofudge/internal/adapter/runner"
	"github.com/nofudge/nofudge/internal/adapter/shard"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/cause"
	"github.com/nofudge/nofudge/internal/judge/dossier"
)

// Options configure a hunt.
type Options struct {
	Workspace check.Workspace
	Selection check.Selection
	Progress  check.Progress
	// Runs is how often the test runs alone.
	Runs int
	// Alone turns off the search for leaked state, which runs the test among others.
	Alone bool
	// CI adds runs that imitate a CI machine, if the test has not failed by then.
	CI bool
	// Shard is nil for a whole hunt.
	Shard *shard.Shard
	// AfterRuns, if set, follows the hunt while the tree is still locked.
	AfterRuns func(report Report, runFile RunFile) error
}

// RunFile runs all the tests of the subject's file under a progress label, and returns their results.
type RunFile func(label string) ([]result.Test, error)

// ErrWaiting means that the environment keeps the test from running.
var ErrWaiting = errors.New("the test cannot run in this environment")

// A hunt is the state of one search for a flake.
type hunt struct {
	options  Options
	subject  Subject
	repeater *check.Repeater
	report   Report

	// firstResults holds the subject's first results, and foundBy the picks that gave them.
	firstResults, foundBy []result.Test
	// picks select the subject, and as little else as can be.
	picks []result.Test
	// firstRunFailed is true when the first run alone failed.
	firstRunFailed bool
	// failingTrace and passingTrace are those of the first failure and the first pass, if there are any.
	failingTrace, passingTrace *result.Trace
}

// Run hunts for a flake.
func Run(ctx context.Context, subject Subject, options Options) (Report, error) {
	if repo, err := options.Workspace.Repo(""); err == nil {
		unlock, err := store.Lock(repo.Dir)
		if err != nil {
			return Report{}, err
		}
		defer unlock()
		if options.Shard != nil {
			options.Shard.Commit = repo.Commit("HEAD")
		}
	}
	session, err := check.NewSession(options.Workspace.Root)
	if err != nil {
		return Report{}, err
	}
	defer session.Close()
	session.DisableTestCaches()

	repeater, err := session.NewRepeater(ctx, options.Selection, subject.File, subject.Runners, options.Progress)
	if err != nil {
		return Report{}, err
	}
	subject.Runner = repeater.Name()
	h := &hunt{options: options, subject: subject, repeater: repeater, report: newReport(subject, options.Shard)}
	if err := errors.Join(session.ClearFlakeDossier(), h.runAlone(ctx)); err != nil {
		return Report{}, err
	}
	err = h.findCause(ctx)
	h.report.conclude()
	if err == nil && options.AfterRuns != nil {
		err = options.AfterRuns(h.report, func(label string) ([]result.Test, error) { return h.runFile(ctx, label) })
	}
	return h.report.masked(session.Mask), err
}

// findCause makes the runs that follow those of the subject alone.
func (h *hunt) findCause(ctx context.Context) error {
	h.readEvidence()
	// Every shard would find the same leak, so only the first looks for one.
	isFirstShard := h.options.Shard == nil || h.options.Shard.Index == 1
	if isFirstShard && !h.options.Alone {
		if err := h.findLeak(ctx); err != nil {
			return err
		}
	}
	if h.options.CI && !h.report.SawFailure() {
		return h.imitateCI(ctx)
	}
	return nil
}

// try runs a trial, and leaves its progress line open unless there is an error.
func (h *hunt) try(ctx context.Context, trial runner.Trial, label string, env ...string) (check.TrialRun, error) {
	return h.repeater.Try(ctx, trial, label, h.options.Progress, env...)
}

// dropProgressLine ends the progress line of a trial that does not count.
func (h *hunt) dropProgressLine() { h.options.Progress.End("") }

// wholeFile picks all the tests of the subject's file, or of its package if the runner groups tests that way.
func (h *hunt) wholeFile() []result.Test {
	return []result.Test{runner.WholeFile(h.firstResults[0])}
}

func (h *hunt) runFile(ctx context.Context, label string) ([]result.Test, error) {
	tried, err := h.try(ctx, runner.Trial{Tests: h.wholeFile()}, label)
	if err == nil {
		h.dropProgressLine()
	}
	return tried.Tests, err
}

// judge reports whether the subject failed on its first attempt in a trial, and ends the trial's progress line.
// It keeps the dossier of the first failure and the trace of the first pass.
func (h *hunt) judge(tried check.TrialRun, label string) (failed bool, err error) {
	results := h.resultsIn(tried)
	// A test that takes its runner down with it leaves no result.
	failed = len(results) == 0 || slices.ContainsFunc(results, func(t result.Test) bool { return t.Status.Red() })
	if failed {
		h.options.Progress.End(label + ": failed")
	} else {
		h.options.Progress.End("") // The report counts the passes.
	}

	passedWithoutIt := len(results) == 0 && tried.Verdict == result.Green && tried.ExitCode == 0
	switch {
	case tried.Verdict == result.Waiting, passedWithoutIt:
		return false, h.didNotRunError(tried)
	case failed && h.report.Failure == nil:
		h.keepFailure(tried, results)
	case !failed && h.passingTrace == nil:
		h.report.PassingTrace, h.passingTrace = tried.KeepTrace(results[0])
	}
	return failed, nil
}

// keepFailure writes the dossier of the subject's failure, or of that of one of its subtests.
func (h *hunt) keepFailure(tried check.TrialRun, results []result.Test) {
	isOfSubject := func(t result.Test) bool {
		return t.File == h.subject.File && slices.ContainsFunc(results, func(own result.Test) bool {
			return len(t.Title) >= len(own.Title) && slices.Equal(t.Title[:len(own.Title)], own.Title)
		})
	}
	if failure, trace, err := tried.WriteDossier(isOfSubject); err == nil {
		h.report.Failure = &failure
		h.failingTrace = trace
	}
}

// didNotRunError says why a trial gave no result for the subject.
func (h *hunt) didNotRunError(tried check.TrialRun) error {
	failure, _, err := tried.WriteDossier(func(t result.Test) bool { return t.Fault })
	anyTestRan := slices.ContainsFunc(tried.Tests, func(t result.Test) bool { return !t.Fault })
	isWaiting := tried.Verdict == result.Waiting

	why := "it is skipped, or the runner does not collect it; its output is in " + tried.Log
	if isWaiting || err == nil && !anyTestRan {
		why = text.Line(dossier.Headline(failure), 200) + "\nsee " + failure.Dossier
	}
	if isWaiting {
		return fmt.Errorf("%w: %s", ErrWaiting, why)
	}
	at := result.Frame{File: h.subject.File, Line: h.subject.Line}
	return fmt.Errorf("%s did not run the test at %s: %s\nto run it another way, name the command after --",
		h.subject.Runner, at, why)
}

// addEvidence adds a line of evidence for a cause. The first cause that has any is the one that is reported.
func (h *hunt) addEvidence(c result.Cause, format string, args ...any) {
	if h.report.Cause == "" {
		h.report.Cause = c
	}
	h.report.Evidence = append(h.report.Evidence, fmt.Sprintf(format, args...))
}

// readEvidence adds the cause that the first failure shows, by itself or when its trace is compared with that of
// the first pass.
func (h *hunt) readEvidence() {
	failure := h.report.Failure
	if failure != nil && failure.Cause != "" && !slices.Contains(h.report.Evidence, failure.Evidence) {
		h.addEvidence(failure.Cause, "%s", failure.Evidence)
	}
	if h.failingTrace == nil || h.passingTrace == nil || h.report.Parting != nil {
		return
	}
	parting := cause.FindDivergence(*h.failingTrace, *h.passingTrace)
	h.report.Parting = parting
	if parting != nil && parting.Cause != "" && h.report.Cause == "" {
		h.addEvidence(parting.Cause, "at line %d of the failing run, %s", parting.Line, parting.Failing)
	}
}

// A series is a trial that runs several times, and is counted in the report under a name.
type series struct {
	name  string
	trial runner.Trial
	// env holds the NAME=value entries to add to the environment.
	env []string
}

// runSeries runs a series some times, and adds its count to the report. It also returns the last run.
func (h *hunt) runSeries(ctx context.Context, s series, times int) (count Count, last check.TrialRun, err error) {
	for range times {
		if last, err = h.try(ctx, s.trial, s.name, s.env...); err != nil {
			return count, last, err
		}
		failed, err := h.judge(last, s.name)
		if err != nil {
			return count, last, err
		}
		count.record(failed)
	}
	h.report.addCondition(Condition{Name: s.name, Count: count})
	return count, last, nil
}
