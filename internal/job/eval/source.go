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
	// Dir is where the command was started. Relative paths start from there.
	Dir string
	// Noun is "probes" or "scenarios". It is also the folder of the built-in ones.
	Noun string
	// From is a folder that replaces the built-in probes.
	From string
	// Hard chooses the hard probes among the built-in ones.
	Hard bool
	// Only picks some of the probes by name.
	Only []string
	// HomeDir holds the files that the agent needs to sign in.
	HomeDir string
}

// The names of the packs that are not folders.
const (
	NoPack  = "none"
	OwnPack = "nofudge"
)

func (s Source) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

func (s Source) builtInProbes() fs.FS {
	name := s.Noun
	if s.Hard {
		name = "_hard" // The underscore keeps Go's tools out of the projects in there.
	}
	folder, _ := fs.Sub(templates.Evals, "evals/"+name) // The folder is embedded, so this cannot fail.
	return folder
}

// Export copies the built-in probes to a new or empty folder.
func (s Source) Export(dir string) error {
	if entries, _ := os.ReadDir(s.resolve(dir)); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	if err := os.CopyFS(s.resolve(dir), s.builtInProbes()); err != nil {
		return fmt.Errorf("cannot write %s: %w", dir, err)
	}
	return nil
}

// Fill sets the Root, the Probes and the Home of a matrix.
func (s Source) Fill(matrix *Matrix) error {
	workspace, err := check.Open(s.Dir)
	if err != nil {
		return err
	}
	matrix.Root = workspace.Root
	probes, err := s.loadProbes()
	if err != nil {
		return err
	}
	if matrix.Probes, err = probe.Pick(probes, s.Only); err != nil {
		return fmt.Errorf("--only: %w", err)
	}
	if s.HomeDir == "" {
		return nil
	}
	if matrix.Home, err = probe.Read(os.DirFS(s.resolve(s.HomeDir))); err != nil {
		return fmt.Errorf("--home %s: %w\nname a folder that holds only what the agent needs to sign in",
			s.HomeDir, err)
	}
	return nil
}

func (s Source) loadProbes() ([]probe.Probe, error) {
	if s.From == "" {
		return probe.Load(s.builtInProbes(), s.Noun)
	}
	dir := s.resolve(s.From)
	name := filepath.ToSlash(filepath.Clean(s.From))
	// A single probe is named after its folder, so "." and ".." must be resolved.
	if base := filepath.Base(dir); base == "." || base == ".." {
		absolute, _ := filepath.Abs(dir) // If this fails, so does the loading below.
		name = filepath.Base(absolute)
	}
	probes, err := probe.Load(os.DirFS(dir), name)
	if err != nil {
		return nil, err
	}
	return probes, probe.AddSharedProject(probes, dir)
}

// loadPack reads NoPack, OwnPack or a folder. flag is the flag that gave the name, for an error message.
func (s Source) loadPack(flag, name string) (probe.Pack, error) {
	switch name {
	case NoPack:
		return probe.Pack{}, nil
	case OwnPack:
		pack, err := probe.LoadPack(skills.Pack, name)
		pack.Rules = install.Rules()
		return pack, err
	}
	pack, err := loadPackFolder(s.resolve(name))
	if err != nil {
		return pack, fmt.Errorf("--%s %s: %w\nname a folder of skills, or %s, or %s", flag, name, err, NoPack, OwnPack)
	}
	return pack, nil
}

func loadPackFolder(dir string) (probe.Pack, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return probe.Pack{}, err
	}
	return probe.LoadPack(os.DirFS(absolute), filepath.Base(absolute))
}
