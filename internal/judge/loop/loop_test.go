package loop

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
)

// red is a failing run. Each mark is a component, a test and a message, such as "a1x".
func red(tree string, marks ...string) Event {
	ran := &Ran{Verdict: result.Red, Tree: tree}
	for _, m := range marks {
		ran.Marks = append(ran.Marks, Mark{ID: m[:2], Signature: m, Component: m[:1]})
	}
	return Event{Ran: ran}
}

// play runs the loop over a list of runs, such as "a1x,a2x ok ok". Each attempt makes a new tree.
func play(t *testing.T, runs string) State {
	t.Helper()
	state := Start(Limits{Attempts: 10, Passes: 3})
	for run := range strings.FieldsSeq(runs) {
		if state.Action == Work {
			state = state.Next(Event{Worked: &Worked{}})
		}
		if state.Action == Stop {
			t.Fatalf("%s: stopped early, as %s", runs, state.Verdict)
		}
		if tree := fmt.Sprint(state.Attempts); run == "ok" {
			state = state.Next(Event{Ran: &Ran{Verdict: result.Green, Tree: tree}})
		} else {
			state = state.Next(red(tree, strings.Split(run, ",")...))
		}
	}
	return state
}

func TestStops(t *testing.T) {
	for runs, want := range map[string]result.Verdict{
		"ok ok ok":            result.Green,
		"a1x ok ok ok":        result.Green,
		"a1x a1x a1x":         result.NoProgress,
		"a1x b1x a1x b1x":     result.NoProgress, // a set seen before is not new
		"a1x a1y a1z a1w":     result.NoProgress, // three failed attempts on a
		"a1x a1y a1z a1w,b1x": "",                // b is left
		"a1x,a2x,a3x,a4x,a5x a1x,a2x,a3x,a4x a1x,a2x,a3x a1x,a2x a1x": "",
		"a1x b1x c1x d1x e1x f1x g1x h1x i1x j1x k1x":                 result.CapReached,
		"ok a1x ok ok ok":                      "", // a flake suspect needs ten
		"ok a1x ok ok ok ok ok ok ok ok ok ok": result.Green,
	} {
		if got := play(t, runs).Verdict; got != want {
			t.Errorf("%s: got %q, want %q", runs, got, want)
		}
	}
}

func TestANarrowedFailureDefersTheFullRunButNeverStops(t *testing.T) {
	first := red("0", "a1x", "a2x")
	first.Ran.CanNarrow = true
	state := Start(Limits{Attempts: 2, Passes: 3}).Next(first).Next(Event{Worked: &Worked{}})
	if state.Action != Rerun || state.Next(red("1", "a1y")).Action != Verify {
		t.Fatal("a failure that is new should be confirmed by the full command")
	}
	if state = state.Next(red("1", "a1x")); state.Action != Work {
		t.Fatalf("a known failure should go straight to the next attempt, not %s", state.Action)
	}
	if state = state.Next(Event{Worked: &Worked{}}).Next(red("2", "a1x")); state.Action != Verify {
		t.Errorf("the cap should be confirmed by the full command, not %s", state.Action)
	}
}

func TestEscalationComesBeforeAStall(t *testing.T) {
	state, made := Start(Limits{Attempts: 10, Passes: 3, Efforts: 2, EscalateAfter: 2}).Next(red("0", "a1x")), ""
	for ; state.Action == Work; state = state.Next(Event{Worked: &Worked{}}).Next(red("0", "a1x")) {
		made += map[bool]string{true: "B", false: "a"}[state.Escalated]
	}
	if made != "aaaBB" || state.Verdict != result.NoProgress {
		t.Errorf("the attempts were %s, and then %s", made, state.Verdict)
	}
}

func TestOnlyWhatAnAttemptWasGivenIsCharged(t *testing.T) {
	run := func(message string) Event {
		e := red(message, "a1"+message, "b1x")
		e.Ran.Marks[0].Scope = result.Prerequisite
		return e
	}
	state := Start(Limits{Attempts: 10, Passes: 3}).Next(run("w"))
	for _, message := range []string{"x", "y", "z"} {
		if targets := state.Targets(); len(targets) != 1 || targets[0].Component != "a" {
			t.Fatalf("the prerequisite should come first: %v", targets)
		}
		state = state.Next(Event{Worked: &Worked{}}).Next(run(message))
	}
	if state.Action != Work || state.Charged("b") != 0 || state.Targets()[0].Component != "b" {
		t.Errorf("got %+v", state)
	}
}

