package gate

import (
	"cmp"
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

// withLateSubmodules keeps a submodule that was checked out since a snapshot from passing for new
// files. commit was HEAD at the snapshot.
func withLateSubmodules(repo git.Repo, before snapshotSide, commit string, paths []string) (side, []string, error) {
	s := lateSide{snapshotSide: before, folders: before.lacking(repo, commit, "")}
	if len(s.folders) == 0 {
		return before, paths, nil
	}
	c, err := changeSince(repo, commit, true)
	if err != nil {
		return before, paths, err
	}
	s.commit = c.before
	return s, append(slices.DeleteFunc(paths, s.isLate), slices.DeleteFunc(c.paths, func(name string) bool { return !s.isLate(name) })...), nil
}

// lacking lists the submodules of the repository at prefix of which the snapshot has no file, in their
// folder or in the one that the commit has them in.
func (s snapshotSide) lacking(repo git.Repo, commit, prefix string) (folders []string) {
	for _, sub := range repo.Declared("") {
		inner, checkedOut := repo.CheckedOut(sub)
		switch folder := prefix + sub.Folder + "/"; {
		case !checkedOut:
		case s.holds(folder):
			folders = append(folders, s.lacking(inner, "HEAD", folder)...)
		case !s.holds(prefix + cmp.Or(declaredAt(repo, commit)[sub.Name], sub).Folder + "/"):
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
