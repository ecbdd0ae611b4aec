// Package trace reads the evidence in a Playwright trace.zip, versions 7 to 10.
package trace

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

const (
	oldestVersion, newestVersion = 7, 10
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
	return read(&archive.Reader)
}

type reader struct {
	trace   result.Trace
	entries map[string]*zip.File
	version int
	steps
}

func read(archive *zip.Reader) (result.Trace, error) {
	r := &reader{entries: map[string]*zip.File{}, steps: newSteps()}
	var events, network []*zip.File
	for _, entry := range archive.File {
		r.entries[entry.Name] = entry
		switch {
		case entry.Name == "test.trace": // the runner's steps come first, so that browser calls can join them
			events = slices.Insert(events, 0, entry)
		case strings.HasSuffix(entry.Name, ".trace"):
			events = append(events, entry)
		case strings.HasSuffix(entry.Name, ".network"):
			network = append(network, entry)
		}
	}
	if len(events) == 0 {
		return r.trace, fmt.Errorf("it holds no trace events")
	}
	var size uint64
	for _, entry := range slices.Concat(events, network) { // no entry unpacks to more than it declares
		if size += min(entry.UncompressedSize64, limit.Report+1); size > limit.Report {
			return r.trace, limit.Size(limit.Report)
		}
	}
	for _, entry := range events {
		r.eachLine(entry, r.addEvent)
	}
	for _, entry := range network {
		r.eachLine(entry, r.addRequest)
	}
	r.trace.Secrets = append(r.trace.Secrets, r.typedSecrets()...)
	r.trace.Actions = r.actions()
	slices.SortStableFunc(r.trace.Requests, func(a, b result.Request) int { return cmp.Compare(a.Start, b.Start) })
	if r.version < oldestVersion || r.version > newestVersion {
		r.trace.Note = fmt.Sprintf("The trace is version %d, and nofudge knows %d to %d, so evidence may be missing.", r.version, oldestVersion, newestVersion)
	}
	return r.trace, nil
}

func (r *reader) eachLine(entry *zip.File, visit func([]byte)) {
	file, err := entry.Open()
	if err == nil {
		err = text.EachLine(file, maxEvent, visit)
		_ = file.Close()
	}
	if err != nil {
		r.trace.Note = "Part of the trace is damaged, so evidence may be missing."
	}
}

// start returns the first bytes of a resource. Version 10 names the entry, and older ones its hash.
func (r *reader) start(file, hash string, most int64) string {
	entry := r.entries[cmp.Or(file, "resources/"+hash)]
	if entry == nil {
		return ""
	}
	opened, err := entry.Open()
	if err != nil {
		return ""
	}
	defer func() { _ = opened.Close() }()
	data, _ := io.ReadAll(io.LimitReader(opened, most)) // the part that can be read is still evidence
	return string(data)
}

// event holds the fields of every kind of event that is read.
type event struct {
	Type, Origin, CallID, StepID, Class, Method string
	APIName, Title, Subtitle                    string
	Message, MessageType, Text                  string
	Version                                     int
	WallTime, StartTime, EndTime                float64
	Params, Options                             map[string]any
	Error                                       json.RawMessage
	Stack                                       []result.Frame
}

func (r *reader) addEvent(line []byte) {
	if bytes.HasPrefix(line, []byte(`{"type":"frame-snapshot"`)) || bytes.HasPrefix(line, []byte(`{"type":"screencast-frame"`)) {
		return
	}
	var e event
	_ = json.Unmarshal(line, &e) // a field of an unexpected type is left out, and the rest is read
	switch e.Type {
	case "context-options":
		if r.version == 0 {
			r.version = e.Version
		}
		if e.Origin == "testRunner" && e.WallTime > 0 {
			r.trace.Started = time.UnixMilli(int64(e.WallTime))
		}
		r.learn("", e.Options)
	case "before":
		r.begin(e)
		if e.Class != "Test" {
			r.learn("", e.Params)
		}
	case "after", "log":
		r.update(e)
	case "console":
		// Chromium's own line about a failed request says less than the request does.
		if (e.MessageType == "error" || e.MessageType == "warning") && !strings.HasPrefix(e.Text, "Failed to load resource") {
			r.addConsole(e.MessageType, e.Text)
		}
	case "event":
		if e.Method == "pageError" {
			r.addConsole("uncaught", pageError(e.Params))
		}
	}
}

func (r *reader) addConsole(level, said string) {
	if len(r.trace.Console) < maxItems {
		r.trace.Console = append(r.trace.Console, result.ConsoleLine{Level: level, Text: strings.Clone(text.Cut(said, 2000))})
	}
}

func pageError(params map[string]any) string {
	outer, _ := params["error"].(map[string]any)
	inner, ok := outer["error"].(map[string]any)
	if !ok { // something other than an Error was thrown
		value, _ := json.Marshal(outer["value"])
		return string(value)
	}
	said := fmt.Sprintf("%v: %v", inner["name"], inner["message"])
	if stack, ok := inner["stack"].(string); ok {
		if _, at, found := strings.Cut(stack, "\n    at "); found {
			said += " (at " + text.FirstLine(at) + ")"
		}
	}
	return said
}
