package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/nofudge/nofudge/internal/adapter/runner"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// excuse labels the failures of the tests that the settings list, and says how each of those did.
func (o *Outcome) excuse(listed []config.Quarantine) {
	if len(listed) == 0 {
		return
	}
	results := o.Results()
	for _, q := range listed {
		if !slices.ContainsFunc(results.Tests, func(t verdict.Observed) bool { return t.Status != result.Skipped && q.Covers(t.File, t.Title) }) {
			continue
		}
		if q.Expired() {
			o.Notes = append(o.Notes, fmt.Sprintf("the quarantine of %s expired on %s, so it counts again; see %s", q.Test, q.Expires, q.Issue))
			continue
		}
		outcome := "passed"
		for i, f := range results.Failures {
			if f.IsTest && q.Covers(f.File, f.Title) {
				o.Failures[i].Quarantine, outcome = q.Issue, "failed"
			}
		}
		o.Quarantined, o.Notes = true, append(o.Notes, fmt.Sprintf("%s %s, and is quarantined until %s; see %s", q.Test, outcome, q.Expires, q.Issue))
	}
}

// Excused is the verdict with the quarantines taken into account. It is at best no-worse if one of their tests ran.
func (o *Outcome) Excused() result.Verdict {
	if o.Quarantined && o.Verdict != result.Waiting && !slices.ContainsFunc(o.Failures, func(f result.Failure) bool { return f.Quarantine == "" }) {
		return result.NoWorse
	}
	return o.Verdict
}

// runRest follows a run in which only quarantined tests failed. They may have ended it early, and
// they account for its exit code, so the command runs again without them.
func (s *Session) runRest(ctx context.Context, run *Run, progress Progress) error {
	var plan runner.Plan
	seen, known := map[string]bool{}, true
	for _, each := range run.suites {
		var failing []result.Test
		for _, t := range each.Tests {
			if seen[t.Key()] = true; !t.Status.Red() || t.Unlisted {
				continue
			} else if t.Fault || !slices.ContainsFunc(s.Quarantines, func(q config.Quarantine) bool { return !q.Expired() && q.Covers(t.File, t.Title) }) {
				return nil
			}
			failing = append(failing, t)
		}
		step, ok := each.Rest(failing)
		if known = known && ok && (each.recorded || len(failing) == 0); each.recorded {
			plan = append(plan, step)
		}
	}
	if !known {
		if run.ExitCode != 0 { // or else it was told to go on
			run.cutShort = []result.Test{{Title: []string{"the run may have ended early"}, Status: result.Failed, Fault: true, Problem: &result.Problem{
				Kind: result.TestFailure, Message: "Only quarantined tests failed, but this runner may stop at a failure, and nofudge cannot run the rest without them.\n" +
					"Have it go on after a failure; for Maven that is -Dmaven.test.failure.ignore, and for Gradle ignoreFailures.",
			}}}
		}
		return nil
	}
	rest, err := s.run(ctx, run.check, Options{Only: &Picks{plans: map[string]runner.Plan{run.Name: plan}}, whole: true}, progress.Begin("again, without the tests in quarantine"))
	if progress.End(""); err != nil {
		return err
	}
	for _, each := range rest.suites {
		each.Tests = slices.DeleteFunc(each.Tests, func(t result.Test) bool { return seen[t.Key()] && !t.Status.Red() })
		run.suites, run.Counts = append(run.suites, each), run.Counts.Plus(result.Count(each.Tests))
	}
	if rest.why != verdict.ResultsFailed && rest.why != verdict.NoTestRan {
		run.cutShort = rest.commandFaults(nil)
	}
	return nil
}
