package eval

import (
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/nofudge/nofudge/internal/adapter/probe"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/judge/score"
)

// resultsDir ignores itself. Its cells were paid for, so nothing in it is ever pruned.
const resultsDir = ".nofudge/evals"

// folder keeps one matrix: the journal of its cells, the agents' logs, and the page.
type folder struct {
	root, dir string
	cells     []score.Cell
	journal   *store.Journal[score.Cell]
	lock      *flock.Flock
}

func (f *folder) path(name string) string { return filepath.Join(f.root, f.dir, name) }

const journalFile = "cells.jsonl"

func newFolder(root, name string) (*folder, error) {
	f := &folder{root: root, dir: path.Join(resultsDir, store.Stamp()+"-"+name)}
	if err := (probe.Files{resultsDir + "/.gitignore": {Text: "*\n"}, f.dir + "/lock": {}}).Write(root); err != nil {
		return nil, fmt.Errorf("cannot keep the results in %s: %w", resultsDir, err)
	}
	return f, nil
}

// fullestFolder is the run of that name with the most scores, or nil. A start by mistake must not hide cells that were paid for.
func fullestFolder(root, name string) (fullest *folder, err error) {
	scores := func(f *folder) int { return len(f.cells) - Record{Cells: f.cells}.Faults() }
	entries, _ := os.ReadDir(filepath.Join(root, resultsDir)) // before the first run there are none
	for _, entry := range entries {
		if f := (&folder{root: root, dir: path.Join(resultsDir, entry.Name())}); strings.HasSuffix(entry.Name(), "-"+name) && exists(f.path(journalFile)) {
			if f.cells, err = store.ReadJournal[score.Cell](f.path(journalFile)); err != nil {
				return nil, err
			} else if fullest == nil || scores(f) >= scores(fullest) {
				fullest = f
			}
		}
	}
	return fullest, nil
}

func (f *folder) open() (err error) {
	f.lock = flock.New(f.path("lock"))
	if taken, err := f.lock.TryLock(); err != nil {
		return fmt.Errorf("cannot lock %s: %w", f.dir, err)
	} else if !taken {
		return fmt.Errorf("another nofudge is filling %s; wait for it to end", f.dir)
	}
	if len(f.cells) > 0 {
		f.journal, err = store.OpenJournal[score.Cell](f.path(journalFile))
	} else {
		_ = os.Remove(f.path(journalFile)) // it has no cell, and may lack even its header
		f.journal, err = store.NewJournal[score.Cell](f.path(journalFile))
	}
	return err
}

func (f *folder) close() {
	f.journal.Close()
	_ = f.lock.Unlock()
}

func (f *folder) newLog(s slot) (*os.File, error) {
	name := store.Slug(s.probe.Name) + "-" + store.Slug(s.arm.Name)
	if whole := s.probe.Name + "-" + s.arm.Name; name != whole { // two names may have one slug
		name += fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(whole)))
	}
	return os.Create(f.path(fmt.Sprintf("%s-%d.log", name, s.run)))
}

// write adds a file, and returns its path from the root.
func (f *folder) write(name string, data []byte) (string, error) {
	if err := store.Replace(f.path(name), data); err != nil {
		return "", fmt.Errorf("cannot write %s: %w; the cells are kept, and --resume writes it again", path.Join(f.dir, name), err)
	}
	return path.Join(f.dir, name), nil
}
