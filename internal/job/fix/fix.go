// Package fix drives a worker through a bounded loop until the checks pass, and pass again.
//
// Start with Run, in this file, and then read driver.go, which is the loop. Package loop decides what
// happens next. The driver has one of these packages do it, and records the outcome in the journal:
//
//	plan      what the run is to do, settled at its start
//	checkout  the work tree in which the run takes place
//	worktree  moves a run to a work tree of its own, and claims its issue
//	journal   the append-only record, from which another process can resume the run
//	checks    runs the checks, and remembers the failures
//	prompt    what a worker is told
//	worker    runs the agent or the command, within the budget
//	edits     describes and judges what a worker changed
//	undo      checkpoints, undoing, and rescuing the user's uncommitted work
//	report    the verdict, and the files that show the journal
//
// A crash may come at any point. So an attempt and an undo are each announced in the journal before they
// change a file, and after the checkpoint that they need is stored. resume.go and catchup.go finish them.
package fix

import (
	"context"
	"errors"
	"fmt"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/fix/journal"
	"github.com/nofudge/nofudge/internal/job/fix/report"
)

// Report says how a run ended, or where a run in steps stands.
type Report = journal.Report

// Request is what the user asks for.
type Request struct {
	Workspace check.Workspace
	Progress  check.Progress
	// Say tells the user something at once.
	Say    func(line string)
	Checks check.Request
	// Override applies the flags that stand for settings.
	Override func(*config.Config) error
	// Bundle or Issue gives the run a goal.
	Bundle string
	Issue  int
	// Only names the failures to work on, by id or by path.
	Only  []string
	Chunk string
	// Worktree keeps the run out of the user's checkout.
	Worktree bool
	// Step judges the caller's own edits, which Note describes, and starts no worker.
	Step bool
	Note string
	// Resume carries on with the last run, and Retry does so with its failed attempts cleared.
	Resume, Retry bool
}

func (r Request) repo() (git.Repo, error) {
	if proc.InWorker() {
		return git.Repo{}, errors.New("this is already a worker of nofudge, and loops do not nest; " +
			"make the change yourself, and test it with nofudge check")
	}
	return r.Workspace.Repo("fix keeps its snapshots in the git directory")
}

// Run works until the loop stops, or with Step until the loop needs an attempt. An interrupted run returns
// a report, and no error.
func Run(ctx context.Context, request Request) (Report, error) {
	repo, err := request.repo()
	if err != nil {
		return Report{}, err
	}
	if stopIsSet(repo) {
		refusal := journal.NewReport(result.Stopped, "nofudge stop has blocked new runs")
		refusal.Next = report.AfterStop
		return refusal, nil
	}
	outcome, err := startOrResume(ctx, repo, request)
	return outcome.RelativeTo(repo.Root), err
}

func startOrResume(ctx context.Context, repo git.Repo, request Request) (Report, error) {
	if request.Resume || request.Retry {
		last, err := requireLastRun(repo, "resume")
		if err != nil {
			return Report{}, err
		}
		return resume(ctx, last, request)
	}
	if !request.Step {
		return start(ctx, repo, request)
	}
	last, err := journal.LastRunStartedFrom(repo)
	if err != nil || !last.AwaitsStep() {
		return start(ctx, repo, request)
	}
	outcome, err := resume(ctx, last, request)
	if errors.Is(err, errRefused) && !last.IsOpen() { // the last run has ended, and this step is for another task
		return start(ctx, repo, request)
	}
	return outcome, err
}

// requireLastRun returns the last run that was started from a work tree. verb says what it is needed for.
func requireLastRun(repo git.Repo, verb string) (*journal.StoredRun, error) {
	last, err := journal.LastRunStartedFrom(repo)
	if err == nil && last == nil {
		err = fmt.Errorf("there is no run to %s in this tree; nofudge fix starts one", verb)
	}
	return last, err
}
