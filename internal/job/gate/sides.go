package gate

import (
	"encoding/binary"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/tree"
)

// commitSide reads the files of a commit.
type commitSide struct {
	change *gitChange
	commit string
	// blobs holds the changed files, with nil for one that is absent; once listed is true, all of them.
	blobs    map[string]*git.Blob
	listed   bool
	contents map[string][]byte
	// inner holds the submodules, by their folder with a slash.
	inner map[string]*commitSide
}

func (s *commitSide) list() {
	if s.listed || s.commit == "" {
		return
	}
	all, err := s.change.repo.Tree(s.commit)
	s.change.fail(err)
	maps.Copy(s.blobs, all)
	s.listed = true
}

func (s *commitSide) Files() []string {
	s.list()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.blobs)), func(name string) bool { return s.blobs[name] == nil })
}

func (s *commitSide) Read(name string) []byte {
	s, name = s.holder(name)
	blob, known := s.blobs[name]
	if !known && !s.listed && s.commit != "" && filepath.IsLocal(name) {
		var err error
		blob, err = s.change.repo.Blob(s.commit, name)
		s.blobs[name] = blob
		s.change.fail(err)
	}
	if blob == nil {
		return nil
	}
	if s.change.sizes[blob.ID] > limit.Changed {
		return oversized(s.change.sizes[blob.ID])
	}
	return s.whole(blob)
}

func (s *commitSide) isLink(name string) bool {
	s, name = s.holder(name)
	if _, known := s.blobs[name]; !known {
		s.Read(name)
	}
	return s.blobs[name] != nil && s.blobs[name].Mode&fs.ModeSymlink != 0
}

// oversized stands for a file that no rule reads. It is binary, and too large to outline.
func oversized(size int64) []byte {
	return binary.AppendVarint(make([]byte, limit.Source), size)
}

func (s *commitSide) whole(blob *git.Blob) []byte {
	if s.contents[blob.ID] == nil {
		read, err := s.change.repo.Contents([]string{blob.ID})
		s.change.fail(err)
		maps.Copy(s.contents, read)
	}
	return s.contents[blob.ID]
}

// workSide reads the work tree. It follows no link itself, since that could lead anywhere.
type workSide struct{ *gitChange }

func (w workSide) Files() []string {
	files, err := w.repo.Files()
	w.fail(err)
	return files
}

func (w workSide) isLink(name string) bool {
	info, err := os.Lstat(filepath.Join(w.repo.Root, name))
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

func (w workSide) Read(name string) []byte {
	full := filepath.Join(w.repo.Root, name)
	info, err := os.Lstat(full)
	switch {
	case err != nil || !filepath.IsLocal(name):
		return nil
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(full) // it was a link a moment ago
		return []byte(target)
	case !info.Mode().IsRegular():
		return nil
	case info.Size() > limit.Changed:
		return oversized(info.Size())
	}
	data, err := os.ReadFile(full)
	w.fail(err)
	return data
}

// snapshotSide reads a snapshot.
type snapshotSide struct {
	files *tree.Tree
	tree.Snapshot
}

func (s snapshotSide) Files() []string { return slices.Sorted(maps.Keys(s.Snapshot.Files)) }

func (s snapshotSide) isLink(name string) bool {
	return s.Snapshot.Files[name].Mode&fs.ModeSymlink != 0
}

func (s snapshotSide) Read(name string) []byte {
	file, ok := s.Snapshot.Files[name]
	if !ok {
		return nil
	}
	data, _ := s.files.Read(file) // a file whose copy is lost reads as deleted, which no rule lets pass
	return data
}