// world answers the machine at random, and keeps its own account of what was earned.
type world struct {
	*rand.Rand
	tree, streak, resumes  int
	full, reviewed, closed bool
}

func (w *world) chance(percent int) bool { return w.IntN(100) < percent }

func (w *world) forfeit(edit int) { w.tree, w.streak, w.full, w.closed = w.tree+edit, 0, false, false }

func (w *world) answer(s State) Event {
	switch {
	case w.resumes < 5 && w.chance(3):
		w.resumes++
		w.forfeit(0)
		return Event{Resumed: &Resumed{Attempts: s.Limits.Attempts, Retry: w.chance(30)}}
	case s.Action == Setup || s.Action == Recover:
		w.forfeit(0)
		return Event{Prepared: true}
	case s.Action == Work:
		w.forfeit(w.IntN(2))
		w.reviewed = false
		return Event{Worked: &Worked{SpecGap: w.chance(2), Failed: w.chance(5), Hung: w.chance(5), HasOwn: w.chance(20)}, Violated: w.chance(3)}
	case w.chance(5): // someone edits between two runs
		w.forfeit(1)
	}
	e := red(fmt.Sprint(w.tree), fmt.Sprintf("%c%dx", 'a'+w.IntN(4), w.IntN(3)))
	e.Ran.Marks[0].Scope = []result.Scope{result.Feature, result.Feature, result.Prerequisite, result.TestInvalid, result.Environment}[w.IntN(5)]
	if w.chance(85) {
		e.Ran.Verdict, e.Ran.Marks = result.Green, nil
	}
	narrowed := s.Action == Rerun || s.Action == Repeat || s.Action == Own
	e.Ran.CanNarrow, e.Ran.Unsure, e.Ran.Improved = w.chance(50), narrowed && e.Ran.Marks == nil && w.chance(10), w.chance(5)
	switch {
	case s.Action == Review:
		w.reviewed = e.Ran.Verdict == result.Green
	case s.Action == Verify && s.unjudged && !s.reverted && w.chance(5):
		e.Ran.Reverted = true
		w.forfeit(1)
	case w.chance(5): // someone edits during a run
		e.Ran.Edited = []string{"a"}
		w.forfeit(1)
	case e.Ran.Verdict != result.Green:
		w.forfeit(0)
	case s.Action == Final:
		w.closed = true
	case s.Action == Verify || s.Action == Repeat && !e.Ran.Unsure:
		w.streak, w.full = w.streak+1, w.full || s.Action == Verify
	}
	return e
}

func TestItAlwaysStopsAndIsNeverGreenWithoutThePasses(t *testing.T) {
	greens := 0
	for seed := range uint64(20000) {
		w := &world{Rand: rand.New(rand.NewPCG(seed, 0))}
		limits := Limits{
			Attempts: 1 + w.IntN(10), Passes: 1 + w.IntN(4), ExtraTries: w.IntN(2), Stalls: w.IntN(5) - 1, Efforts: w.IntN(3), EscalateAfter: w.IntN(3),
			Goal: w.chance(30), Setup: w.chance(30), Recover: w.chance(30), Review: w.chance(30), Final: w.chance(30),
		}
		state := Start(limits)
		for steps := 0; state.Action != Stop; steps++ {
			if state = state.Next(w.answer(state)); steps > 1000 || state.Attempts > limits.Attempts {
				t.Fatalf("seed %d does not stop", seed)
			}
		}
		if state.Verdict != result.Green {
			continue
		}
		if greens++; w.streak < state.Required() || !w.full || limits.Final && !w.closed || limits.Review && state.Attempts > 0 && !w.reviewed || limits.Goal && state.Attempts == 0 {
			t.Fatalf("seed %d is green with %+v under %+v", seed, w, limits)
		}
	}
	if greens < 5000 {
		t.Errorf("only %d runs were green, so little was tested", greens)
	}
}
