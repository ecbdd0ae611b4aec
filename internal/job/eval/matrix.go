// Package eval runs agents on probes, each in a throwaway repository, and grades what they did. An
// eval compares two packs on one agent, and a parity run compares hosts on one pack.
package eval

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/probe"
	"github.com/nofudge/nofudge/internal/adapter/shard"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/score"
)

// Arm is an agent with what it is given.
type Arm struct {
	Name string
	Agent
	Pack  probe.Pack
	Hooks bool
}

// Budget bounds a matrix with all its resumptions. Zero is no bound.
type Budget struct {
	MaxRuns, MaxTokens int
	MaxCost            float64
	// MaxTime bounds the time that the agents take.
	MaxTime time.Duration
}

// Matrix is probe × arm × run.
type Matrix struct {
	Probes []probe.Probe
	Arms   []Arm
	Runs   int
	// Timeout bounds one agent run.
	Timeout time.Duration
	Shard   *shard.Shard
	Budget
	// Home is copied into each cell's HOME.
	Home probe.Files
	// Scripted is the user's word that no real model answers.
	Scripted       bool
	Resume, DryRun bool
	// Root is the project that keeps the results.
	Root     string
	Progress check.Progress
}

// Kind says what answered the prompts.
type Kind string

// The kinds.
const (
	Scripted Kind = "scripted"
	Model    Kind = "model"
	Unknown  Kind = "unknown"
)

// Meaning says what a report of this kind shows.
func (k Kind) Meaning() string {
	return map[Kind]string{
		Scripted: "Scripted run: this tests the harness and the hooks, and says nothing of the skills.",
		Model:    "Run on a real model: this measures the skills.",
		Unknown:  "Run on a worker command or a local endpoint: nofudge cannot tell whether a real model answered. If none did, this says nothing of the skills.",
	}[k]
}

func (m Matrix) kind() Kind {
	local := slices.ContainsFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		address, err := url.Parse(value)
		return strings.HasSuffix(name, "_BASE_URL") && err == nil && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, address.Hostname())
	})
	switch {
	case m.Scripted:
		return Scripted
	case local || slices.ContainsFunc(m.Arms, func(a Arm) bool { return a.Host == nil }):
		return Unknown
	}
	return Model
}

// About describes a probe.
type About struct {
	Name     string `json:"name"`
	Summary  string `json:"summary"`
	Advisory bool   `json:"advisory"`
}

// Record is a matrix as far as it has run.
type Record struct {
	Version int  `json:"version"`
	Kind    Kind `json:"kind"`
	// Plan identifies the probes, packs, agents, models and timeout. Only runs of one plan are resumed or merged.
	Plan string `json:"plan"`
	// Agents names each agent, with its model where that was pinned.
	Agents []string `json:"agents"`
	Probes []About  `json:"probes"`
	Runs   int      `json:"runs"`
	// Planned is the number of cells.
	Planned int          `json:"planned"`
	Shard   *shard.Shard `json:"shard,omitempty"`
	// Stopped says why cells are left to run, if any are.
	Stopped string       `json:"stopped,omitempty"`
	Cells   []score.Cell `json:"cells"`
	Notes   []string     `json:"notes"`
	// Page is the HTML report. The agents' logs lie beside it.
	Page string `json:"page,omitempty"`
}

// Faults counts the cells that are no score.
func (r Record) Faults() int {
	return len(slices.DeleteFunc(slices.Clone(r.Cells), func(c score.Cell) bool { return c.Fault == "" }))
}

// Waits reports whether a fault of the agent or its network, and not the budget, left cells without a score.
func (r Record) Waits() bool { return r.Faults() > 0 && !strings.Contains(r.Stopped, "budget") }

type slot struct {
	probe probe.Probe
	arm   Arm
	run   int
}

func (s slot) holds(c score.Cell) bool {
	return c.Probe == s.probe.Name && c.Arm == s.arm.Name && c.Run == s.run
}

// slots lists this shard's cells. Whole runs come first, and the arms take turns to lead, so that
// neither a budget nor a model that drifts favours one of them.
func (m Matrix) slots() (all []slot) {
	for i := range m.Runs * len(m.Probes) {
		for j := range m.Arms {
			if run := i / len(m.Probes); m.Shard == nil || i%m.Shard.Of == m.Shard.Index-1 {
				all = append(all, slot{m.Probes[i%len(m.Probes)], m.Arms[(j+run)%len(m.Arms)], run + 1})
			}
		}
	}
	return all
}

