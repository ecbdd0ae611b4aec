package eval

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/shell"
)

// Cast names the agents of a matrix: hosts, or else a worker command.
type Cast struct {
	Hosts          []string
	Worker, Effort string
}

// agents returns the worker, or the named hosts, or all hosts, each as an arm that is given nothing yet.
func (c Cast) agents() ([]Arm, error) {
	if c.Worker != "" && len(c.Hosts) > 0 {
		return nil, errors.New("--agent and --worker cannot go together; keep one")
	} else if c.Worker != "" {
		if err := shell.Check(c.Worker); err != nil {
			return nil, fmt.Errorf("--worker: %w", err)
		}
		return []Arm{{Name: "worker", Agent: Agent{Worker: c.Worker, Effort: c.Effort}}}, nil
	}
	for _, name := range c.Hosts {
		if _, err := host.Named(name); err != nil {
			return nil, err
		}
	}
	var arms []Arm
	for _, h := range host.All() {
		if len(c.Hosts) == 0 || slices.Contains(c.Hosts, h.Name) {
			arms = append(arms, Arm{Name: h.Name, Agent: Agent{Host: &h, Effort: c.Effort}})
		}
	}
	return arms, nil
}

// Contest is an eval: one agent, with the pack to beat and the pack on trial.
type Contest struct {
	Current, Candidate, Model string
	Hooks                     bool
}

// Arms returns the current pack's arm, then the candidate's.
func (c Contest) Arms(source Source, cast Cast) ([]Arm, error) {
	agents, err := cast.agents()
	if err != nil {
		return nil, err
	} else if len(agents) != 1 {
		return nil, errors.New("name the agent to measure, with --agent HOST or --worker COMMAND\nadd --dry-run to see how many runs that takes")
	}
	var arms []Arm
	for _, side := range [][2]string{{"current", c.Current}, {"candidate", c.Candidate}} {
		arm := agents[0]
		arm.Name, arm.Model, arm.Hooks = cmp.Or(map[string]string{NoPack: "without", OwnPack: "with"}[side[1]], filepath.Base(side[1])), c.Model, c.Hooks
		if arm.Pack, err = source.pack(side[0], side[1]); err != nil {
			return nil, err
		}
		arms = append(arms, arm)
	}
	if arms[0].Name == arms[1].Name || arms[0].Name[0] == '.' || arms[1].Name[0] == '.' {
		arms[0].Name, arms[1].Name = "current", "candidate"
	}
	return arms, nil
}

// Field is a parity run: several agents, with one pack.
type Field struct {
	Pack string
	// Models has HOST=MODEL for each host whose model is pinned.
	Models []string
}

// Arms returns an arm for each agent.
func (f Field) Arms(source Source, cast Cast) ([]Arm, error) {
	pack, err := source.pack("pack", f.Pack)
	if err != nil {
		return nil, err
	}
	arms, err := cast.agents()
	if err != nil {
		return nil, err
	}
	for i := range arms {
		arms[i].Pack, arms[i].Hooks = pack, true
	}
	for _, pin := range f.Models {
		name, model, paired := strings.Cut(pin, "=")
		if !paired && len(arms) == 1 {
			name, model = arms[0].Name, pin
		}
		i := slices.IndexFunc(arms, func(arm Arm) bool { return arm.Name == name })
		if i < 0 || model == "" {
			return nil, fmt.Errorf("--model %s names no host of this run; write HOST=MODEL, as in claude=sonnet", pin)
		}
		arms[i].Model = model
	}
	return arms, nil
}
