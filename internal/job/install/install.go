// Package install gives a project's agent hosts nofudge's hooks and rules, takes them away again,
// and says whether they work.
package install

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/edit"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/store"
)

// Plan is all that init would change. Nothing is written unless all of it can be worked out.
type Plan struct {
	repo  git.Repo
	Edits []edit.Edit
	// Notes name the skills that were left alone.
	Notes []string
	// seen holds the files that were looked at, by their real paths.
	seen map[string]bool
	// undo holds, for each file, what the user had and what init made of it.
	undo receipts
}

// receipts let a removal bring back a file byte for byte, as long as nobody has changed it since.
type receipts struct {
	Version int                `json:"version"`
	Files   map[string]receipt `json:"files"`
}

type receipt struct {
	Before *string `json:"before"`
	After  string  `json:"after"`
}

func receiptsPath(repo git.Repo) string {
	return filepath.Join(store.Private(repo.Dir), "installed.json")
}

// Hosts returns the named hosts; with no names, those that the project uses, and those on PATH.
func Hosts(root string, names []string) ([]host.Host, error) {
	for _, name := range names {
		if _, err := host.Named(name); err != nil {
			return nil, err
		}
	}
	if len(names) > 0 {
		return slices.DeleteFunc(host.All(), func(h host.Host) bool { return !slices.Contains(names, h.Name) }), nil
	}
	hosts := slices.DeleteFunc(host.All(), func(h host.Host) bool { return !h.UsedIn(root) && !h.OnPath() })
	if len(hosts) == 0 {
		return nil, errors.New("no agent is on PATH, and the project shows no sign of one\nname it: nofudge init --host claude, codex, gemini, copilot, opencode or cursor")
	}
	return hosts, nil
}

// NewPlan works out how to give hosts their hooks, rules and skills, or how to take them away. With no skills, those there stay as they are.
func NewPlan(repo git.Repo, hosts []host.Host, skills map[string]string, wanted bool) (*Plan, error) {
	p := &Plan{repo: repo, Edits: []edit.Edit{}, seen: map[string]bool{}}
	if data, err := os.ReadFile(receiptsPath(repo)); err != nil || json.Unmarshal(data, &p.undo) != nil || p.undo.Files == nil {
		p.undo = receipts{1, map[string]receipt{}}
	}
	for _, h := range hosts {
		if err := p.edit(h.Setup.File, wanted, func(text string) (string, error) { return withHooks(h, program(repo.Root), text, wanted) }); err != nil {
			return nil, err
		}
	}
	// The block is for every host that will have the hooks.
	served := slices.DeleteFunc(host.All(), func(h host.Host) bool {
		if slices.ContainsFunc(hosts, func(named host.Host) bool { return named.Name == h.Name }) {
			return !wanted
		}
		return !h.InstalledIn(repo.Root)
	})
	for _, h := range hosts {
		if shared := slices.ContainsFunc(served, func(other host.Host) bool { return SkillsDir(other) == SkillsDir(h) }); wanted && skills != nil || !shared {
			p.planSkills(SkillsDir(h), map[bool]map[string]string{true: skills}[wanted])
		}
	}
	p.Notes = slices.Compact(slices.Sorted(slices.Values(p.Notes)))
	chosen := chooseRules(served, func(name string) (string, bool) {
		data, err := os.ReadFile(filepath.Join(repo.Root, name))
		_, noRules := os.Stat(filepath.Join(repo.Root, ".claude/rules")) // with those, Claude Code reads no AGENTS.md
		return string(data), err == nil || name == "CLAUDE.md" && noRules == nil
	})
	for _, name := range append(slices.Clone(chosen), rulesFiles()...) {
		keep := slices.Contains(chosen, name)
		if data, _ := os.ReadFile(filepath.Join(repo.Root, name)); !keep && !strings.Contains(string(data), blockStart) {
			continue
		}
		_, noClaude := os.Stat(filepath.Join(repo.Root, "CLAUDE.md"))
		if err := p.edit(name, keep, func(text string) (string, error) {
			return withBlock(text, rulesFor(repo.Root), keep, name == "AGENTS.md" && noClaude == nil)
		}); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// WithHooks adds the hooks to a host's settings. Settings that cannot be read are replaced.
func WithHooks(h host.Host, settings string) string {
	text, err := withHooks(h, "nofudge", settings, true)
	if err != nil {
		text, _ = withHooks(h, "nofudge", "", true) // nothing there can be wrong
	}
	return text
}

// withHooks returns a host's settings with nofudge's hooks in or out. Empty text is no file.
func withHooks(h host.Host, program, text string, wanted bool) (string, error) {
	setup := h.Setup
	switch {
	case !wanted && !strings.Contains(text, host.Marker):
		return text, nil
	case setup.Whole != nil && text != "" && !strings.Contains(text, host.Marker):
		return "", errors.New("nofudge did not write it")
	case setup.Whole != nil:
		if s, err := parseSettings(text); err == nil && wanted && sameJSON(&s.root, setup.Whole(program)) {
			return text, nil
		}
		return map[bool]string{true: setup.Whole(program)}[wanted], nil
	case strings.TrimSpace(text) == "":
		text = setup.Empty
	}
	s, err := parseSettings(text)
	if err != nil {
		return "", err
	}
	if err = s.keepOnly(map[bool][]host.Entry{true: setup.Entries(program)}[wanted]); !wanted && s.text == setup.Empty {
		return "", err
	}
	return s.text, err
}

// edit plans a change to a file, and remembers what the user had.
func (p *Plan) edit(name string, wanted bool, change func(string) (string, error)) error {
	e, err := edit.Plan(p.repo.Root, name, change)
	if p.seen[e.Path] {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w\nnothing was written; put the file right or move it aside, and run nofudge init again", name, err)
	} else if p.seen[e.Path] = true; e.How == "" {
		return nil
	}
	old := *cmp.Or(e.Before, new(""))
	switch kept, known := p.undo.Files[e.Path]; {
	case !wanted && known && kept.After == old:
		e = e.To(kept.Before)
	case wanted && !strings.Contains(old, host.Marker) && !strings.Contains(old, blockStart):
		p.undo.Files[e.Path] = receipt{e.Before, *e.After}
	}
	p.Edits = append(p.Edits, e)
	return nil
}

// Apply writes the plan.
func (p *Plan) Apply() error {
	if len(p.Edits) == 0 {
		return nil
	}
	data, _ := json.Marshal(p.undo) // it holds only text
	if err := store.WriteAtomic(receiptsPath(p.repo), data); err != nil {
		return fmt.Errorf("cannot write in the git directory: %w", err)
	}
	for _, e := range p.Edits {
		if err := e.Apply(p.repo.Root); err != nil {
			return fmt.Errorf("cannot write %s: %w; put that right, and run nofudge init again", e.Path, err)
		}
	}
	return nil
}

// Steps lists what only the user can do to make the hooks run.
func Steps(repo git.Repo, hosts []host.Host) []string {
	steps := []string{}
	if why, next := Unreachable(repo.Root, hosts); why != "" {
		steps = append(steps, next+"; "+why+", so the hooks do nothing")
	}
	for _, h := range hosts {
		for _, step := range h.Setup.Steps {
			steps = append(steps, h.Title+": "+step)
		}
		if _, err := repo.Output("check-ignore", "--quiet", "--", h.Setup.File); err == nil {
			steps = append(steps, "git ignores "+h.Setup.File+", so your teammates will not get it")
		}
	}
	return steps
}
