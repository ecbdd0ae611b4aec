package score

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// arm takes one word for each run, with a letter for each probe: y passed, n failed, f had a fault.
func arm(name, runs string, tokens int) (cells []Cell) {
	for run, word := range strings.Fields(runs) {
		for probe, letter := range word {
			c := Cell{Probe: string(rune('a' + probe)), Arm: name, Run: run + 1, Success: letter == 'y', Fault: map[rune]string{'f': "429"}[letter]}
			if tokens > 0 {
				c.Tokens = &tokens
			}
			cells = append(cells, c)
		}
	}
	return cells
}

func TestTheShippingRule(t *testing.T) {
	const poor, good = "ynnnnn ynnnnn yynnnn", "yyyyyy yyyyyn yyyyyy"
	for _, c := range []struct {
		want, current, candidate string
		tokens                   int
	}{
		{"ship", poor, good, 1200},
		{"hold", poor, good, 1201},
		{"inconclusive", poor, good, 0},
		{"hold", good, good, 500},
		{"hold", good, poor, 0},
		{"inconclusive", "yyynnn yyynnn yyynnn", "yyyynn yyyynn yyynnn", 1000},
		{"inconclusive", "nnnnnn nnnnnn", "yyyyyy yyyyyy", 1000},
		{"inconclusive", "ffffff ffffff ffffff", good, 1000},
		{"inconclusive", "ynnnnn ynnnnf yynnnn", good, 1000},
		{"ship", poor + " ffffff", good + " nnnnnn", 1000},
		// The mean would ship it.
		{"hold", "yynnnn yynnnn yynnnn nnnnnn nnnnnn", "yynnnn yynnnn yynnnn yyyyyy yyyyyy", 1000},
	} {
		if got := Compare(slices.Concat(arm("a", c.current, 1000), arm("b", c.candidate, c.tokens)), "a", "b", 6); string(got.Verdict) != c.want {
			t.Errorf("%+v: got %s: %s", c, got.Verdict, got.Reason)
		}
	}
}

// The values are those of the first example in Newcombe (1998), Statistics in Medicine 17: 56/70 less 48/80.
func TestTheIntervalMatchesThePublishedOne(t *testing.T) {
	of := func(passed, all int) Figure {
		return rate(arm("", strings.Repeat("y", passed)+strings.Repeat("n", all-passed), 0))
	}
	if got := difference(of(48, 80), of(56, 70)); math.Abs(got.Low-0.0524) > 1e-4 || math.Abs(got.High-0.3339) > 1e-4 {
		t.Errorf("got %+v", got)
	}
}

func TestTheRatchetOutlastsASkippedRelease(t *testing.T) {
	card := func(runs string, advisory bool) []Mark { return []Mark{NewMark(arm("h", runs, 0), "h", "a", advisory)} }
	first := card("y y n", false)
	for name, between := range map[string][]Mark{"none": first, "fault": Ratchet(card("f", false), first), "absent": Ratchet(nil, first)} {
		if between[0].Regressed() || !Ratchet(card("y n", false), between)[0].Regressed() || Ratchet(card("n", true), between)[0].Regressed() {
			t.Errorf("%s: %+v", name, between)
		}
	}
	if Ratchet(card("n", false), card("n", false))[0].Regressed() {
		t.Error("what never passed cannot regress")
	}
}
