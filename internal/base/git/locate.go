package git

import (
	"os"
	"path/filepath"
	"strings"
)

// Locate finds the work tree that holds dir, as Open does, but starts no process. dir must be
// absolute, with its links resolved.
func Locate(dir string) (Repo, bool) {
	for ; ; dir = filepath.Dir(dir) {
		entry := filepath.Join(dir, ".git")
		if info, err := os.Stat(entry); err == nil && info.IsDir() {
			return Repo{Root: dir, Dir: entry}, true
		} else if err == nil {
			target, isLink := strings.CutPrefix(firstLine(entry), "gitdir: ")
			return Repo{Root: dir, Dir: from(dir, target)}, isLink
		}
		if dir == filepath.Dir(dir) {
			return Repo{}, false
		}
	}
}

// CommonDir is the git directory that a linked work tree shares with the main one.
func (r Repo) CommonDir() string {
	if r.Dir == filepath.Join(r.Root, ".git") {
		return r.Dir
	}
	return from(r.Dir, firstLine(filepath.Join(r.Dir, "commondir")))
}

func firstLine(file string) string {
	data, _ := os.ReadFile(file) // a file that is not there says nothing
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}

func from(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}
