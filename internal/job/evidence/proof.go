package evidence

import (
	"context"
	"slices"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/job/verify"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/judge/rails"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// proofStep runs the present tests against the old source. If all of them pass there too, nothing shows that
// the change was needed.
func proofStep() Step {
	objection := Objection{Verdict: result.Unproven, Reason: "no test shows that the change was needed"}
	return Step{Name: "proof", Stage: CheckNewTests, Objection: objection, Run: prove}
}

func prove(ctx context.Context, s *Subject) (Outcome, error) {
	noTestChanged := result.Say("no-test-changed",
		"no test was added or changed, and no failing test now passes")
	if len(s.Snapshots.Changes) == 0 {
		return Outcome{Judgement: wholeChangeUnproven(s, noTestChanged)}, nil
	}
	comparison, err := s.comparison(ctx)
	if err != nil {
		return Outcome{}, err
	}
	old, err := runOldSource(ctx, s, comparison)
	if err != nil {
		return Outcome{}, err
	}
	var proof verdict.Proof
	if old.Results != nil {
		proof = comparison.ProofIn(old.Results)
	}
	switch {
	case len(proof) > 0:
		return Outcome{Caveats: proof.Describe()}, nil
	case len(s.changedTestCode()) == 0:
		return Outcome{Judgement: wholeChangeUnproven(s, noTestChanged), Missing: old.Missing}, nil
	case old.Results == nil:
		claim := result.Say("old-source-untested", "the old source could not be tested")
		return Outcome{Judgement: wholeChangeUnproven(s, claim), Missing: old.Missing}, nil
	}
	unproven := comparison.Unproven(old.Results)
	if len(s.changedTestCode()) == len(s.Snapshots.Changes) {
		for i := range unproven.Findings {
			unproven.Findings[i].Instead = "only tests changed; if they cover behaviour that was already there, " +
				"run the gate without --prove"
		}
	}
	return Outcome{Judgement: unproven}, nil
}

// runOldSource runs the present tests, with their tables, against the old source. It tries the changed tests
// first, and then all, since an old test that was red is proof too.
func runOldSource(ctx context.Context, s *Subject, comparison verdict.Comparison) (verify.ScratchRun, error) {
	tables := s.tablesOfTests()
	withNewTests := s.Snapshots.Before.WithFilesFrom(s.Snapshots.After, func(name string) bool {
		return rails.IsTestCode(name) || slices.Contains(tables, name)
	})
	testFiles := s.filesOfNewTests()
	old, err := s.run(ctx, "new tests on the old code: ", withNewTests, testFiles)
	if old.Results != nil && len(comparison.ProofIn(old.Results)) == 0 && len(testFiles) > 0 {
		testFiles = nil
		old, err = s.run(ctx, "new tests on the old code: ", withNewTests, testFiles)
	}
	if old.Results == nil || len(old.Results.FailuresNotIn(s.Results)) == 0 {
		return old, err
	}

	// A failure there proves something only if the new source passes in the same place. The run with the
	// planted faults switched off, which is needed anyway, mostly shows that.
	trials, err := s.faultTrials(ctx)
	if err != nil || trials != nil && trials.passedFilesOf(old.Results.FailuresNotIn(s.Results)) {
		return old, err
	}
	control, err := s.runControl(ctx, testFiles)
	if control.Results == nil {
		return control, err
	}
	if len(control.Results.FailuresNotIn(s.Results)) > 0 {
		return verify.ScratchRun{Missing: "the present tests do not pass in a scratch copy"}, nil
	}
	return old, nil
}

// tablesOfTests lists the changed files of data that lie outside the test code, and that only tests name.
// It lists none if no source changed besides, since the data is then the change that wants proof.
func (s *Subject) tablesOfTests() []string {
	var tables []string
	changesSource := false
	for _, c := range s.Snapshots.Changes {
		switch {
		case rails.IsTestCode(c.Path):
		case s.mayGainRows(c) && s.project().OnlyTestsUse(c.Path):
			tables = append(tables, c.Path)
		case lang.IsCode(c.Path):
			changesSource = true
		}
	}
	if !changesSource {
		return nil
	}
	return tables
}

// mayGainRows reports whether a changed file is data, or is code without a function that only gains values.
func (s *Subject) mayGainRows(c tree.Change) bool {
	if c.How == "deleted" || !lang.IsCode(c.Path) {
		return c.How != "deleted"
	}
	after := s.Snapshots.ReadAfter(c.Path)
	file := outline.Parse(c.Path, after)
	isFunction := func(d *outline.Definition) bool { return d.IsFunction }
	if file == nil || c.How == "added" || slices.ContainsFunc(file.Definitions, isFunction) {
		return false
	}
	return verdict.OnlyLostRows(string(after), string(s.Snapshots.ReadBefore(c.Path)))
}

// wholeChangeUnproven gives a finding that is about no single test.
func wholeChangeUnproven(s *Subject, claim *result.Phrase) verdict.Judgement {
	finding := result.NewFinding(rails.NotProven, "", 1, claim)
	finding.Details = s.Snapshots.Paths() // so that a waiver does not cover every later change
	var found verdict.Judgement
	found.AddFinding(finding)
	return found
}
