// Package report reads what test runners, compilers and linters write: report files, which it
// recognises by content, and printed output. There is one file for each format.
package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

const (
	// window is how far into a file a report may start, and how much of it is sniffed.
	window = 1 << 20
	// maxLine bounds a line of a line-based format.
	maxLine = 4 << 20
)

// format is one kind of report file.
type format struct {
	name string
	// starts reports whether a report of this kind begins with head.
	starts func(head []byte) bool
	read   func(io.Reader) (result.Report, error)
}

func formats() []format {
	return []format{
		{"go test -json", startsGoJSON, ReadGoJSON},
		{"Playwright JSON", startsPlaywright, ReadPlaywright},
		{"Jest or Vitest JSON", startsJest, ReadJest},
		{"JUnit XML", startsJUnit, readJUnit},
		{"TRX", startsTRX, ReadTRX},
		{"CTRF", startsCTRF, readCTRF},
		{"TAP", startsTAP, readTAP},
	}
}

// Read reads a report of any known format. A byte order mark, UTF-16, CRLF, and lines before the
// report such as a package manager's banner make no difference.
func Read(r io.Reader) (result.Report, error) {
	in := bufio.NewReaderSize(text.Decode(limit.Reader(r, limit.Report)), window)
	head, err := in.Peek(window)
	if err != nil && !errors.Is(err, io.EOF) {
		return result.Report{}, describe("", 0, err)
	}
	for offset := 0; offset < len(head); {
		rest := head[offset:]
		indent := len(rest) - len(bytes.TrimLeft(rest, " \t\r\n"))
		for _, f := range formats() {
			if !f.starts(rest[indent:]) {
				continue
			}
			skipped := bytes.Count(head[:offset+indent], []byte("\n"))
			_, _ = in.Discard(offset + indent) // already buffered
			report, err := f.read(in)
			if err != nil {
				return report, describe(f.name, skipped, err)
			}
			return report, nil
		}
		end := bytes.IndexByte(rest[indent:], '\n')
		if end < 0 {
			break
		}
		offset += indent + end + 1
	}
	return result.Report{}, foreign(head)
}

func describe(format string, skippedLines int, err error) error {
	if strings.Contains(err.Error(), "exceeded max depth") { // neither decoder exports this error
		err = limit.ErrDeep
	}
	if limit.Passed(err) {
		return fmt.Errorf("%w; split the run into several reports", err)
	} else if format == "" {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || strings.Contains(err.Error(), "unexpected EOF") {
		return fmt.Errorf("this %s report is cut off; the run may have been killed, or the download incomplete, so get the file again", format)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && skippedLines == 0 {
		err = fmt.Errorf("%w, at byte %d", err, syntax.Offset)
	}
	return fmt.Errorf("this %s report is damaged (%w); if other output is mixed in, have the runner write the report to a file", format, err)
}

// decodeJSON reads one value. A file that was cut and then given a final newline is still cut off.
func decodeJSON(r io.Reader, value any) error {
	decoder := json.NewDecoder(r)
	err := decoder.Decode(value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		all := io.MultiReader(decoder.Buffered(), r)
		_, _ = io.CopyN(io.Discard, all, syntax.Offset-1)
		if rest, _ := io.ReadAll(io.LimitReader(all, 64)); len(bytes.TrimSpace(rest)) == 0 {
			return io.ErrUnexpectedEOF
		}
	}
	return err
}

func foreign(head []byte) error {
	start := bytes.TrimSpace(head)
	var what string
	switch {
	case len(start) == 0:
		return errors.New("the file is empty; the run may have ended before it wrote its report")
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		what = "a zip archive (unpack it, or for a trace pass the report that names it)"
	case bytes.IndexByte(start, 0) >= 0:
		what = "binary data"
	case start[0] == '{' || start[0] == '[':
		var first json.RawMessage
		if err := json.NewDecoder(bytes.NewReader(start)).Decode(&first); errors.Is(err, io.ErrUnexpectedEOF) && len(head) < window {
			return errors.New("this JSON is cut off; the run may have been killed, or the download incomplete, so get the file again")
		}
		what = "JSON of another kind"
	case bytes.HasPrefix(bytes.ToLower(start[:min(len(start), 14)]), []byte("<!doctype html")):
		what = "an HTML page"
	case start[0] == '<':
		what = "XML of another kind"
	default:
		what = "plain text"
	}
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return fmt.Errorf("not a test report, but %s; nofudge reads %s", what, strings.Join(names, ", "))
}

// firstKeys returns the names of the JSON object's members, as far as head shows them.
func firstKeys(head []byte) map[string]bool {
	if len(head) == 0 || head[0] != '{' {
		return nil
	}
	keys := map[string]bool{}
	decoder := json.NewDecoder(bytes.NewReader(head[:min(len(head), 64<<10)]))
	_, _ = decoder.Token() // the opening brace
	for decoder.More() {
		token, err := decoder.Token()
		key, ok := token.(string)
		if err != nil || !ok {
			break
		}
		keys[key] = true
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			break
		}
	}
	return keys
}

// foldRepeats lists only the first failure of a test that ran several times in one report.
func foldRepeats(tests []result.Test) {
	type tally struct {
		first        *result.Problem
		runs, failed int
	}
	tallies := map[string]*tally{}
	for i := range tests {
		t := &tests[i]
		if t.Fault || t.Unlisted || t.Status == result.Skipped {
			continue
		}
		key := fmt.Sprint(t.Key(), t.Line)
		if tallies[key] == nil {
			tallies[key] = &tally{}
		}
		seen := tallies[key]
		seen.runs++
		if t.Status.Red() {
			seen.failed++
			if t.Unlisted = seen.first != nil; !t.Unlisted {
				seen.first = t.Problem
			}
		}
	}
	for _, seen := range tallies {
		if seen.first == nil || seen.runs == 1 {
			continue
		}
		seen.first.Note = fmt.Sprintf("It failed %d of %d repeats.", seen.failed, seen.runs)
		if seen.failed < seen.runs {
			seen.first.Kind = result.FlakeSuspect
		}
	}
}
