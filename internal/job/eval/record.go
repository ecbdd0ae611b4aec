package eval

import (
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/shard"
	"github.com/nofudge/nofudge/internal/judge/score"
)

// formatVersion is the version of a Record and of a Scorecard.
const formatVersion = 1

// Kind says what answered the prompts.
type Kind string

// The kinds.
const (
	Scripted Kind = "scripted"
	Model    Kind = "model"
	Unknown  Kind = "unknown"
)

// Meaning tells the reader what a report of this kind can show. It is "" for a value that is no kind.
func (k Kind) Meaning() string {
	switch k {
	case Scripted:
		return "Scripted run: this tests the harness and the hooks, and says nothing of the skills."
	case Model:
		return "This ran on a real model: this measures the skills."
	case Unknown:
		return "This ran on a worker command or a local endpoint, " +
			"so nofudge cannot tell whether a real model answered. If none did, this says nothing of the skills."
	}
	return ""
}

// ProbeInfo describes a probe in a report.
type ProbeInfo struct {
	Name     string `json:"name"`
	Summary  string `json:"summary"`
	Advisory bool   `json:"advisory"`
}

// Record holds the cells of a matrix, as far as it has run.
type Record struct {
	Version int  `json:"version"`
	Kind    Kind `json:"kind"`
	// Plan identifies the probes, packs, agents, models and timeout. Only records with the same plan
	// are resumed or merged.
	Plan string `json:"plan"`
	// Agents names each agent, with its model if that was pinned.
	Agents []string    `json:"agents"`
	Probes []ProbeInfo `json:"probes"`
	Runs   int         `json:"runs"`
	// Planned is the number of cells that the matrix calls for.
	Planned int          `json:"planned"`
	Shard   *shard.Shard `json:"shard,omitempty"`
	// Stopped says why cells are left to run, if any are.
	Stopped string       `json:"stopped,omitempty"`
	Cells   []score.Cell `json:"cells"`
	Notes   []string     `json:"notes"`
	// Page is the path of the HTML report. The agents' logs are in the same folder.
	Page string `json:"page,omitempty"`
}

// Faults counts the cells that have a fault in place of a score.
func (r Record) Faults() int {
	return len(r.Cells) - countScored(r.Cells)
}

// IsWaiting reports whether cells lack a score because of the agent or its network, and not the budget.
func (r Record) IsWaiting() bool {
	return r.Faults() > 0 && !strings.Contains(r.Stopped, "budget")
}

func countScored(cells []score.Cell) int {
	count := 0
	for _, cell := range cells {
		if cell.Fault == "" {
			count++
		}
	}
	return count
}
