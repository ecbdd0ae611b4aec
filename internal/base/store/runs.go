// Package store keeps nofudge's own files: dossiers and logs under .nofudge/runs, and the journal
// and the lock in the git directory.
package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// RunsDir holds what runs leave for people and agents to read. It ignores itself.
const RunsDir = ".nofudge/runs"

const (
	logsDir      = RunsDir + "/logs"
	keptLogs     = 60
	keptLogBytes = 256 << 20
)

// Runs is the RunsDir of one project. Its paths are relative to the project's root, and no
// symbolic link can lead a write outside that.
type Runs struct{ root *os.Root }

// OpenRuns opens the project at root. Close it when done.
func OpenRuns(root string) (*Runs, error) {
	opened, err := os.OpenRoot(root)
	return &Runs{opened}, err
}

// Close releases the project's folder.
func (r *Runs) Close() { _ = r.root.Close() }

// Create makes a file, and the folders above it, which git clean may have removed at any time.
func (r *Runs) Create(name string) (*os.File, error) {
	err := r.root.MkdirAll(path.Dir(name), 0o755)
	if info, missing := r.root.Stat(RunsDir + "/.gitignore"); err == nil && (missing != nil || info.Size() == 0) {
		if err = errors.Join(r.root.MkdirAll(RunsDir, 0o755), r.root.WriteFile(RunsDir+"/.gitignore", []byte("*\n"), 0o644)); err != nil {
			_ = r.root.Remove(RunsDir + "/.gitignore") // an empty one would show as a new file
		}
	}
	var file *os.File
	if err == nil {
		file, err = r.root.Create(name)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", name, err)
	}
	return file, nil
}

// Write stores a file.
func (r *Runs) Write(name string, content io.Reader) error {
	file, err := r.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	return nil
}

// Read returns a stored file.
func (r *Runs) Read(name string) ([]byte, error) { return r.root.ReadFile(name) }

// Clear removes the folders directly under RunsDir that outdated agrees to.
func (r *Runs) Clear(outdated func(folder string) bool) error {
	entries, _ := fs.ReadDir(r.root.FS(), RunsDir) // a folder that is not there holds nothing old
	for _, entry := range entries {
		if entry.IsDir() && outdated(entry.Name()) {
			if err := r.root.RemoveAll(RunsDir + "/" + entry.Name()); err != nil {
				return fmt.Errorf("cannot remove old dossiers: %w", err)
			}
		}
	}
	return nil
}

// NewLog makes the log file of a run, and removes old ones.
func (r *Runs) NewLog(label string) (*os.File, string, error) {
	r.Prune(logsDir, keptLogs)
	name := fmt.Sprintf("%s/%s-%s.log", logsDir, Stamp(), Slug(label))
	file, err := r.Create(name)
	return file, name, err
}

// Prune keeps the newest entries of a folder whose names start with a Stamp.
func (r *Runs) Prune(dir string, keep int) {
	entries, _ := fs.ReadDir(r.root.FS(), dir) // a folder that is not there holds nothing old
	var size int64
	for i, entry := range slices.Backward(entries) {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		if age := len(entries) - i; age > keep || size > keptLogBytes && age > 2 {
			_ = r.root.RemoveAll(dir + "/" + entry.Name()) // the next run tries again
		}
	}
}

// Stamp is the present time as a name that sorts.
func Stamp() string {
	return strings.Replace(time.Now().UTC().Format("20060102-150405.000000"), ".", "-", 1)
}

// Slug makes a name safe to use in a path.
func Slug(name string) string {
	slug := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
	return slug[:min(len(slug), 40)]
}
