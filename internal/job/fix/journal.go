package fix

import (
	"cmp"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/dossier"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// entry is one line of the journal. Its events replay the loop; the rest is for the log and prompts.
type entry struct {
	At    time.Time   `json:"at"`
	Start *started    `json:"start,omitempty"`
	Child *proc.Child `json:"child,omitempty"`
	loop.Event
	// Check goes with the event Ran, and Attempt with Worked.
	Check   *checked `json:"check,omitempty"`
	Attempt *attempt `json:"attempt,omitempty"`
	// Undone goes with the event Violated.
	Undone *Undone `json:"undone,omitempty"`
	End    *Report `json:"end,omitempty"`
}

type started struct {
	Command string      `json:"command"`
	Worker  string      `json:"worker"`
	Limits  loop.Limits `json:"limits"`
	// Snapshot names the saved tree from before the run, and Head the commit checked out then.
	Snapshot string `json:"snapshot"`
	Head     string `json:"head"`
}

type checked struct {
	Action   loop.Action   `json:"action"`
	ExitCode int           `json:"exitCode"`
	Counts   result.Counts `json:"counts"`
	Failures int           `json:"failures"`
	// Kind and Signal describe the first failure.
	Kind   result.Kind `json:"kind,omitempty"`
	Signal string      `json:"signal,omitempty"`
}

func summarise(action loop.Action, outcome *check.Outcome, open []result.Failure) *checked {
	c := &checked{Action: action, ExitCode: outcome.ExitCode(), Counts: outcome.Counts, Failures: len(open)}
	if len(open) > 0 {
		c.Kind, c.Signal = open[0].Kind, signal(open[0])
	}
	return c
}

// signal is a failure on one line.
func signal(f result.Failure) string {
	said := text.Line(dossier.Headline(f), 200)
	if f.Kind != result.BuildError {
		said = text.Line(f.Name(), 120) + ": " + said
	}
	if f.File == "" {
		return said
	}
	return f.Where() + ": " + said
}

type attempt struct {
	Number     int      `json:"number"`
	ExitCode   int      `json:"exitCode"`
	TimedOut   bool     `json:"timedOut,omitempty"`
	Hypothesis string   `json:"hypothesis,omitempty"`
	Changed    []Change `json:"changed"`
	// Said is the end of the worker's reply, when that is all there is to explain it.
	Said string `json:"said,omitempty"`
	Log  string `json:"log"`
	// Usage is that of an agent, and Fault what kept it from its model.
	Usage host.Usage `json:"usage,omitzero"`
	Fault host.Fault `json:"fault,omitempty"`
	// Idle is true for an agent that failed before its model had answered.
	Idle bool `json:"idle,omitempty"`
	// Spent names the budget that cut it short.
	Spent string `json:"spent,omitempty"`
}

// started reports whether the worker got to work. One that edited files did, unless it then lost its model.
func (a *attempt) started() bool {
	return a.Fault == "" && (a.ExitCode != 126 && a.ExitCode != 127 && a.ExitCode != 75 && !a.Idle || len(a.Changed) > 0)
}

func (a *attempt) diagnosis() string { return cmp.Or(a.Said, a.Hypothesis) }

// iteration is an attempt with the runs around it.
type iteration struct {
	at      time.Time
	before  *checked
	attempt *attempt
	// narrow and full say how the runs after it went: "pass", "fail", or "" for not run.
	narrow, full string
	passes       int
	// failure is the last red run after it.
	failure *checked
	undone  *Undone
}

// iterations is the journal as a list of attempts.
func iterations(entries []entry) []*iteration {
	var list []*iteration
	var red *checked
	for _, e := range entries {
		if e.Attempt != nil && (e.Attempt.started() || e.Undone != nil) {
			list = append(list, &iteration{at: e.At, before: red, attempt: e.Attempt})
		}
		if e.Undone != nil {
			list[len(list)-1].undone = e.Undone
		}
		if e.Check == nil || e.Ran.Unsure {
			continue
		}
		word := "pass"
		if e.Ran.Verdict != result.Green {
			word, red = "fail", e.Check
		}
		if len(list) == 0 {
			continue
		}
		current := list[len(list)-1]
		if e.Check.Action == loop.Rerun {
			current.narrow = word
		} else if current.full = word; word == "pass" {
			current.passes++
		}
		if current.failure = nil; word == "fail" {
			current.failure = e.Check
		}
	}
	return list
}

// outcome says in words what came of an attempt.
func (it *iteration) outcome() string {
	switch {
	case it.undone != nil:
		return "broke a rail, and was undone"
	case it.failure == nil && it.full == "":
		return "not verified"
	case it.failure == nil:
		return "passed " + text.Plural(it.passes, "time")
	case it.passes > 0:
		return "passed " + text.Plural(it.passes, "time") + ", then failed: " + it.failure.Signal
	}
	return text.Plural(it.failure.Failures, "failure") + " left, the first being " + it.failure.Signal
}
