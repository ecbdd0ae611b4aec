// Package loop is the fix loop's state machine: a state and an event give the next state, and the
// state names the next action. It starts no process, so a journal of events can be replayed.
package loop

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

const (
	// stallLimit attempts in a row without a new set of failures end the run.
	stallLimit = 2
	// componentLimit failed attempts on a component end the work on it.
	componentLimit = 3
	// SuspectPasses are needed once a flake is suspected. Three miss a one-in-five flake half the time.
	SuspectPasses = 10
	// resetLimit bounds how often edits during the passes may restart the count.
	resetLimit = 4
)

// Limits bound a run.
type Limits struct {
	Attempts int `json:"attempts"`
	Passes   int `json:"passes"`
	// ExtraTries is how many violations are undone without ending the run.
	ExtraTries int `json:"extraTries,omitempty"`
}

// Action is what the driver must do next.
type Action string

// The actions.
const (
	// Verify runs the full command.
	Verify Action = "verify"
	// Rerun runs only the tests that failed last.
	Rerun Action = "rerun"
	// Repeat is a stability pass of a slow command, narrowed to the tests that had failed or changed.
	Repeat Action = "repeat"
	// Work starts a worker.
	Work Action = "work"
	// Stop ends the run with State.Verdict.
	Stop Action = "stop"
)

// Mark is what the loop knows of a failure.
type Mark struct {
	ID string `json:"id"`
	// Signature is equal for failures that differ only in timings, ports and the like.
	Signature string `json:"signature"`
	// Component is the failure's file.
	Component string `json:"component"`
	Flaky     bool   `json:"flaky,omitempty"`
}

// Ran is the outcome of Verify, Rerun or Repeat.
type Ran struct {
	Verdict result.Verdict `json:"verdict"`
	Marks   []Mark         `json:"marks,omitempty"`
	Passed  int            `json:"passed"`
	// Tree identifies the files when the run began.
	Tree string `json:"tree"`
	// Edited lists files that changed while it ran.
	Edited []string `json:"edited,omitempty"`
	// CanNarrow is true when a narrowed run can follow: of the failures after a red run, and of a
	// slow command after a green one.
	CanNarrow bool `json:"canNarrow,omitempty"`
	// Unsure is true when a narrowed run did not reach all its tests, and so shows nothing.
	Unsure bool `json:"unsure,omitempty"`
}

// Worked is the outcome of Work.
type Worked struct {
	CouldNotStart bool `json:"couldNotStart,omitempty"`
	// Why says what kept it from starting, when that is known.
	Why     string `json:"why,omitempty"`
	SpecGap bool   `json:"specGap,omitempty"`
}

// Event is the outcome of an action: Ran, Worked, or else that the run was cut short.
type Event struct {
	Ran    *Ran    `json:"ran,omitempty"`
	Worked *Worked `json:"worked,omitempty"`
	// Violated goes with Ran or Worked. It says that the edits broke a rail, and were undone.
	Violated    bool `json:"violated,omitempty"`
	Interrupted bool `json:"interrupted,omitempty"`
	// Spent says why the budget allows no further attempt.
	Spent string `json:"spent,omitempty"`
	// Displaced says that another branch was checked out under the run.
	Displaced bool `json:"displaced,omitempty"`
}

// State is a run so far. Next returns a new one, and leaves the old as it was.
type State struct {
	Limits Limits
	Action Action
	// Verdict and Reason are set when Action is Stop.
	Verdict result.Verdict
	Reason  string

	Attempts, Passes int
	// Suspect is true once the same tree has both passed and failed.
	Suspect bool
	// Narrowed is true when some of the passes were not of the full command.
	Narrowed bool
	// Marks are the failures of the last red run.
	Marks []Mark

	// unjudged is true from an attempt until the next red run.
	unjudged, canNarrow bool
	passed              int
	stalls, resets      int
	violations          int
	// tree is what the passes were made on.
	tree     string
	seen     []string
	redTrees []string
	charges  map[string]int
}

// Start is the state before anything has run.
func Start(limits Limits) State { return State{Limits: limits, Action: Verify} }

// Required is the number of passes in a row that green takes.
func (s State) Required() int {
	if s.Suspect {
		return max(s.Limits.Passes, SuspectPasses)
	}
	return s.Limits.Passes
}

// GivenUp reports whether work on a component has ended.
func (s State) GivenUp(component string) bool { return s.charges[component] >= componentLimit }

// Next applies the outcome of s.Action.
func (s State) Next(e Event) State {
	switch {
	case s.Action == Stop:
		return s
	case e.Interrupted:
		return s.stop(result.Stopped, "it was interrupted")
	case e.Displaced:
		return s.stop(result.Stopped, "another branch was checked out, so nothing was judged or undone")
	case e.Spent != "":
		return s.stop(result.CapReached, e.Spent)
	case e.Violated:
		return s.afterViolation(e)
	case e.Worked != nil:
		return s.afterWork(*e.Worked)
	case e.Ran.Verdict == result.Waiting:
		return s.stop(result.Waiting, "the checks cannot run in this environment")
	case e.Ran.Unsure:
		return s.then(Verify)
	case s.Action == Rerun:
		return s.afterRerun(*e.Ran)
	case e.Ran.Verdict == result.Green:
		return s.afterPass(*e.Ran)
	}
	return s.afterFailure(*e.Ran)
}

