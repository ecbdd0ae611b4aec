package git

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// submoduleSettings are those that git submodule deinit removes.
const submoduleSettings = `^submodule\..*\.(url|active)$`

// Rearranged lists the folders that are a submodule either now or at a position, and not at both.
func (r Repo) Rearranged(since Position) []string {
	now := r.Submodules()
	folders := slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(since.Inner))
	return slices.DeleteFunc(folders, func(folder string) bool {
		_, was := since.Inner[folder]
		return was && now[folder].Root != ""
	})
}

// returnSubmodules follows an undo of the files. The folders that were submodules at a position become
// so again, and one that was not checked out and is empty again loses its .git.
func (r Repo) returnSubmodules(to Position) (err error) {
	for _, s := range r.Declared("") {
		folder := filepath.Join(r.Root, s.Folder)
		if resolved, _ := filepath.EvalSymlinks(folder); resolved != folder { // it is gone, or leads elsewhere
			continue
		}
		if _, was := to.Inner[s.Folder]; !was {
			err = errors.Join(err, detachEmpty(folder))
		} else if _, absent := os.Lstat(filepath.Join(folder, ".git")); absent != nil {
			err = errors.Join(err, r.attach(s, to.Registered))
		}
	}
	return err
}

// attach joins a submodule's folder to its history.
func (r Repo) attach(s Submodule, registered map[string]string) (err error) {
	history, kept := r.HistoryOf(s)
	if !kept {
		return nil
	}
	folder := filepath.Join(r.Root, s.Folder)
	there, _ := filepath.Rel(folder, history.Dir) // both are absolute
	back, _ := filepath.Rel(history.Dir, folder)
	if last := history.settings("--local", `^core\.worktree$`)["core.worktree"]; last != "" { // git mv has changed it
		moved, _ := Locate(from(history.Dir, last))
		if moved.Dir == history.Dir {
			err = os.Remove(filepath.Join(moved.Root, ".git"))
			_ = os.Remove(moved.Root) // it stays if it holds anything
		}
	}
	err = errors.Join(err, history.write("config", "--local", "--", "core.worktree", filepath.ToSlash(back)),
		os.WriteFile(filepath.Join(folder, ".git"), []byte("gitdir: "+filepath.ToSlash(there)+"\n"), 0o644))
	now := r.settings("--local", submoduleSettings)
	for _, key := range []string{"submodule." + s.Name + ".url", "submodule." + s.Name + ".active"} {
		if registered[key] != "" && now[key] == "" {
			err = errors.Join(err, r.write("config", "--local", "--", key, registered[key]))
		}
	}
	return err
}

// detachEmpty clears a folder that holds nothing but the .git files of submodules. Their history lies elsewhere.
func detachEmpty(folder string) (err error) {
	var inside []string
	if filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() == (entry.Name() == ".git") {
			return fs.ErrExist
		}
		inside = append(inside, name)
		return nil
	}) != nil {
		return nil //nolint:nilerr // it holds something, and stays
	}
	for _, name := range slices.Backward(inside[1:]) {
		err = errors.Join(err, os.Remove(name))
	}
	return err
}
