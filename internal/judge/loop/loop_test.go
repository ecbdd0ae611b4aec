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

func TestItAlwaysStopsAndIsNeverGreenWithoutThePasses(t *testing.T) {
	greens := 0
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		chance := func(percent int) bool { return random.IntN(100) < percent }
		limits := Limits{Attempts: 1 + random.IntN(10), Passes: 1 + random.IntN(4)}
		state, tree, streak, full := Start(limits), 0, 0, false
		for steps := 0; state.Action != Stop; steps++ {
			if steps > 1000 || state.Attempts > limits.Attempts {
				t.Fatalf("seed %d does not stop", seed)
			}
			if state.Action == Work {
				tree, streak, full = tree+random.IntN(2), 0, false
				state = state.Next(Event{Worked: &Worked{SpecGap: chance(2)}})
				continue
			}
			if chance(5) { // someone edits between two runs
				tree, streak, full = tree+1, 0, false
			}
			e := red(fmt.Sprint(tree), fmt.Sprintf("%c%dx", 'a'+random.IntN(4), random.IntN(3)))
			if chance(80) {
				e.Ran.Verdict, e.Ran.Marks = result.Green, nil
			}
			e.Ran.CanNarrow, e.Ran.Unsure = chance(50), state.Action != Verify && e.Ran.Marks == nil && chance(10)
			switch {
			case chance(5): // someone edits during a run
				e.Ran.Edited, tree, streak, full = []string{"a"}, tree+1, 0, false
			case e.Ran.Verdict != result.Green:
				streak, full = 0, false
			case state.Action != Rerun && !e.Ran.Unsure:
				streak, full = streak+1, full || state.Action == Verify
			}
			state = state.Next(e)
		}
		if state.Verdict == result.Green {
			if greens++; streak < state.Required() || !full {
				t.Fatalf("seed %d is green after %d passes, of which one was full: %v", seed, streak, full)
			}
		}
	}
	if greens < 1000 {
		t.Errorf("only %d runs were green, so little was tested", greens)
	}
}
