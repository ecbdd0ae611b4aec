package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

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
