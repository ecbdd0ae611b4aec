package check

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/runner"
	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/judge/dossier"
)

// A draft is a failure whose dossier is being put together.
type draft struct {
	// Case is what the dossier will show. Session.publish fills in most of it.
	dossier.Case
	// test is the result as the runner gave it, with nothing masked.
	test result.Test
	view locate.View
	// company holds the other tests of the run. It is nil for a failure that is no test.
	company *company
	// env holds the variables that the test ran with, if they are known.
	env proc.Env
	// tracePath and screenshotPath are the absolute paths of the runner's own files.
	tracePath, screenshotPath string
}

// addNote adds a remark to the dossier, unless it is empty.
func (d *draft) addNote(note string) {
	if note != "" {
		d.Notes = append(d.Notes, note)
	}
}

// needsDossier reports whether a result is a failure that no other one speaks for.
func needsDossier(t result.Test) bool { return t.Status.Red() && !t.Unlisted }

// drafts lists a suite's failures. wholeCommand reproduces a test that cannot be run alone, and may be "".
func (s suite) drafts(wholeCommand string) []*draft {
	var drafts []*draft
	others := &company{tests: s.Tests, view: s.view}
	for _, t := range s.Tests {
		if !needsDossier(t) {
			continue
		}
		d := &draft{test: t, view: s.view, company: others}
		alone := s.Reproduce(t)
		switch {
		case alone.Command != "":
			d.Reproduce = alone.Command
			d.PlainReproduce = alone.Plain
			d.addNote(alone.Note)
		case wholeCommand != "":
			d.Reproduce = wholeCommand
			d.addNote("The command runs every test, since the runner is not known.")
		default:
			d.addNote("There is no command to reproduce it, since the runner is not known.")
		}
		drafts = append(drafts, d)
	}
	return drafts
}

// writeDossiers writes the dossiers of a run. suspect is as in Options.
func (s *Session) writeDossiers(run *Run, suspect bool) error {
	drafts := s.draftsOf(run, suspect)
	failures, err := s.publish(folderOf(run.Name), drafts)
	run.failures = failures
	run.failed = forComparison(drafts)
	return err
}

// draftsOf lists the failures of a run: first those of its suites, in order, and then its other faults.
func (s *Session) draftsOf(run *Run, suspect bool) []*draft {
	wholeCommand := s.Mask.Command(run.commandFromRoot())
	var drafts []*draft
	for _, each := range run.suites {
		s.Mask.Learn(each.Secrets...)
		env := slices.Concat(s.Env, each.Env)
		for _, d := range each.drafts(wholeCommand) {
			d.env = env
			drafts = append(drafts, d)
		}
	}

	faults := run.commandFaults(drafts)
	for i := range faults {
		runner.PlaceFailure(&faults[i], run.view)
	}
	result.NumberDuplicates(faults)
	for _, fault := range faults {
		d := &draft{test: fault, view: run.view, env: s.Env}
		d.Reproduce = wholeCommand
		drafts = append(drafts, d)
	}

	if run.keptGoing != nil {
		run.markHidden(drafts)
	}
	for _, d := range drafts {
		d.Hides = s.Mask.Text(d.Hides)
		d.addNote(d.Hides)
		d.addRun(run)
		if suspect {
			d.test.Problem.Kind = result.FlakeSuspect
			d.addNote("The same files passed a moment ago.")
		}
	}
	return drafts
}

// commandFromRoot returns the check's command as a user would type it at the root.
func (r *Run) commandFromRoot() string {
	command := r.check.Command
	// "cd dir && a; b" would run b even if the folder were missing.
	if r.Dir != "." && strings.ContainsAny(command, ";|\n") {
		command = shell.Join("sh", "-c", command)
	}
	return shell.In(r.Dir, command)
}

// addRun adds what the whole run says about one of its failures.
func (d *draft) addRun(run *Run) {
	d.Check = run.Name
	problem := d.test.Problem
	if d.test.Fault || problem.Message == "" || len(problem.Message) > maxMessage/2 {
		d.Log = run.Log
	}
	if d.test.Fault && len(problem.Frames) == 0 && runner.Named(d.test.Runner).FaultsNeedOutput {
		problem.Output = run.output.Excerpt
	}
	if run.Verdict == result.Waiting {
		d.Scope = result.Environment
	}
}
