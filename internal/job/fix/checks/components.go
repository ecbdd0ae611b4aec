package checks

import (
	"context"
	"maps"
	"slices"

	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/fix/journal"
	"github.com/nofudge/nofudge/internal/judge/loop"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/judge/scope"
)

// assignFailures tells the loop the scope and the component of each blocking failure, and how far its test got.
// After a run of a component's own tests, it also rewrites the scope and the component in blocking.
func assignFailures(
	run *loop.RunOutcome, blocking []result.Failure, state loop.State, outlineOf func(string) *outline.File,
) {
	for i, f := range blocking {
		run.Failures[i].Scope = f.Scope
		run.Failures[i].Component = journal.ComponentKey(f)
		run.Failures[i].Reach = loop.ReachOf(f, outlineOf)
	}
	if state.Action != loop.RunComponentTests {
		return
	}
	// This run covered only the tests of one prerequisite, such as login.test.ts for a broken sign-in, and
	// it has removed the other dossiers. Count its failures against that prerequisite, so that its limit
	// of attempts still applies.
	target := state.Targets()[0]
	for i := range blocking {
		run.Failures[i].Scope = target.Scope
		run.Failures[i].Component = target.Component
		blocking[i].Scope = target.Scope
		blocking[i].Component = target.Component[1:] // the key is a zero byte and the name
	}
}

// testOutlines returns a function that outlines the test files under root. It parses each file only once.
func testOutlines(root string) func(file string) *outline.File {
	files := locate.New(root)
	parsed := map[string]*outline.File{}
	return func(file string) *outline.File {
		if _, known := parsed[file]; !known {
			parsed[file] = outline.ParseTests(file, files.Read(file))
		}
		return parsed[file]
	}
}

// ComponentTestFile returns the file of tests that is named after a component, or "".
func (r *Runner) ComponentTestFile(c journal.Component) string {
	if c.Name == "" {
		return ""
	}
	files := slices.Sorted(maps.Keys(r.checkpoints.Start().Files.Files))
	return scope.ComponentTestFile(result.Failure{File: c.File, Component: c.Name}, files)
}

// ComponentTests picks the tests of the first component that an attempt was given. It returns nil if there are none.
func (r *Runner) ComponentTests(attempt *journal.Attempt) *check.Picks {
	fullRun := r.checkout.Verifier.FullRun
	targets := r.journal.State().Targets()
	if len(attempt.Components) == 0 || fullRun == nil || len(targets) == 0 {
		return nil
	}
	// The first attempt on the component knows the file that failed at first.
	for _, it := range r.journal.Entries().With(attempt).Iterations() {
		for _, c := range it.Attempt.Components {
			if c.Key != targets[0].Component {
				continue
			}
			if file := r.ComponentTestFile(c); file != "" {
				return fullRun.PickBeside(file, c.File)
			}
		}
	}
	return nil
}

// runComponentTests runs the tests of the last attempt's component. The command may not include them, or
// they may need other tests, so their failures count only while the command fails too.
func (r *Runner) runComponentTests(ctx context.Context) (loop.RunOutcome, error) {
	verifier := r.checkout.Verifier
	options := check.Options{
		Label: "the tests of the step that failed first: ",
		Only:  r.ComponentTests(r.journal.Entries().LastAttempt()),
	}
	run, err := verifier.RunExtra(ctx, r.checkout.Plan.Selection, options)
	if err != nil || run.Verdict == result.Green {
		return run, err
	}
	// See whether the original failure is gone. A nil selection runs the full command.
	var original *check.Picks
	if verifier.NarrowedTests().HasSiblings() {
		original = verifier.NarrowedTests()
	}
	run.Unconfirmed, err = verifier.Passes(ctx, "the tests that first failed: ", original)
	return run, err
}
