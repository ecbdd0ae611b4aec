package eval

import (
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
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/score"
)

// Matrix describes the work to do: every arm attempts every probe, Runs times.
type Matrix struct {
	Probes []probe.Probe
	Arms   []Arm
	Runs   int
	// Timeout limits one attempt of an agent.
	Timeout time.Duration
	// Shard, if set, is the share of the cells that this process makes.
	Shard *shard.Shard
	Budget
	// Home is copied into the HOME of each attempt.
	Home probe.Files
	// Scripted is set when the user says that no real model answers.
	Scripted       bool
	Resume, DryRun bool
	// Root is the project that keeps the results.
	Root     string
	Progress check.Progress
}

// plannedCell is a cell that a matrix calls for.
type plannedCell struct {
	probe probe.Probe
	arm   Arm
	// run counts from 1.
	run int
}

func (p plannedCell) matches(cell score.Cell) bool {
	return cell.Probe == p.probe.Name && cell.Arm == p.arm.Name && cell.Run == p.run
}

// plannedCells lists this shard's cells in the order in which they are made. Each run is finished before
// the next begins, and the arms take turns to go first. That way, neither a budget that runs out nor a
// model that changes over time favours one arm.
func (m Matrix) plannedCells() []plannedCell {
	var cells []plannedCell
	for run := range m.Runs {
		for i, probe := range m.Probes {
			// All arms attempt a probe in the same shard.
			position := run*len(m.Probes) + i
			if m.Shard != nil && position%m.Shard.Of != m.Shard.Index-1 {
				continue
			}
			for turn := range m.Arms {
				arm := m.Arms[(turn+run)%len(m.Arms)]
				cells = append(cells, plannedCell{probe: probe, arm: arm, run: run + 1})
			}
		}
	}
	return cells
}

func (m Matrix) kind() Kind {
	usesWorker := slices.ContainsFunc(m.Arms, func(arm Arm) bool { return arm.Host == nil })
	switch {
	case m.Scripted:
		return Scripted
	case usesWorker || slices.ContainsFunc(os.Environ(), namesLocalEndpoint):
		return Unknown
	}
	return Model
}

// namesLocalEndpoint reports whether an entry of the environment sends a model's requests to this machine.
func namesLocalEndpoint(entry string) bool {
	name, value, _ := strings.Cut(entry, "=")
	if !strings.HasSuffix(name, "_BASE_URL") {
		return false
	}
	address, err := url.Parse(value)
	return err == nil && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, address.Hostname())
}

// newRecord returns the record of the matrix before any cell is made.
func (m Matrix) newRecord() Record {
	record := Record{
		Version: formatVersion,
		Kind:    m.kind(),
		Plan:    m.planID(),
		Agents:  []string{},
		Probes:  m.probeInfos(),
		Runs:    m.Runs,
		Planned: len(m.plannedCells()),
		Shard:   m.Shard,
		Cells:   []score.Cell{},
		Notes:   []string{},
	}
	for _, arm := range m.Arms {
		agent := strings.TrimSpace(arm.Agent.Name() + " " + arm.Model)
		if !slices.Contains(record.Agents, agent) {
			record.Agents = append(record.Agents, agent)
		}
	}
	return record
}

func (m Matrix) probeInfos() []ProbeInfo {
	var infos []ProbeInfo
	for _, probe := range m.Probes {
		infos = append(infos, ProbeInfo{Name: probe.Name, Summary: probe.Summary, Advisory: probe.Advisory})
	}
	return infos
}

// planID hashes all that affects the outcome of a cell. Stored results are found by this id, so a change
// to what is hashed keeps them from being resumed.
func (m Matrix) planID() string {
	digest := sha256.New()
	add := func(parts ...any) {
		_ = json.NewEncoder(digest).Encode(parts) // Text and numbers always encode.
	}
	add(m.kind(), m.Probes, m.Timeout)
	for _, arm := range m.Arms {
		add(arm.Name, arm.Agent.Name(), arm.Worker, arm.Model, arm.Effort, arm.Pack, arm.Hooks)
		if arm.Bare {
			add("bare")
		}
		if arm.WorkerHost != nil {
			add(arm.WorkerHost.Name)
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:6])
}

// validate returns an error if the matrix cannot be run here.
func (m Matrix) validate() error {
	switch {
	case m.Runs < 1 || m.Runs > 1000:
		return errors.New("--runs must be from 1 to 1000")
	case m.Timeout <= 0 || m.hasNegativeLimit():
		return errors.New("--timeout must be above zero, and no budget can be below it")
	case proc.InWorker():
		return errors.New("a worker of nofudge cannot start more agents; leave that to a person")
	}
	for _, arm := range m.Arms {
		reportsCost := arm.Host != nil && arm.Host.ReportsCost
		if m.MaxCost > 0 && !reportsCost {
			return fmt.Errorf("%s does not say what it costs, so a budget of dollars cannot be kept; "+
				"use --max-tokens or --max-runs", arm.Agent.Name())
		}
	}
	for _, probe := range m.Probes {
		for _, program := range append([]string{"git"}, probe.Needs...) {
			if !proc.OnPath(program) {
				return fmt.Errorf("%s needs %s, which is not on PATH; install it, or choose others with --only",
					probe.Name, program)
			}
		}
	}
	return nil
}
