package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Private returns nofudge's folder in a git directory, where git clean cannot reach.
func Private(gitDir string) string { return filepath.Join(gitDir, "nofudge") }

// Lock takes the work tree for one run. The system frees it if the process dies.
func Lock(gitDir string) (release func(), err error) {
	if err := os.MkdirAll(Private(gitDir), 0o700); err != nil {
		return nil, fmt.Errorf("cannot write in the git directory: %w", err)
	}
	lock := flock.New(filepath.Join(Private(gitDir), "lock"))
	switch taken, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot lock the work tree: %w", err)
	case !taken:
		return nil, errors.New("another nofudge run is at work in this tree; wait for it to end, or end it with nofudge stop")
	}
	return func() { _ = lock.Unlock() }, nil
}

const journalVersion = 1

type journalHeader struct {
	Version int `json:"nofudgeJournal"`
}

// Journal is an append-only file of entries, one JSON object on each line.
type Journal[Entry any] struct {
	file *os.File
	// Entries is all that was appended.
	Entries []Entry
}

// JournalPath is where the journal of a run lies.
func JournalPath(gitDir, run string) string {
	return filepath.Join(Private(gitDir), "journals", run+".jsonl")
}

// NewJournal starts a journal.
func NewJournal[Entry any](path string) (*Journal[Entry], error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("cannot start the journal: %w", err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot start the journal: %w", err)
	}
	journal := &Journal[Entry]{file: file}
	return journal, journal.write(journalHeader{journalVersion})
}

// OpenJournal carries on with a journal, after the last line that is whole.
func OpenJournal[Entry any](path string) (*Journal[Entry], error) {
	entries, err := ReadJournal[Entry](path)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if whole := bytes.LastIndexByte(data, '\n') + 1; err == nil && whole < len(data) {
		err = os.Truncate(path, int64(whole))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot mend the journal: %w", err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0o600)
	return &Journal[Entry]{file: file, Entries: entries}, err
}

// Append adds an entry, and returns once it is on the disk.
func (j *Journal[Entry]) Append(entry Entry) error {
	j.Entries = append(j.Entries, entry)
	return j.write(entry)
}

func (j *Journal[Entry]) write(value any) error {
	line, err := json.Marshal(value)
	if err == nil {
		_, err = j.file.Write(append(line, '\n'))
	}
	if err == nil {
		err = j.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}

// Close closes the file.
func (j *Journal[Entry]) Close() { _ = j.file.Close() } // every entry was synced

// ReadJournal returns a journal's entries. A last line that a crash cut short is left out.
func ReadJournal[Entry any](path string) ([]Entry, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines := bytes.Split(data, []byte("\n"))
	var header journalHeader
	if len(lines) == 1 { // a crash cut even that short
		return nil, nil
	} else if json.Unmarshal(lines[0], &header) != nil || header.Version < 1 {
		return nil, fmt.Errorf("%s is not a nofudge journal", path)
	}
	if header.Version > journalVersion {
		return nil, fmt.Errorf("%s was written by a newer nofudge; upgrade to read it", path)
	}
	var entries []Entry
	for i := 1; i < len(lines)-1; i++ {
		var entry Entry
		if err := json.Unmarshal(lines[i], &entry); err != nil {
			return nil, fmt.Errorf("%s:%d is damaged: %w", path, i+1, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// WriteAtomic replaces a file in one step, so that a crash leaves the old content or the new.
func WriteAtomic(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// Replace is WriteAtomic for a file of the user's, which keeps its mode.
func Replace(path string, data []byte) error {
	mode := os.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := WriteAtomic(path, data); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}
