package fix

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/runner"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/dossier"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// slow is the time from which the repeats of a command are narrowed.
const slow = time.Minute

// verifier runs the checks for the loop, and watches the tree while they run.
type verifier struct {
	session   *check.Session
	selection check.Selection
	progress  check.Progress
	files     *tree.Tree
	// start is the tree before the run, and now the tree at the last look.
	start, now tree.Snapshot
	// outputs are files that the checks themselves write. They are no part of the tree being judged.
	outputs map[string]bool
	// touched are the files that changed during the previous run.
	touched map[string]bool

	// last is the latest outcome, and full the latest of the full command.
	last, full *check.Outcome
	// next holds the tests of the narrowed run that may follow.
	next *check.Picks
	// failed holds every set of tests that has failed in this run.
	failed []*check.Picks
}

func newVerifier(session *check.Session, selection check.Selection, files *tree.Tree, start tree.Snapshot, progress check.Progress) *verifier {
	return &verifier{session: session, selection: selection, progress: progress, files: files, start: start, now: start, outputs: map[string]bool{}}
}

// look takes a snapshot while no check runs. A file that changed since the last one was edited, so
// it is no mere output of the checks, whatever wrote it first.
func (v *verifier) look() (tree.Snapshot, error) {
	earlier := v.now
	now, err := v.snapshot()
	for _, change := range tree.Diff(earlier, v.now) {
		if change.How != "deleted" {
			delete(v.outputs, change.Path)
		}
	}
	return now, err
}

// snapshot also drops the caches that the changes since the last one have outdated.
func (v *verifier) snapshot() (tree.Snapshot, error) {
	now, err := v.files.Snapshot()
	if err != nil {
		return now, err
	}
	for _, change := range tree.Diff(v.now, now) {
		runner.DropBytecode(v.session.Root, change.Path)
	}
	v.now = now
	return now, nil
}

// changes lists what differs between two snapshots, apart from the checks' own outputs.
func (v *verifier) changes(before, after tree.Snapshot) []tree.Change {
	return slices.DeleteFunc(tree.Diff(before, after), func(c tree.Change) bool { return v.outputs[c.Path] })
}

// do carries out one of the actions that run the checks.
func (v *verifier) do(ctx context.Context, state loop.State) (loop.Ran, *check.Outcome, error) {
	earlier := v.now
	before, err := v.look()
	if err != nil {
		return loop.Ran{}, nil, err
	}
	options := check.Options{Label: "verify: ", Suspect: state.Passes > 0 && len(v.changes(earlier, before)) == 0}
	if state.Passes > 0 {
		options.Label = fmt.Sprintf("pass %d/%d: ", state.Passes+1, state.Required())
	}
	if state.Action != loop.Verify {
		if options.Only = v.next; state.Action == loop.Rerun {
			options.Label = "rerun of " + text.Plural(v.next.Len(), "failing test") + ": "
		}
	}
	outcome, err := v.session.Check(ctx, v.selection, options, v.progress)
	if err != nil {
		return loop.Ran{}, nil, err
	}
	after, err := v.snapshot()
	if err != nil {
		return loop.Ran{}, nil, err
	}
	ran := loop.Ran{Verdict: outcome.Verdict, Passed: outcome.Counts.Passed, Unsure: outcome.Unsure(), Edited: v.sortChanges(before, after)}
	ran.Tree = before.Without(v.outputs).ID
	for _, f := range outcome.Failures {
		if f.Scope != result.Environment {
			ran.Marks = append(ran.Marks, loop.Mark{ID: f.ID, Signature: dossier.Signature(f), Component: component(f), Flaky: f.Kind == result.FlakeSuspect})
		}
	}
	v.last = outcome
	if state.Action == loop.Verify {
		v.full, v.next = outcome, v.pickNext(outcome)
	}
	ran.CanNarrow = v.next != nil && (state.Action != loop.Repeat || outcome.Verdict == result.Green)
	return ran, outcome, nil
}

// pickNext chooses the tests for a narrowed run after a full one: those that fail, or for the
// repeats of a slow command, those that had failed or changed.
func (v *verifier) pickNext(outcome *check.Outcome) *check.Picks {
	if outcome.Verdict != result.Green {
		picks := outcome.Failing()
		v.failed = append(v.failed, picks)
		return picks
	}
	if outcome.Took() < slow {
		return nil
	}
	changed := map[string]bool{}
	for _, change := range v.changes(v.start, v.now) {
		changed[change.Path] = true
	}
	outcome.PlaceGoTests()
	return outcome.Pick(func(name string, t result.Test) bool {
		return t.Status == result.Passed && (changed[t.File] || slices.ContainsFunc(v.failed, func(p *check.Picks) bool { return p.Has(name, t) }))
	})
}

// sortChanges returns the edits among the files that changed during a run, and remembers the rest
// as outputs. A file is an output if it is not code, and the run made it or changes it every time.
func (v *verifier) sortChanges(before, after tree.Snapshot) (edited []string) {
	touched := map[string]bool{}
	for _, change := range v.changes(before, after) {
		touched[change.Path] = true
		generated := change.How == "added" && (!isCode(change.Path) || inOutputFolder(change.Path))
		if generated || v.touched[change.Path] && (!isCode(change.Path) || inOutputFolder(change.Path)) {
			v.outputs[change.Path] = true
		} else {
			edited = append(edited, change.Path)
		}
	}
	v.touched = touched
	return edited
}

func isCode(file string) bool {
	const extensions = " .go .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .py .rs .java .kt .cs .fs .rb .php .c .cc .cpp .h .swift .sh "
	return strings.Contains(extensions, " "+path.Ext(file)+" ")
}

func inOutputFolder(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
		return slices.Contains([]string{"coverage", "htmlcov", "dist", "build", "out", "target", "obj", "test-results", "playwright-report"}, dir)
	})
}

// component is what attempts are counted against.
func component(f result.Failure) string { return f.Check + "\x00" + f.File }

// notes says what a reader of the verdict should know about how it was reached.
func (v *verifier) notes(state loop.State) []string {
	notes := []string{}
	if v.full != nil {
		notes = append(notes, v.full.Notes...)
	}
	if state.Narrowed {
		notes = append(notes, "the full command takes over a minute, so it passed once and the repeats ran only the "+
			text.Plural(v.next.Len(), "test")+" that had failed or changed")
	}
	if state.Suspect && state.Verdict == result.Green {
		notes = append(notes, fmt.Sprintf("a flake was suspected, since the same files both passed and failed, so it took %d passes", state.Required()))
	}
	if len(v.outputs) > 0 {
		notes = append(notes, "the checks write files that git does not ignore: "+some(slices.Sorted(maps.Keys(v.outputs))))
	}
	if state.Verdict == result.NoProgress && len(v.last.Failures) == 0 && len(v.touched) > 0 {
		notes = append(notes, "these changed during the last run: "+some(slices.Sorted(maps.Keys(v.touched))))
	}
	return notes
}

func some(names []string) string {
	if len(names) > 3 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:3], ", "), len(names)-3)
	}
	return strings.Join(names, ", ")
}
