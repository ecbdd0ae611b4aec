package runner

import (
	"slices"
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/catalog/tool"
)

func TestTheRunnersAreThoseOfTheCatalogue(t *testing.T) {
	var want []string
	for _, entry := range tool.Where(func(entry *tool.Tool) bool { return entry.PerTest }) {
		want = append(want, entry.Name)
	}
	slices.Sort(want)
	if got := Names(); !slices.Equal(got, want) {
		t.Errorf("the runners are %q, and the catalogue marks %q as PerTest", got, want)
	}
}

func TestEachRunnerHasTheFieldsThatItNeeds(t *testing.T) {
	for _, r := range All() {
		rec := r.recorder
		for rule, holds := range map[string]bool{
			"a language in the catalogue":          r.Language() != "",
			"a program":                            len(r.program) > 0,
			"a pick function":                      r.pick != nil,
			"a recorder with a name":               rec.name != "",
			"a way to get results":                 r.IsRecorded() || rec.reportPattern != nil,
			"both programs and intercept, or none": (len(rec.programs) > 0) == (rec.intercept != nil),
			"a reader exactly if it is recorded":   r.IsRecorded() == (r.read != nil || r.combine != nil),
			"a printed reader if it combines":      r.combine == nil || r.newPrintedReader != nil,
			"a label if it selects by line":        r.selectsByLine == nil || r.label != nil,
			"trialArgs if it can repeat":           !r.CanRepeat || r.trialArgs != nil,
			"recognise if it rechecks its reports": !r.rechecksOwnReports || r.recognise != nil,
			"recognise if it recognises passes":    !r.recognisesPassed || r.recognise != nil,
			"a known runner in alsoPrintsAs":       r.alsoPrintsAs == "" || Named(r.alsoPrintsAs).IsKnown(),
			"no path to select if it has no files": !r.CannotPickFiles || !r.SelectsByPath,
		} {
			if !holds {
				t.Errorf("%s must have %s", r.Name, rule)
			}
		}
		for _, program := range rec.programs {
			if owner := recorderOf(program).name; owner != rec.name {
				t.Errorf("the recorders %s and %s both have a shim for %s", owner, rec.name, program)
			}
		}
	}
}

func TestCanRepeatSaysWhetherATrialRepeats(t *testing.T) {
	for _, r := range All() {
		s := &Suite{Call: Call{Runner: r.Name}}
		repeats := !slices.Equal(s.TrialArgs(Trial{Repeat: 2}), s.TrialArgs(Trial{}))
		if repeats != r.CanRepeat {
			t.Errorf("%s: CanRepeat is %v, and a trial repeats is %v", r.Name, r.CanRepeat, repeats)
		}
	}
}

func TestEachRunnerReproducesOneTest(t *testing.T) {
	for _, r := range All() {
		s := &Suite{Call: Call{Runner: r.Name, Dir: "."}, Exec: []string{"npx"}}
		// A runner that cannot select a subtest says so by its label, and is asked for whole tests.
		labelOf := func(name string) string { return r.label(s, result.Test{Title: []string{"Cart", name}}) }
		outer := []string{"Cart"}
		if r.SubtestsNeedParent && r.label != nil && labelOf("first") == labelOf("second") {
			outer = nil
		}
		commandFor := func(name string) string {
			return s.Reproduce(result.Test{
				Runner: r.Name, File: "cart/test.x", Title: append(outer, name), Selector: "Cart." + name,
			}).Command
		}
		if first := commandFor("first"); first == "" || first == commandFor("second") {
			t.Errorf("%s: the command %q does not select one test", r.Name, first)
		}
	}
}

func TestAnUnknownRunnerCanDoNothing(t *testing.T) {
	s := &Suite{Call: Call{Runner: "unheard of"}}
	test := result.Test{Title: []string{"adds"}}
	if command := s.Reproduce(test).Command; command != "" {
		t.Errorf("it is reproduced by %q", command)
	}
	if step := s.Narrow([]result.Test{test}); step.With != nil || s.Runner().IsRecorded() {
		t.Errorf("it is narrowed to %q, or counts as recorded", step.With)
	}
}
