package fix

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/job/gate"
)

// call is a step that runs in a process of its own, until its answer has been given.
type call struct {
	Version int        `json:"version"`
	Child   proc.Child `json:"child"`
	// Stem is the path of its progress and of its answer, less their endings.
	Stem string `json:"stem"`
}

type answer struct {
	Report *Report `json:"report,omitempty"`
	Stale  bool    `json:"stale,omitempty"`
	Error  string  `json:"error,omitempty"`
}

// Answer stores the outcome of a detached step.
func Answer(file string, report Report, err error) error {
	a := answer{Report: &report, Stale: report.stale}
	if err != nil {
		a = answer{Error: err.Error()}
	}
	data, _ := json.Marshal(a) // it holds only text and numbers
	return store.WriteAtomic(file, data)
}

// Detached makes a step in a process that outlives this one, and waits for its answer. command is
// that process, given where to put it. An earlier step whose answer nobody got is picked up first.
func Detached(ctx context.Context, r Request, progress io.Writer, command func(answerFile string) []string) (Report, error) {
	repo, err := r.repo()
	if err != nil {
		return Report{}, err
	}
	dir := filepath.Join(store.Private(repo.Dir), "step")
	var c call
	if data, _ := os.ReadFile(filepath.Join(dir, "call.json")); json.Unmarshal(data, &c) == nil { // there is usually none
		r.Say("picking up the step that an earlier call began")
		a, err := c.await(ctx, progress)
		if err != nil || a.Error != "" || a.Report != nil && !a.Stale && !outdated(repo, *a.Report) {
			return a.deliver(dir, err)
		}
	}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return Report{}, err
	}
	c = call{Version: 1, Stem: filepath.Join(dir, store.Stamp())}
	output, err := os.Create(c.Stem + ".log")
	if err != nil {
		return Report{}, err
	}
	c.Child, err = proc.Detach(command(c.Stem+".json"), output)
	data, _ := json.Marshal(c) // it holds only text and numbers
	if err = errors.Join(err, output.Close(), store.WriteAtomic(filepath.Join(dir, "call.json"), data)); err != nil {
		return Report{}, err
	}
	a, err := c.await(ctx, progress)
	return a.deliver(dir, err)
}

// outdated reports whether an answer would mislead, since the files have changed after it.
func outdated(repo git.Repo, r Report) bool {
	if r.Worktree != "" {
		repo, _ = git.Open(r.Worktree) // in one that is gone, nothing stands
	}
	_, stands, _ := gate.LastRecord(repo) // what cannot be read does not stand
	return !stands && slices.Contains([]result.Verdict{result.Continue, result.Green, result.NoWorse}, r.Verdict)
}

// await shows the step's progress until it ends. The answer is empty if it was killed.
func (c call) await(ctx context.Context, progress io.Writer) (a answer, err error) {
	log, err := os.Open(c.Stem + ".log")
	if err != nil {
		return a, nil //nolint:nilerr // the repository has moved, and the step with it
	}
	defer func() { _ = log.Close() }()
	for alive := true; alive; {
		alive = c.Child.Alive()
		if _, _ = io.Copy(progress, log); ctx.Err() != nil {
			_, _ = io.WriteString(progress, "the step carries on; the next nofudge fix --step picks it up, and nofudge stop ends it\n")
			return a, ctx.Err()
		} else if alive {
			time.Sleep(pulse / 5)
		}
	}
	if data, err := os.ReadFile(c.Stem + ".json"); err == nil {
		_ = json.Unmarshal(data, &a) // it is written whole
	}
	return a, nil
}

func (a answer) deliver(dir string, err error) (Report, error) {
	if err != nil {
		return Report{}, err
	}
	switch _ = os.Remove(filepath.Join(dir, "call.json")); {
	case a.Report != nil:
		return *a.Report, nil
	case a.Error != "":
		return Report{}, errors.New(a.Error)
	}
	return Report{}, errors.New("the step ended without an answer; run nofudge fix --step again, and it carries on")
}
