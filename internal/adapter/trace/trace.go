// Package trace reads the evidence in a Playwright trace.zip, versions 7 to 10: the test's steps, its
// requests, the browser's console, and the secrets that must be masked in all of these.
//
// Start at Read. A trace is an archive of files with one JSON value on each line. events.go reads the
// ".trace" files, and network.go the ".network" files. snapshots.go and picks.go read the page, for the
// few steps that need it.
package trace

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

const (
	oldestVersion = 7
	newestVersion = 10
	// maxEvent bounds one line of a trace.
	maxEvent = 4 << 20
	// maxItems bounds the actions, requests and console lines that are kept.
	maxItems = 50_000
)

// Read reads the trace at path. An unknown version is read as far as it goes, with a note.
func Read(path string) (result.Trace, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return result.Trace{}, fmt.Errorf("it is not a whole zip archive (%w)", err)
	}
	defer func() { _ = archive.Close() }()
	return readArchive(&archive.Reader)
}

// reader builds a trace from the lines of an archive.
type reader struct {
	trace result.Trace
	// entries are the files of the archive, by name.
	entries map[string]*zip.File
	// served holds the pages and scripts that the archive keeps, by address.
	served map[string][]servedText
	// opensPage is true once a call has opened a page.
	opensPage bool
	version   int
	steps     stepLog
	secrets   secretList
}

func readArchive(archive *zip.Reader) (result.Trace, error) {
	r := &reader{entries: map[string]*zip.File{}, served: map[string][]servedText{}, steps: newStepLog()}
	var eventFiles, networkFiles []*zip.File
	for _, entry := range archive.File {
		r.entries[entry.Name] = entry
		switch {
		case entry.Name == "test.trace": // The runner's steps are read first, so that browser calls can join them.
			eventFiles = slices.Insert(eventFiles, 0, entry)
		case strings.HasSuffix(entry.Name, ".trace"):
			eventFiles = append(eventFiles, entry)
		case strings.HasSuffix(entry.Name, ".network"):
			networkFiles = append(networkFiles, entry)
		}
	}
	if len(eventFiles) == 0 {
		return result.Trace{}, errors.New("it holds no trace events")
	}
	if isTooLarge(slices.Concat(eventFiles, networkFiles)) {
		return result.Trace{}, limit.SizeError(limit.Report)
	}
	for _, entry := range eventFiles {
		r.eachLine(entry, r.addEvent)
	}
	for _, entry := range networkFiles {
		r.eachLine(entry, r.addRequest)
	}
	r.describePicks(eventFiles)
	return r.finish(), nil
}

// isTooLarge adds up the sizes that entries declare. The zip reader never unpacks more than that.
func isTooLarge(entries []*zip.File) bool {
	var total uint64
	for _, entry := range entries {
		total += min(entry.UncompressedSize64, limit.Report+1) // The cap keeps the sum from overflowing.
		if total > limit.Report {
			return true
		}
	}
	return false
}

func (r *reader) finish() result.Trace {
	r.quoteThrowingLines()
	trace := r.trace
	typed := r.steps.maskTypedSecrets()
	trace.Secrets = slices.Concat(r.secrets.values, typed)
	loadsPage := slices.ContainsFunc(trace.Requests, func(request result.Request) bool { return request.Page })
	trace.InheritsPage = loadsPage && !r.opensPage
	trace.Actions = r.steps.actions()
	slices.SortStableFunc(trace.Requests, func(a, b result.Request) int { return cmp.Compare(a.Start, b.Start) })
	// A page that tests share can have its requests in two files of the archive.
	trace.Requests = slices.CompactFunc(trace.Requests, func(a, b result.Request) bool {
		return a.Start != 0 && a.Start == b.Start && a.Method == b.Method && a.URL == b.URL
	})
	if r.version < oldestVersion || r.version > newestVersion {
		trace.Note = fmt.Sprintf("The trace is version %d, and nofudge knows %d to %d, so evidence may be missing.",
			r.version, oldestVersion, newestVersion)
	}
	return trace
}

// eachLine visits the lines of an entry, and leaves a note if it cannot read them all.
func (r *reader) eachLine(entry *zip.File, visit func(line []byte)) {
	file, err := entry.Open()
	if err == nil {
		err = text.EachLine(file, maxEvent, visit)
		_ = file.Close()
	}
	if err != nil {
		r.trace.Note = "Part of the trace is damaged, so evidence may be missing."
	}
}
