package hook

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/judge/guard"
)

// world answers the guard's questions from the real machine.
type world struct{ *call }

func (c *call) place() guard.Place {
	home, _ := os.UserHomeDir() // without one there are no personal settings
	place := guard.Place{World: world{c}, Root: filepath.ToSlash(c.repo.Root), Dir: filepath.ToSlash(c.Dir), Home: filepath.ToSlash(home), BlindToInput: c.host.BlindToInput}
	if place.GitDir = place.Root + "/.git"; c.repo.Dir != "" {
		place.GitDir = filepath.ToSlash(c.repo.CommonDir())
	}
	if filepath.IsAbs(c.WorkDir) {
		place.Dir = filepath.ToSlash(c.WorkDir)
	} else if c.WorkDir != "" {
		place.Dir += "/" + filepath.ToSlash(c.WorkDir)
	}
	return place
}

func (world) Resolve(name string) string        { return filepath.ToSlash(locate.Resolve(name)) }
func (world) Getenv(name string) (string, bool) { return os.LookupEnv(name) }

func (world) Stat(name string) fs.FileInfo {
	if info, err := os.Stat(name); err == nil {
		return info
	}
	return nil
}

func (w world) Read(name string) string {
	if info := w.Stat(name); info == nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.LimitReader(file, 256<<10)) // what could be read is judged
	return string(data)
}

func (w world) List(dir string) (names []string) {
	if info := w.Stat(dir); info == nil || !info.IsDir() {
		return nil
	}
	entries, _ := os.ReadDir(dir) // what could be listed is judged
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (w world) IsFresh(name string) bool {
	info := w.Stat(name)
	if info == nil || w.repo.Dir == "" || info.Size() > 64<<10 {
		return false
	}
	began := w.turn().began()
	return !began.IsZero() && !info.ModTime().Before(began) && w.Git(w.repo.Root, "ls-files", "--", name) == ""
}

func (w world) Protects(name string) bool { return config.Match(w.settings().Guard.Protect, name) }

func (w world) Git(dir string, args ...string) string {
	if w.Stat(dir) == nil {
		dir = w.repo.Root
	}
	out, _ := git.Repo{Root: dir}.Output(args...) // a question that git cannot answer has no answer
	return out
}
