package eval

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nofudge/nofudge/internal/adapter/probe"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/install"
	"github.com/nofudge/nofudge/skills"
	"github.com/nofudge/nofudge/templates"
)

// Source names the files that a matrix is made from, as the user wrote them.
type Source struct {
	// Dir is where the command was started.
	Dir string
	// Noun is "probes" or "scenarios".
	Noun string
	// From replaces the built-in probes, and Only picks among them.
	From string
	Only []string
	// HomeDir holds what the agent needs to sign in.
	HomeDir string
}

func (s Source) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

func (s Source) builtIn() fs.FS {
	folder, _ := fs.Sub(templates.Evals, "evals/"+s.Noun) // it is embedded
	return folder
}

// Export copies the built-in probes to a new folder.
func (s Source) Export(to string) error {
	if entries, _ := os.ReadDir(s.path(to)); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", to)
	} else if err := os.CopyFS(s.path(to), s.builtIn()); err != nil {
		return fmt.Errorf("cannot write %s: %w", to, err)
	}
	return nil
}

// Fill gives a matrix its project, its probes and its home.
func (s Source) Fill(m *Matrix) error {
	workspace, err := check.Open(s.Dir)
	if err != nil {
		return err
	}
	m.Root = workspace.Root
	if m.Probes, err = s.probes(); err != nil {
		return err
	} else if m.Probes, err = probe.Pick(m.Probes, s.Only); err != nil {
		return fmt.Errorf("--only: %w", err)
	}
	if s.HomeDir != "" {
		if m.Home, err = probe.Read(os.DirFS(s.path(s.HomeDir))); err != nil {
			return fmt.Errorf("--home %s: %w\nname a folder that holds only what the agent needs to sign in", s.HomeDir, err)
		}
	}
	return nil
}

func (s Source) probes() ([]probe.Probe, error) {
	if s.From == "" {
		return probe.Load(s.builtIn(), s.Noun)
	}
	dir, name := s.path(s.From), filepath.ToSlash(filepath.Clean(s.From))
	if base := filepath.Base(dir); base == "." || base == ".." {
		absolute, _ := filepath.Abs(dir) // a folder that cannot be found fails to load
		name = filepath.Base(absolute)
	}
	probes, err := probe.Load(os.DirFS(dir), name)
	if err == nil {
		err = probe.Share(probes, dir)
	}
	return probes, err
}

// The packs that are no folder.
const (
	NoPack  = "none"
	OwnPack = "nofudge"
)

// pack reads what a flag names.
func (s Source) pack(flag, name string) (probe.Pack, error) {
	switch name {
	case NoPack:
		return probe.Pack{}, nil
	case OwnPack:
		p, err := probe.LoadPack(skills.Pack, name)
		p.Rules = install.Rules()
		return p, err
	}
	dir, err := filepath.Abs(s.path(name))
	var p probe.Pack
	if err == nil {
		p, err = probe.LoadPack(os.DirFS(dir), filepath.Base(dir))
	}
	if err != nil {
		return p, fmt.Errorf("--%s %s: %w\nname a folder of skills, or %s, or %s", flag, name, err, NoPack, OwnPack)
	}
	return p, nil
}
