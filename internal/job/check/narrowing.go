package check

import (
	"slices"

	"github.com/nofudge/nofudge/internal/adapter/runner"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/judge/reach"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// A narrowing limits one run of a check to the units that a change reaches.
type narrowing struct {
	// calls are those that the plan narrows, in the order of its steps. All others run whole.
	calls []*mappedCall
	plan  runner.Plan
	// selected holds the units that have to run.
	selected map[*reach.Unit]bool
	// testsChanged is true when the change may have added tests.
	testsChanged bool
}

// narrow works out how to run only the affected tests, and gives the reasons. It returns nil for a full run.
func (m *mapping) narrow() (*narrowing, []string) {
	if m == nil {
		return nil, []string{"tests are selected only in a git repository"}
	}
	m.looking.Wait()
	if m.earlier == nil {
		return nil, []string{"no earlier run of the command is on record"}
	}
	if len(m.earlier.Calls) == 0 {
		return nil, []string{"the last run did not show which code each test runs"}
	}
	if m.earlier.Environment != m.session.environment {
		return nil, []string{"the environment variables differ from those of the last run"}
	}
	changes, err := m.earlier.Inputs.changesUntil(m.store.repo, m.start)
	if err != nil || m.startErr != nil {
		return nil, []string{"the files cannot be compared with those of the last run"}
	}
	selection := reach.Select(groupsOf(m.earlier.Calls), changes)
	if selection.Everything {
		return nil, selection.Why
	}

	n := &narrowing{selected: selection.Units}
	n.testsChanged = slices.ContainsFunc(changes, func(c reach.Change) bool { return lang.IsTestCode(c.Path) })
	for _, call := range m.earlier.Calls {
		if step, canNarrow := call.narrow(selection.Units); canNarrow {
			n.calls = append(n.calls, call)
			n.plan = append(n.plan, step)
		}
	}
	switch {
	case len(n.plan) == 0 && len(selection.Units) < countUnits(m.earlier.Calls):
		return nil, []string{"the test runner cannot be limited to the affected tests"}
	case len(n.plan) == 0:
		return nil, selection.Why
	case len(changes) == 0 && len(selection.Why) == 0:
		return n, []string{"no file has changed since the last run"}
	case len(selection.Why) == 0:
		return n, []string{"no test uses the files that changed"}
	}
	return n, selection.Why
}

func countUnits(calls []*mappedCall) int {
	count := 0
	for _, call := range calls {
		count += len(call.Units)
	}
	return count
}

// match returns the suite that each narrowed call gave in a run, and the run's other suites.
func (n *narrowing) match(run *Run) (results map[*mappedCall]suite, others []suite) {
	results = map[*mappedCall]suite{}
	others = slices.Clone(run.suites)
	for i, call := range n.calls {
		narrowed := call.Call
		narrowed.Args = n.plan[i].With
		at := slices.IndexFunc(others, func(s suite) bool {
			return isSameCall(call.Call, s.Call) || narrowed.Args != nil && isSameCall(narrowed, s.Call)
		})
		if at >= 0 {
			results[call] = others[at]
			others = slices.Delete(others, at, at+1)
		}
	}
	return results, others
}

// freshUnits returns the units of a narrowed call as a run has shown them. It is empty if the call did not start.
func freshUnits(results map[*mappedCall]suite, call *mappedCall) (fresh *mappedCall, isSound bool) {
	s, started := results[call]
	if !started {
		return &mappedCall{}, false
	}
	fresh, isWhole := mapCall(s)
	return fresh, isWhole && s.canPickUnits() && !s.mayHaveStoppedEarly()
}

// callsAfter returns the calls of the map, with what a narrowed run has shown of their units.
func (n *narrowing) callsAfter(run *Run) []*mappedCall {
	results, others := n.match(run)
	failureIsPlaced := run.why == verdict.Passed || run.why == verdict.ResultsFailed
	var calls []*mappedCall
	for _, call := range n.calls {
		fresh, isSound := freshUnits(results, call)
		calls = append(calls, call.updated(fresh, n.selected, isSound && failureIsPlaced))
	}
	// Only a pass shows that a call which ran whole got to all its units.
	for _, s := range others {
		call, isWhole := mapCall(s)
		if isWhole && s.canPickUnits() && !s.Unfinished && run.why == verdict.Passed {
			calls = append(calls, call)
		}
	}
	return withoutTwins(calls, run.suites)
}

// updated returns a copy of the call in which the units that ran are replaced. Each selected unit stays due
// unless it has run, and isSound says that its result can be trusted.
func (c *mappedCall) updated(fresh *mappedCall, selected map[*reach.Unit]bool, isSound bool) *mappedCall {
	next := &mappedCall{Call: c.Call, Picks: c.Picks}
	var shared []result.Reach
	for _, record := range []*result.Reach{c.Shared, fresh.Shared} {
		if record != nil {
			shared = append(shared, *record)
		}
	}
	next.Shared = reach.Join(shared)
	for _, old := range c.Units {
		unit := *old
		if ran := fresh.unit(old.Name); ran != nil {
			unit = *ran
			unit.Due = unit.Due || !isSound
		} else if selected[old] {
			unit.Due = true
		}
		next.Units = append(next.Units, &unit)
	}
	return next
}

// unitsLeftOut lists the units that a narrowed run did not start.
func (n *narrowing) unitsLeftOut(run *Run) []*reach.Unit {
	results, _ := n.match(run)
	var units []*reach.Unit
	for _, call := range n.calls {
		fresh, _ := freshUnits(results, call)
		for _, unit := range call.Units {
			if fresh.unit(unit.Name) == nil {
				units = append(units, unit)
			}
		}
	}
	return units
}

// doubt says why a narrowed run may have ended otherwise than the whole command would, or returns "".
func (n *narrowing) doubt(run *Run) string {
	if run.why == verdict.ExitedNonZero && len(run.output.Diagnostics) == 0 {
		return "the command failed outside its tests, perhaps because only some of them ran"
	}
	results, _ := n.match(run)
	for _, call := range n.calls {
		fresh, _ := freshUnits(results, call)
		for _, unit := range call.Units {
			ran := fresh.unit(unit.Name)
			hadToRun := n.selected[unit] && unit.Tests > 0
			if ran == nil && hadToRun && run.why == verdict.Passed {
				return unit.Name + " could not be run alone"
			}
			failedWithMoreTests := ran != nil && ran.Due && ran.Tests > unit.Tests
			if failedWithMoreTests && !unit.Due && !n.testsChanged {
				return unit.Name + " ran tests that the whole command may leave out"
			}
		}
	}
	return ""
}

// excuseFewTests passes a narrowed run that failed only because so few tests ran.
func (s *Session) excuseFewTests(run *Run) {
	missedOnlyCoverage := len(run.output.Thresholds) > 0 && len(run.output.Diagnostics) == 0
	isUnfinished := slices.ContainsFunc(run.suites, func(s suite) bool { return s.Unfinished })
	switch {
	case isUnfinished:
		return
	case run.why == verdict.NoTestRan:
	case run.why == verdict.ExitedNonZero && missedOnlyCoverage && len(s.traceSteps(run.check).steps) == 1:
		run.notes = append(run.notes, "the coverage threshold was not judged, since only some tests ran")
		run.ExitCode = 0
	default:
		return
	}
	run.Verdict = result.Green
	run.why = verdict.Passed
}