func (s State) then(action Action) State {
	s.Action = action
	return s
}

func (s State) stop(verdict result.Verdict, reason string) State {
	s.Action, s.Verdict, s.Reason = Stop, verdict, reason
	return s
}

func (s State) afterViolation(e Event) State {
	if e.Worked != nil {
		s.Attempts++
	}
	s.Passes, s.Narrowed, s.unjudged = 0, false, true
	if s.violations++; s.violations > s.Limits.ExtraTries || s.Attempts >= s.Limits.Attempts {
		return s.stop(result.RailHit, "the worker weakened a check, and that was undone")
	}
	return s.then(Verify)
}

func (s State) afterWork(w Worked) State {
	if w.CouldNotStart {
		return s.stop(result.Waiting, cmp.Or(w.Why, "the worker could not start"))
	}
	s.Attempts++
	s.unjudged = true
	switch {
	case w.SpecGap:
		return s.stop(result.SpecGap, "the worker reports that the spec, and not the code, is at fault")
	case s.canNarrow:
		return s.then(Rerun)
	}
	return s.then(Verify)
}

// afterRerun spares the full command only when the failures that are left are known ones, and the
// run goes on. A test alone may fail in a way of its own, and a stop needs the whole picture.
func (s State) afterRerun(r Ran) State {
	known := !slices.ContainsFunc(r.Marks, func(m Mark) bool { return !slices.Contains(s.Marks, m) })
	if r.Verdict == result.Red && known {
		r.Passed, r.CanNarrow = s.passed+r.Passed, true
		if next := s.afterFailure(r); next.Action == Work {
			return next
		}
	}
	return s.then(Verify)
}

func (s State) afterPass(r Ran) State {
	s.Suspect = s.Suspect || slices.Contains(s.redTrees, r.Tree)
	if len(r.Edited) > 0 || s.Passes > 0 && r.Tree != s.tree {
		s.Passes, s.Narrowed = 0, false
		if s.resets++; s.resets >= resetLimit {
			return s.stop(result.NoProgress, "files keep changing while the checks run, so no two passes were of the same tree")
		}
		if len(r.Edited) > 0 || s.Action == Repeat {
			return s.then(Verify)
		}
	}
	s.Passes, s.tree, s.Narrowed = s.Passes+1, r.Tree, s.Narrowed || s.Action == Repeat
	switch {
	case s.Passes >= s.Required():
		s.Marks = nil
		return s.stop(result.Green, text.Plural(s.Passes, "pass")+" in a row")
	case r.CanNarrow || s.Action == Repeat:
		return s.then(Repeat)
	}
	return s.then(Verify)
}

func (s State) afterFailure(r Ran) State {
	s.Suspect = s.Suspect || s.Passes > 0 && r.Tree == s.tree || slices.ContainsFunc(r.Marks, func(m Mark) bool { return m.Flaky })
	set := fingerprint(r.Marks)
	if s.unjudged {
		if s.stalls++; !slices.Contains(s.seen, set) {
			s.stalls = 0
		}
		if !s.advanced(r) {
			s.charges = s.charge(r.Marks)
		}
	}
	s.seen, s.redTrees = append(slices.Clip(s.seen), set), append(slices.Clip(s.redTrees), r.Tree)
	s.Marks, s.passed, s.canNarrow = r.Marks, r.Passed, r.CanNarrow
	s.Passes, s.Narrowed, s.unjudged = 0, false, false
	switch {
	case s.stalls >= stallLimit:
		return s.stop(result.NoProgress, fmt.Sprintf("%d attempts in a row brought nothing new", stallLimit))
	case !slices.ContainsFunc(s.Marks, func(m Mark) bool { return !s.GivenUp(m.Component) }):
		return s.stop(result.NoProgress, fmt.Sprintf("%d attempts failed on each part that still fails", componentLimit))
	case s.Attempts >= s.Limits.Attempts:
		return s.stop(result.CapReached, "the limit of "+text.Plural(s.Limits.Attempts, "attempt")+" was reached")
	}
	return s.then(Work)
}

// advanced reports whether an attempt shrank the set of failures. A runner that stops at its first
// failure always shows one, so fixing that and passing more tests counts too.
func (s State) advanced(r Ran) bool {
	remains := slices.ContainsFunc(r.Marks, func(now Mark) bool {
		return slices.ContainsFunc(s.Marks, func(was Mark) bool { return was.ID == now.ID })
	})
	return len(r.Marks) < len(s.Marks) || !remains && r.Passed > s.passed
}

// charge counts a failed attempt against each component that failed before it and still does.
func (s State) charge(now []Mark) map[string]int {
	charges, failing := maps.Clone(s.charges), map[string]bool{}
	if charges == nil {
		charges = map[string]int{}
	}
	for _, m := range s.Marks {
		failing[m.Component] = true
	}
	for _, m := range now {
		if failing[m.Component] {
			charges[m.Component]++
			failing[m.Component] = false
		}
	}
	return charges
}

func fingerprint(marks []Mark) string {
	signatures := make([]string, len(marks))
	for i, m := range marks {
		signatures[i] = m.Signature
	}
	slices.Sort(signatures)
	return strings.Join(signatures, " ")
}
