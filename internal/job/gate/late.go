package gate

import (
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/git"
)

// lateSide is a snapshot from before some submodules were checked out. It reads those as their commits have them.
type lateSide struct {
	snapshotSide
	commit *commitSide
	// folders are those of the submodules, each with a slash.
	folders []string
}

func (s lateSide) isLate(name string) bool {
	return slices.ContainsFunc(s.folders, func(folder string) bool { return strings.HasPrefix(name, folder) })
}

func (s lateSide) of(name string) side {
	if s.isLate(name) {
		return s.commit
	}
	return s.snapshotSide
}

func (s lateSide) Read(name string) []byte { return s.of(name).Read(name) }
func (s lateSide) isLink(name string) bool { return s.of(name).isLink(name) }

// withLateSubmodules keeps a submodule that was checked out since a snapshot from passing for new files.
func withLateSubmodules(repo git.Repo, before snapshotSide, paths []string) (side, []string, error) {
	s := lateSide{snapshotSide: before, folders: before.lacking(repo, "")}
	if len(s.folders) == 0 {
		return before, paths, nil
	}
	c, err := newGitChange(repo, "", "")
	if err != nil {
		return before, paths, err
	}
	s.commit = c.before
	return s, append(slices.DeleteFunc(paths, s.isLate), slices.DeleteFunc(c.paths, func(name string) bool { return !s.isLate(name) })...), nil
}

// lacking lists the submodules of the repository at prefix of which the snapshot has no file.
func (s snapshotSide) lacking(repo git.Repo, prefix string) (folders []string) {
	for folder, inner := range repo.Submodules() {
		if folder = prefix + folder + "/"; s.holds(folder) {
			folders = append(folders, s.lacking(inner, folder)...)
		} else {
			folders = append(folders, folder)
		}
	}
	return folders
}

func (s snapshotSide) holds(folder string) bool {
	for name := range s.Snapshot.Files {
		if strings.HasPrefix(name, folder) {
			return true
		}
	}
	return false
}
