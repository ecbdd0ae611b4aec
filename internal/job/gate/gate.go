// Package gate gives the verdict on a change. It runs the checks until the pass has repeated, runs the
// steps of package evidence once, and records the verdict.
//
// Start with Run. decision.go turns what it found into a verdict and a reason, and inherited.go settles
// which failures the base has too. Rails and JudgeSince judge a change without running any of it.
package gate

import (
	"context"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/project"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/evidence"
	"github.com/nofudge/nofudge/internal/job/verify"
	"github.com/nofudge/nofudge/internal/judge/loop"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// Options configure a gate.
type Options struct {
	Scope
	Selection check.Selection
	Progress  check.Progress
	// Prove asks that some test fails against the old source.
	Prove bool
	// AllowInherited lets through the failures that the base has too.
	AllowInherited bool
}

// Report is the verdict on a change.
type Report struct {
	Verdict result.Verdict `json:"verdict"`
	Reason  string         `json:"reason"`
	Passes  int            `json:"passes"`
	RailsReport
	Command  string           `json:"command"`
	Counts   result.Counts    `json:"counts"`
	Failures []result.Failure `json:"failures"`
	NotRun   []check.NotRun   `json:"notRun"`
	Proof    Proof            `json:"proof"`
}

// gate is one call of Run.
type gate struct {
	options  Options
	repo     git.Repo
	verifier *verify.Verifier
	// projectPasses is the number of passes that project.json asks for. It can only raise the base's number.
	projectPasses int

	// judged and state belong to the latest start.
	judged *judgedChange
	state  loop.State
	// inherited is nil until the base's results are known.
	inherited *inheritedFailures
	// passedOnce is true once any run has passed, even before the latest start.
	passedOnce bool
}

// Run judges the work tree against its base, and records the verdict against the tree.
func Run(ctx context.Context, repo git.Repo, options Options) (Report, error) {
	unlock, err := store.Lock(repo.Dir)
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	files, err := tree.Open(repo)
	if err != nil {
		return Report{}, err
	}
	verifier, err := verify.New(repo, files, options.Selection, options.Progress)
	if err != nil {
		return Report{}, err
	}
	defer verifier.Close()
	verification, err := project.ReadVerification(repo.Root)
	if err != nil {
		return Report{}, err
	}
	g := &gate{options: options, repo: repo, verifier: verifier}
	if verification.RequiredPasses != nil {
		g.projectPasses = *verification.RequiredPasses
	}

	keptChanging, err := restartWhileEdited(func() (bool, error) { return g.judge(ctx) })
	if err != nil {
		return Report{}, err
	}
	report := g.report(keptChanging)
	if err := addGapDossiers(verifier.Session, report.Findings); err != nil {
		return Report{}, err
	}
	record := Record{
		Verdict:   report.Verdict,
		Base:      report.Base,
		Command:   report.Command,
		Findings:  report.Findings,
		Review:    report.Review,
		Overruled: g.judged.found.Overruled,
	}
	return report, SaveRecord(repo, verifier, record)
}

// judge gathers the evidence on the work tree as it is. It stops early if code is edited meanwhile.
func (g *gate) judge(ctx context.Context) (edited bool, err error) {
	v := g.verifier
	start, err := v.Snapshot()
	if err != nil {
		return false, err
	}
	if err := g.readChange(ctx, start); err != nil {
		return false, err
	}
	v.RepeatAll = g.judged.subject.Policy.RepeatsAll() || g.projectPasses > 0
	v.MeasureLines = g.judged.subject.NewStatements()
	g.state = loop.Start(loop.Limits{Passes: max(g.judged.subject.Policy.RequiredPasses, g.projectPasses)})
	for isFirstRun := true; ; isFirstRun = false {
		ran, err := v.RunChecks(ctx, g.state)
		if err != nil {
			return false, err
		}
		if editsCode(v.Changes(start, v.LastSnapshot())) {
			return true, nil
		}
		if isFirstRun {
			if err := g.examineFirstRun(ctx); err != nil {
				return false, err
			}
			ran = v.ApplyTolerance(ran) // only now is it known which failures are inherited
		}
		if ran.Verdict == result.Green {
			g.passedOnce = true
		}
		g.state = g.state.Next(loop.Event{Ran: &ran})
		if !needsAnotherRun(g.state, len(g.judged.found.Findings), g.judged.advisory) {
			return false, nil
		}
	}
}

// readChange judges the diff, and gives the verifier the base and its settings.
func (g *gate) readChange(ctx context.Context, workTree tree.Snapshot) (err error) {
	v := g.verifier
	if g.judged, err = judgeChange(ctx, g.repo, g.options.Scope, v.Session.Mask); err != nil {
		return err
	}
	v.Session.Quarantines = g.judged.subject.Policy.Quarantines
	v.Session.KeepGoing = g.options.AllowInherited
	v.Base, err = g.judged.diff.BaseSnapshot(v.Files, workTree)
	return err
}

// examineFirstRun settles which failures are inherited. If no other failure is left, it runs the steps
// that need a run of the checks.
func (g *gate) examineFirstRun(ctx context.Context) error {
	v := g.verifier
	if v.FullRun.Verdict == result.Waiting {
		return nil
	}
	g.judged.subject.AddRun(v, g.runBase)
	g.judged.subject.Began = func() time.Time { return g.repo.TimeOf(g.judged.diff.Base.Commit) }
	if err := g.findInheritedFailures(ctx); err != nil {
		return err
	}
	if !v.CanCompareWithBase() {
		return nil
	}
	options := evidence.Options{Lines: true, Prove: g.options.Prove, ProveNewCode: g.judged.subject.Policy.Prove}
	err := evidence.Run(ctx, evidence.TestSteps(options), g.judged.subject, g.judged.found)
	v.AddCaveats(g.judged.found.Caveats...)
	return err
}

// runBase returns the base's results, or nil if they are not needed or cannot be had.
func (g *gate) runBase(ctx context.Context) (*verdict.Results, error) {
	subject := g.judged.subject
	if len(subject.Snapshots.Changes) == 0 {
		return subject.Results, nil // the work tree is the base
	}
	plan := subject.PlanBase()
	if !plan.Needed {
		return nil, nil
	}
	if g.options.AllowInherited && subject.Results.Verdict == result.Red {
		// All tests must run, since one may fail on the base only when it runs without the others.
		plan.TestFiles = nil
	}
	run, err := g.verifier.RunBase(ctx, plan.TestFiles)
	if run.Missing != "" {
		g.verifier.AddCaveats(baseCaveat(run.Missing))
	}
	return run.Results, err
}

// findInheritedFailures compares the failures with the base's, and lets them through if asked to.
func (g *gate) findInheritedFailures(ctx context.Context) error {
	v, subject := g.verifier, g.judged.subject
	base, err := subject.BaseResults(ctx)
	if err != nil {
		return err
	}
	g.inherited = nil
	if base != nil {
		g.inherited = findInherited(ctx, v, base, subject.Results.Failures)
	}
	if !g.options.AllowInherited {
		return nil
	}
	inherited := g.inherited
	v.Tolerated = func(f verdict.FailureSummary) bool { return inherited != nil && inherited.tolerates(ctx, f) }
	if inherited == nil {
		return nil
	}
	return inherited.ruleOutBuildOutput(ctx, subject.Results.Failures)
}

// report gives the verdict on what judge found.
func (g *gate) report(keptChanging bool) Report {
	v := g.verifier
	facts := g.facts(keptChanging)
	report := Report{
		Verdict:     facts.verdict(),
		Passes:      g.state.Passes,
		RailsReport: g.judged.report(),
		Command:     v.FullRun.Command,
		Counts:      v.FullRun.Counts,
		Failures:    v.LastRun.Failures,
		NotRun:      g.options.Selection.NotRun,
		Proof:       proofOf(g.judged.found),
	}
	v.AddCaveats(g.judged.found.Caveats...)
	report.Caveats = append(report.Caveats, v.Caveats(g.state)...)
	if g.inherited != nil && report.Verdict != result.Unstable {
		wouldHide := func(f verdict.FailureSummary) string { return v.Session.WouldHide(v.LastRun, f) }
		explanations := g.inherited.labelOrigins(report.Failures, v.LastRun.Results().Failures, wouldHide)
		report.Caveats = append(report.Caveats, explanations...)
	}
	if commands := g.options.Selection.StaticChecksLeftOut(); len(commands) > 0 && facts.checksAlonePass() {
		report.Caveats = append(report.Caveats, "this verdict does not cover "+strings.Join(commands, " or ")+
			"; run that too, or make it a check with nofudge audit --fix checks")
	}
	report.Reason = facts.reason(report.Failures)
	// In advisory mode only the checks themselves can fail the command.
	report.Advisory = report.Advisory && facts.checksAlonePass()
	return report
}

func (g *gate) facts(keptChanging bool) facts {
	v := g.verifier
	blocking := v.BlockingFailures()
	return facts{
		lastRun:        v.LastRun.Verdict,
		blocking:       blocking,
		tolerated:      len(v.FullRun.Failures) > len(blocking) || v.FullRun.Quarantined,
		onlyQuarantine: v.FullRun.VerdictWithQuarantines() == result.NoWorse,
		objections:     g.judged.found.Objections,
		waived:         countWaived(g.judged.found.Notes),
		toReview:       len(g.judged.found.Review),
		proof:          proofOf(g.judged.found),
		passes:         g.state.Passes,
		passesInWords:  g.state.DescribePasses(),
		requiredPasses: g.state.RequiredPasses(),
		flakeSuspected: g.state.FlakeSuspected,
		passedOnce:     g.passedOnce,
		keptChanging:   keptChanging,
	}
}
