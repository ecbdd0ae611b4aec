package evidence

import (
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/job/verify"
)

const provenBy = "proof: these tests fail against the old source, and pass with the change: "

func TestProof(t *testing.T) {
	bothPass := runOf(passing("test_one"), passing("test_two"))
	newOneFails := runOf(passing("test_one"), failing("test_two"))
	lintFails := didNotBuild()
	lintFails.Tests = bothPass.Results.Tests
	for name, c := range map[string]struct {
		control, oldSource verify.ScratchRun
		want               summary
	}{
		"the new test fails on the old source": {
			control: bothPass, oldSource: newOneFails,
			want: summary{caveats: provenBy + "`test_two`"},
		},
		"an old test fails there, and the new one passes": {
			control: bothPass, oldSource: runOf(failing("test_one"), passing("test_two")),
			want: summary{caveats: provenBy + "`test_one`"},
		},
		"only a linter fails there": {
			control: bothPass, oldSource: verify.ScratchRun{Results: lintFails},
			want: summary{findings: "passes-on-old-source"},
		},
		"it passes there": {
			control: bothPass, oldSource: bothPass,
			want: summary{findings: "passes-on-old-source"},
		},
		"it does not run there": {
			control: bothPass, oldSource: runOf(passing("test_one")),
			want: summary{findings: "not-run-on-old-source"},
		},
		"it does not build there": {
			control: bothPass, oldSource: verify.ScratchRun{Results: didNotBuild()},
			want: summary{
				caveats: "proof: these test files do not build without the change, which counts as failing: " +
					"`test_cart.py`",
			},
		},
		"it fails in the copy with the new source too": {
			control: newOneFails, oldSource: newOneFails,
			want: summary{
				findings: "old-source-untested",
				caveats:  "proof: the present tests do not pass in a scratch copy",
			},
		},
		"the old source cannot run": {
			control: bothPass, oldSource: verify.ScratchRun{Missing: "the disk is full"},
			want: summary{findings: "old-source-untested", caveats: "proof: the disk is full"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			subject, runner := scenario{
				before: project{sourceFile: oldSource, testFile: oneTest},
				after:  project{sourceFile: newSource, testFile: twoTests},
				now:    bothPass.Results,
				runs:   map[string]verify.ScratchRun{controlRun: c.control, oldSourceRun: c.oldSource},
			}.subject(t)
			report := mustRun(t, subject, proofStep())
			expect(t, report, c.want)
			if len(report.Findings) > 0 && report.Objections[0].Verdict != result.Unproven {
				t.Errorf("the objections are %v", report.Objections)
			}
			expectFiles(t, runner.requests[0], project{sourceFile: oldSource, testFile: twoTests})
		})
	}
}

func TestProofWithNoChangeToTestCode(t *testing.T) {
	const table = "data/cases.csv"
	before := project{sourceFile: oldSource, testFile: "rows = open('data/cases.csv')\n" + oneTest, table: "1,1\n"}
	fixed := before.with(sourceFile, newSource)
	const longer = "1,1\n2,4\n"
	for name, c := range map[string]struct{ after, wantRun project }{
		"an old red test turns green":   {after: fixed, wantRun: before},
		"a new row goes with the tests": {after: fixed.with(table, longer), wantRun: before.with(table, longer)},
		"the data is all that changed":  {after: before.with(table, longer), wantRun: before},
	} {
		t.Run(name, func(t *testing.T) {
			passes := runOf(passing("test_one"))
			runs := map[string]verify.ScratchRun{controlRun: passes, oldSourceRun: runOf(failing("test_one"))}
			subject, runner := scenario{before: before, after: c.after, now: passes.Results, runs: runs}.subject(t)
			expect(t, mustRun(t, subject, proofStep()), summary{caveats: provenBy + "`test_one`"})
			expectFiles(t, runner.requests[0], c.wantRun)
		})
	}
}

func TestAWaiverOfAnUntestedChangeDoesNotCoverAnother(t *testing.T) {
	idFor := func(file string) string {
		runs := map[string]verify.ScratchRun{oldSourceRun: runOf()}
		s := scenario{after: project{file: newSource}, now: resultsOf(), runs: runs}
		return s.judge(t, proofStep()).Findings[0].ID
	}
	if idFor("cart.py") == idFor("tax.py") {
		t.Error("changes to different files have the same id")
	}
}
