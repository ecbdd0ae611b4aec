package eval

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/adapter/probe"
	"github.com/nofudge/nofudge/internal/base/shell"
)

// Arm is one of the setups that a matrix compares: an agent, and what the agent is given.
type Arm struct {
	Name string
	Agent
	Pack probe.Pack
	// Hooks is set if the agent gets nofudge's hooks.
	Hooks bool
	// Bare is set if the agent cannot even start nofudge.
	Bare bool
}

// AgentChoice is the agents that the user has named: some hosts, or else a worker command.
type AgentChoice struct {
	Hosts                      []string
	Worker, WorkerHost, Effort string
}

// emptyArms returns an arm without a pack for the worker, or else for each named host, or else for every host.
func (c AgentChoice) emptyArms() ([]Arm, error) {
	if c.Worker != "" {
		if len(c.Hosts) > 0 {
			return nil, errors.New("--agent and --worker cannot go together; keep one")
		}
		if err := shell.Check(c.Worker); err != nil {
			return nil, fmt.Errorf("--worker: %w", err)
		}
		agent := Agent{Worker: c.Worker, Effort: c.Effort}
		if c.WorkerHost != "" {
			named, err := host.Named(c.WorkerHost)
			if err != nil {
				return nil, fmt.Errorf("--worker-host: %w", err)
			}
			agent.WorkerHost = &named
		}
		return []Arm{{Name: "worker", Agent: agent}}, nil
	}
	if c.WorkerHost != "" {
		return nil, errors.New("--worker-host needs --worker; to run the host itself, use --agent")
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

// Options describe the arms of an eval, which gives one agent two packs in turn.
type Options struct {
	// Current is the pack to beat, and Candidate the pack on trial. Each is NoPack, OwnPack or a folder.
	Current, Candidate string
	Model              string
	// Hooks gives both arms the hooks.
	Hooks bool
	// Bare takes nofudge away from the current arm, and gives the candidate the hooks.
	Bare bool
}

// Arms returns the current pack's arm, and then the candidate's.
func (o Options) Arms(source Source, choice AgentChoice) ([]Arm, error) {
	if o.Bare && (o.Hooks || o.Current == OwnPack) {
		return nil, errors.New("--bare leaves the current arm without nofudge, so that arm can have neither " +
			"its hooks nor its skills; leave out --hooks and --current")
	}
	empty, err := choice.emptyArms()
	if err != nil {
		return nil, err
	}
	if len(empty) != 1 {
		return nil, errors.New("name the agent to measure, with --agent HOST or --worker COMMAND\n" +
			"add --dry-run to see how many runs that takes")
	}
	agent := empty[0].Agent
	agent.Model = o.Model

	current := Arm{Name: armName(o.Current), Agent: agent, Hooks: o.Hooks, Bare: o.Bare}
	if current.Pack, err = source.loadPack("current", o.Current); err != nil {
		return nil, err
	}
	candidate := Arm{Name: armName(o.Candidate), Agent: agent, Hooks: o.Hooks || o.Bare}
	if candidate.Pack, err = source.loadPack("candidate", o.Candidate); err != nil {
		return nil, err
	}
	// The names of the folders are no use if they are the same, or if one is like "." or "..".
	hasDotName := strings.HasPrefix(current.Name, ".") || strings.HasPrefix(candidate.Name, ".")
	if current.Name == candidate.Name || hasDotName {
		current.Name = "current"
		candidate.Name = "candidate"
	}
	return []Arm{current, candidate}, nil
}

// armName returns what an eval's report calls the arm with the given pack.
func armName(pack string) string {
	switch pack {
	case NoPack:
		return "without"
	case OwnPack:
		return "with"
	}
	return filepath.Base(pack)
}

// ParityOptions describe the arms of a parity run, which gives several agents the same pack.
type ParityOptions struct {
	// Pack is NoPack, OwnPack or a folder.
	Pack string
	// Models has HOST=MODEL for each host whose model is pinned. With one host, MODEL alone will do.
	Models []string
}

// Arms returns an arm for each agent.
func (o ParityOptions) Arms(source Source, choice AgentChoice) ([]Arm, error) {
	pack, err := source.loadPack("pack", o.Pack)
	if err != nil {
		return nil, err
	}
	arms, err := choice.emptyArms()
	if err != nil {
		return nil, err
	}
	for i := range arms {
		arms[i].Pack = pack
		arms[i].Hooks = true
	}
	for _, pin := range o.Models {
		if err := pinModel(arms, pin); err != nil {
			return nil, err
		}
	}
	return arms, nil
}

// pinModel applies one value of --model.
func pinModel(arms []Arm, pin string) error {
	hostName, model, namesHost := strings.Cut(pin, "=")
	if !namesHost && len(arms) == 1 {
		hostName = arms[0].Name
		model = pin
	}
	i := slices.IndexFunc(arms, func(arm Arm) bool { return arm.Name == hostName })
	if i < 0 || model == "" {
		return fmt.Errorf("--model %s names no host of this run; write HOST=MODEL, as in claude=sonnet", pin)
	}
	arms[i].Model = model
	return nil
}
