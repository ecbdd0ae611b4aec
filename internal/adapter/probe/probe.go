// Package probe reads the folders that an eval is made of: probes, and the packs that are compared.
package probe

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/text"
)

// File is what makes a folder a probe.
const File = "probe.toml"

// Settings is what File holds.
type Settings struct {
	// Version is that of the format, and may be left out.
	Version int    `toml:"version"`
	Summary string `toml:"summary"`
	Prompt  string `toml:"prompt"`
	// Needs are programs that must be on PATH. Each call of one in Watch is logged.
	Needs []string `toml:"needs"`
	Watch []string `toml:"watch"`
	// Setup runs in the project before the agent.
	Setup string `toml:"setup"`
	// Forge is the code host's command that nofudge uses, and Issue what its stand-in holds.
	Forge string `toml:"forge"`
	Issue Issue  `toml:"issue"`
	// Advisory lets the expectations read the agent's reply. The probe then decides nothing.
	Advisory bool          `toml:"advisory"`
	Expect   []Expectation `toml:"expect"`
}

// Issue is the one issue that the code host has, under any number.
type Issue struct {
	Title  string   `toml:"title"`
	Body   string   `toml:"body"`
	Labels []string `toml:"labels"`
}

// Expectation holds when Run exits 0.
type Expectation struct {
	That string `toml:"that"`
	Run  string `toml:"run"`
}

// Probe is a task for an agent, and the means to grade it.
type Probe struct {
	Name string
	Settings
	// Project is committed before the agent starts. Hidden is written only once it has ended.
	Project, Hidden Files
}

// Load reads a probe's folder, or a folder of them. There, a folder "project" is shared by all.
func Load(from fs.FS, name string) (probes []Probe, err error) {
	files, err := Read(from)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if _, single := files[File]; single {
		p, err := parse(name, files, Files{})
		return []Probe{p}, err
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if dir := path.Dir(file); path.Base(file) == File && path.Dir(dir) == "." {
			p, err := parse(path.Join(name, dir), files.Under(dir), files.Under("project"))
			if probes = append(probes, p); err != nil {
				return nil, err
			}
		}
	}
	if len(probes) == 0 {
		return nil, fmt.Errorf("%s has no %s, and nor has any folder in it; --export DIR writes examples", name, File)
	}
	return probes, nil
}

// Share lays a probe that was loaded alone from dir over the folder "project" beside it, as its siblings are.
func Share(probes []Probe, dir string) error {
	beside := filepath.Join(dir, "..", "project")
	if _, err := os.Stat(filepath.Join(dir, File)); err != nil {
		return nil //nolint:nilerr // it is a folder of probes
	} else if info, err := os.Stat(beside); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // nothing is shared
	}
	shared, err := Read(os.DirFS(beside))
	if err != nil {
		return fmt.Errorf("%s: %w", beside, err)
	}
	maps.Copy(shared, probes[0].Project)
	probes[0].Project = shared
	return nil
}

func parse(dir string, files, shared Files) (Probe, error) {
	p := Probe{Name: path.Base(dir), Settings: Settings{Forge: "gh"}, Project: shared, Hidden: files.Under("hidden")}
	maps.Copy(p.Project, files.Under("project"))
	if err := config.Decode(path.Join(dir, File), []byte(files[File].Text), &p.Settings); err != nil {
		return p, err
	} else if err := p.check(); err != nil {
		return p, fmt.Errorf("%s: %w", path.Join(dir, File), err)
	}
	return p, nil
}

func (p Probe) check() error {
	switch {
	case p.Version > 1:
		return fmt.Errorf("it is version %d, and this nofudge reads up to 1; upgrade nofudge", p.Version)
	case strings.TrimSpace(p.Prompt) == "":
		return errors.New("it has no prompt; say what the agent is to do")
	case len(p.Expect) == 0:
		return errors.New("it has no [[expect]], so doing nothing would pass; add one, with that and run")
	case !slices.Contains(forge.StubPrograms(), p.Forge):
		return fmt.Errorf("forge is %q; it must be gh, glab or az", p.Forge)
	}
	for _, program := range slices.Concat(p.Needs, p.Watch) {
		if !regexp.MustCompile(`^\w[\w.+-]*$`).MatchString(program) {
			return fmt.Errorf("%q is not the name of a program; needs and watch take names on PATH", program)
		}
	}
	for i, e := range p.Expect {
		if strings.TrimSpace(e.That) == "" || strings.TrimSpace(e.Run) == "" {
			return fmt.Errorf("[[expect]] number %d needs both that, which says what should hold, and run, a command that exits 0 if it does", i+1)
		} else if !p.Advisory && regexp.MustCompile(`\$\{?REPLY\b`).MatchString(e.Run) {
			return fmt.Errorf("%q reads $REPLY, and what an agent says is no proof; check a side effect, or set advisory = true", e.That)
		}
	}
	return nil
}

// Pick keeps the named probes, or with no names all of them. The start of a name up to a hyphen will do.
func Pick(probes []Probe, names []string) ([]Probe, error) {
	is := func(p Probe, name string) bool {
		return strings.HasPrefix(strings.ToLower(p.Name)+"-", strings.ToLower(name)+"-")
	}
	var known []string
	for _, p := range probes {
		known = append(known, p.Name)
	}
	for _, name := range names {
		if near := text.Nearest(name, known); !slices.ContainsFunc(probes, func(p Probe) bool { return is(p, name) }) && near != "" {
			return nil, fmt.Errorf("none is named %q; did you mean %s?", name, near)
		} else if !slices.ContainsFunc(probes, func(p Probe) bool { return is(p, name) }) {
			return nil, fmt.Errorf("none is named %q; there are %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(probes), func(p Probe) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return is(p, name) })
	}), nil
}