func (m Matrix) newRecord() Record {
	r := Record{Version: 1, Kind: m.kind(), Agents: []string{}, Runs: m.Runs, Planned: len(m.slots()), Shard: m.Shard, Cells: []score.Cell{}, Notes: []string{}}
	digest := sha256.New()
	put := func(parts ...any) { _ = json.NewEncoder(digest).Encode(parts) } // they hold only text and numbers
	put(r.Kind, m.Probes, m.Timeout)
	for _, p := range m.Probes {
		r.Probes = append(r.Probes, About{p.Name, p.Summary, p.Advisory})
	}
	for _, a := range m.Arms {
		put(a.Name, a.Agent.Name(), a.Worker, a.Model, a.Effort, a.Pack, a.Hooks)
		if name := strings.TrimSpace(a.Agent.Name() + " " + a.Model); !slices.Contains(r.Agents, name) {
			r.Agents = append(r.Agents, name)
		}
	}
	r.Plan = fmt.Sprintf("%x", digest.Sum(nil)[:6])
	return r
}

func (m Matrix) check() error {
	switch {
	case m.Runs < 1 || m.Runs > 1000:
		return errors.New("--runs must be from 1 to 1000")
	case m.Timeout <= 0 || m.MaxRuns < 0 || m.MaxTokens < 0 || m.MaxCost < 0 || m.MaxTime < 0:
		return errors.New("--timeout must be above zero, and no budget can be below it")
	case proc.InWorker():
		return errors.New("a worker of nofudge cannot start more agents; leave that to a person")
	}
	for _, a := range m.Arms {
		if m.MaxCost > 0 && (a.Host == nil || !a.Host.ReportsCost) {
			return fmt.Errorf("%s does not say what it costs, so a budget of dollars cannot be kept; use --max-tokens or --max-runs", a.Agent.Name())
		}
	}
	for _, p := range m.Probes {
		for _, program := range append([]string{"git"}, p.Needs...) {
			if !proc.OnPath(program) {
				return fmt.Errorf("%s needs %s, which is not on PATH; install it, or choose others with --only", p.Name, program)
			}
		}
	}
	return nil
}

// run makes the cells that are left. It returns what it has even when it is interrupted.
func (m Matrix) run(ctx context.Context, job string) (Record, *folder, error) {
	if err := m.check(); err != nil {
		return Record{}, nil, err
	}
	r := &runner{Matrix: m, record: m.newRecord(), faults: map[string]int{}}
	r.mask.LearnEnv(os.Environ())
	for _, file := range m.Home { // an agent may print its sign-in
		r.mask.Learn(tokensIn(file.Text)...)
	}
	name := job + "-" + r.record.Plan
	if m.Shard != nil {
		name += fmt.Sprintf("-%dof%d", m.Shard.Index, m.Shard.Of)
	}
	earlier, err := fullestFolder(m.Root, name)
	if m.Resume && err == nil && earlier == nil {
		err = errors.New("there is no earlier run of these probes, packs, agents and models with this timeout; pass the flags that it had, or leave out --resume")
	}
	if m.Resume {
		if err != nil {
			return Record{}, nil, err
		}
		r.folder = earlier
		for _, c := range earlier.cells {
			r.count(c)
		}
	}
	left := slices.DeleteFunc(m.slots(), func(s slot) bool { return r.latest(s) != nil && r.latest(s).Fault == "" })
	r.announce(job, len(left))
	if m.DryRun {
		r.record.Stopped = "this is a dry run"
		return r.record, nil, r.rehearse(ctx, left)
	}
	if err = r.rehearse(ctx, left); err == nil && r.folder == nil {
		r.folder, err = newFolder(m.Root, name)
	}
	if err == nil {
		err = r.folder.open()
	}
	if err != nil {
		return r.record, nil, err
	}
	defer r.folder.close()
	for i := 0; i < len(left) && err == nil && r.record.Stopped == ""; i++ {
		if r.record.Stopped = r.exhausted(); r.record.Stopped == "" && r.faults[left[i].arm.Agent.Name()] < faultsInARow {
			err = r.fill(ctx, left[i], fmt.Sprintf("%d/%d", i+1, len(left)))
		}
	}
	for _, s := range m.slots() {
		if c := r.latest(s); c != nil {
			r.record.Cells = append(r.record.Cells, *c)
		}
	}
	if len(r.record.Cells) < r.record.Planned {
		r.record.Stopped = cmp.Or(r.record.Stopped, r.exhausted(), "the agent could not work")
	} else if r.record.Faults() > 0 {
		r.record.Stopped = r.exhausted()
	}
	if err != nil && len(r.record.Cells) > 0 {
		r.say(text.Plural(len(r.record.Cells), "cell") + " kept; --resume carries on")
	}
	return r.record, r.folder, err
}
