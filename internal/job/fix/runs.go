package fix

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// run is a run as its journal has it.
type run struct {
	repo    git.Repo
	name    string
	entries []entry
	// alive is when a driver last showed that it was.
	alive time.Time
}

// pointerPath holds the root of the work tree in which a run that was started here takes place.
func pointerPath(repo git.Repo, name string) string {
	return strings.TrimSuffix(store.JournalPath(repo.Dir, name), ".jsonl") + ".worktree"
}

// lastRun returns a tree's last run, or nil. With apart, one in a work tree of its own counts too.
func lastRun(repo git.Repo, apart bool) (*run, error) {
	files, _ := os.ReadDir(filepath.Dir(store.JournalPath(repo.Dir, ""))) // there may be none
	for _, file := range slices.Backward(files) {
		r := &run{repo: repo, name: strings.TrimSuffix(file.Name(), filepath.Ext(file.Name()))}
		if root, err := os.ReadFile(pointerPath(repo, r.name)); err == nil && apart {
			if r.repo, err = git.Open(string(root)); err != nil {
				continue // that work tree has been removed
			}
		}
		if err := r.read(); err != nil && !os.IsNotExist(err) {
			return nil, err
		} else if len(r.entries) > 0 && r.entries[0].Start != nil {
			return r, nil
		}
	}
	return nil, nil
}

func (r *run) read() error {
	info, err := os.Stat(store.JournalPath(r.repo.Dir, r.name))
	if err == nil {
		r.alive = info.ModTime()
		r.entries, err = store.ReadJournal[entry](store.JournalPath(r.repo.Dir, r.name))
	}
	return err
}

func (r *run) missing(verb string) error {
	if r != nil {
		return nil
	}
	return fmt.Errorf("there is no run to %s in this tree; nofudge fix starts one", verb)
}

func (r *run) state() loop.State {
	state := loop.Start(r.entries[0].Start.Limits)
	for _, e := range r.entries {
		state = state.Next(e.Event)
	}
	return state
}

func (r *run) driver() proc.Child {
	return *cmp.Or(latest(r.entries, func(e entry) bool { return e.Driver != nil }).Driver, &proc.Child{})
}

// isOpen reports whether the run has not reached a verdict of its own.
func (r *run) isOpen() bool {
	end := ending(r.entries)
	return end == nil || end.Verdict == result.Waiting || end.Verdict == result.Stopped
}

// Status is where a tree's last run stands.
type Status struct {
	// State is "none", "running", "awaiting-step", "cut-off" or "ended".
	State   string         `json:"state"`
	Verdict result.Verdict `json:"verdict,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	// Action is what it is doing, or would do next.
	Action         loop.Action `json:"action,omitempty"`
	Started        time.Time   `json:"started,omitzero"`
	Command        string      `json:"command"`
	Worker         string      `json:"worker"`
	Iterations     int         `json:"iterations"`
	MaxIterations  int         `json:"maxIterations"`
	Passes         int         `json:"passes"`
	RequiredPasses int         `json:"requiredPasses"`
	// Attempts says what came of each.
	Attempts []string   `json:"attempts"`
	Usage    host.Usage `json:"usage"`
	Worktree string     `json:"worktree,omitempty"`
	Log      string     `json:"log"`
	StopSet  bool       `json:"stopSet"`
}

// StatusOf reads the last run's journal, and changes nothing.
func StatusOf(repo git.Repo) (Status, error) {
	s := Status{State: "none", Attempts: []string{}, StopSet: StopIsSet(repo)}
	r, err := lastRun(repo, true)
	if r == nil {
		return s, err
	}
	start, state := r.entries[0].Start, r.state()
	s.Started, s.Command, s.Worker, s.Action = r.entries[0].At, start.Command, start.Worker, state.Action
	s.Iterations, s.MaxIterations, s.Passes, s.RequiredPasses = state.Attempts, state.Limits.Attempts, state.Passes, state.Required()
	s.Usage = *cmp.Or(latest(r.entries, func(e entry) bool { return e.Used != nil }).Used, &host.Usage{})
	if s.Log = start.Log; r.repo.Root != repo.Root {
		s.Worktree, s.Log = r.repo.Root, relative(repo.Root, r.repo.Root, start.Log)
	}
	for _, it := range iterations(r.entries) {
		s.Attempts = append(s.Attempts, it.outcome())
	}
	switch end := ending(r.entries); {
	case end != nil:
		s.State, s.Verdict, s.Reason, s.Action = "ended", end.Verdict, end.Reason, ""
	case r.driver().Alive():
		s.State = "running"
	case r.awaitsStep():
		s.State = "awaiting-step"
	default:
		s.State = "cut-off"
	}
	return s, nil
}
