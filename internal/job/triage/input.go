package triage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/triage"
)

// Input is all that a file says of failures and findings.
type Input struct {
	// Failures are those of a run, and Items those that someone has diagnosed.
	Failures        []result.Failure
	Items           []triage.Item
	Findings, Notes []result.Finding
	Annotations     []forge.Annotation
	// found is true once a list of one of these was seen, even an empty one.
	found   bool
	entries int
}

// Read reads a file, or standard input for "-", or with no name the failures of the last run. A test
// runner's own report gets its dossiers written.
func Read(workspace check.Workspace, name string, stdin io.Reader) (in Input, err error) {
	if name == "" {
		stored, err := check.LastFailures(workspace.Root, false)
		for _, f := range stored {
			in.Failures = append(in.Failures, f.Failure)
		}
		return in, err
	}
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return in, fmt.Errorf("%s: %w; pass a triage file, a test report, or what a nofudge command printed with --json", name, errors.Unwrap(err))
		}
		defer func() { _ = file.Close() }()
		stdin = file
	}
	data, err := io.ReadAll(text.Decode(limit.Reader(stdin, limit.Report)))
	if err == nil {
		in, err = Parse(data)
		in.place(workspace.Root)
	}
	if !errors.Is(err, errNothing) || name == "-" {
		return in, wrap(name, err)
	}
	session, err := check.NewSession(workspace.Root)
	if err != nil {
		return in, err
	}
	defer session.Close()
	absolute, _ := filepath.Abs(name) // it has just been opened
	reading, err := session.ReadReports(".", []string{absolute})
	if err != nil && strings.Contains(err.Error(), "not a test report") {
		err = wrap(name, errNothing)
	}
	return Input{Failures: reading.Failures}, err
}

// place writes each file as a code host knows it: from the root, and with its line apart.
func (in *Input) place(root string) {
	mend := func(file *string, line *int) {
		if m := regexp.MustCompile(`^(.+?):(\d{1,9})(?::\d+)?$`).FindStringSubmatch(*file); m != nil && *line == 0 {
			*file = m[1]
			*line, _ = strconv.Atoi(m[2]) // it is a few digits
		}
		*file, _ = text.Under(root, *file)
	}
	for i := range in.Items {
		item := &in.Items[i]
		if item.File == "" && len(item.Files) > 0 {
			item.File = item.Files[0]
		}
		mend(&item.File, &item.Line)
	}
	for i := range in.Annotations {
		mend(&in.Annotations[i].File, &in.Annotations[i].Line)
	}
}

func wrap(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", map[bool]string{true: "standard input", false: name}[name == "-"], err)
}

var errNothing = errors.New(`it holds no list of "failures", "findings" or "annotations", and is no test report; if an agent wrote it, see whether that run failed`)

// Parse reads one document, a JSON Lines stream, or an agent's envelope around either.
func Parse(data []byte) (in Input, err error) {
	if err = in.scan(data, 0); err == nil && !in.found {
		err = errNothing
	}
	return in, err
}

// scan reads each JSON value that starts a line. Prose and fences between them are left out.
func (in *Input) scan(data []byte, depth int) error {
	// An agent's stream repeats its answer in several events, of which the last counts.
	var answer *Input
	var pieces []byte
	for len(data) > 0 {
		data = bytes.TrimLeft(data, " \t\r\n")
		var value any
		decoder := json.NewDecoder(bytes.NewReader(data))
		if err := decoder.Decode(&value); err != nil || data[0] != '{' && data[0] != '[' {
			if line, _, _ := bytes.Cut(data, []byte("\n")); err != nil && depth == 0 && bytes.HasPrefix(line, []byte("{")) {
				return fmt.Errorf("it is cut off or damaged at %q (%w); get the file again", text.Line(string(line), 40), err)
			}
			_, data, _ = bytes.Cut(data, []byte("\n"))
			continue
		}
		data = data[decoder.InputOffset():]
		if known, err := in.take(value); err != nil {
			return err
		} else if known || depth > 0 {
			continue
		}
		event, _ := value.(map[string]any) // a list is no event
		if content, _ := event["content"].(string); event["delta"] == true {
			pieces = append(pieces, content...)
		} else if inner, err := unwrap(event); err != nil {
			return err
		} else if inner != nil {
			answer = inner
		}
	}
	if answer != nil && !in.found {
		*in = *answer
	} else if len(pieces) > 0 {
		return in.scan(pieces, depth+1)
	}
	return nil
}

// unwrap returns the answer inside an event of an agent's output, or nil.
func unwrap(event map[string]any) (*Input, error) {
	if event["type"] == "user" || event["role"] == "user" || event["type"] == "user.message" { // the prompt may show the form
		return nil, nil
	}
	for _, path := range [][]string{{"structured_output"}, {"result"}, {"response"}, {"item", "text"}, {"part", "text"}, {"data", "content"}} {
		var value any = event
		for _, key := range path {
			object, _ := value.(map[string]any) // anything else has no members
			value = object[key]
		}
		var inner Input
		_, err := inner.take(value)
		if said, isText := value.(string); isText {
			err = inner.scan([]byte(said), 1)
		}
		if err != nil || inner.found {
			return &inner, err
		}
	}
	return nil, nil
}

// take adds a value, if it is one of the known lists or one entry of them.
func (in *Input) take(value any) (known bool, err error) {
	object, _ := value.(map[string]any) // see below for a list
	switch list, isList := value.([]any); {
	case isList && (len(list) == 0 || isEntry(list[0])):
		object = map[string]any{"failures": list}
	case isEntry(value):
		object = map[string]any{"failures": []any{value}}
	case object["runs"] != nil && object["verdict"] != nil: // a hunt has at most one
		object = map[string]any{"failures": slices.DeleteFunc([]any{object["failure"]}, func(f any) bool { return f == nil })}
	case object["message"] != nil && object["file"] != nil && object["level"] != nil:
		object = map[string]any{"annotations": []any{value}}
	}
	for _, key := range []string{"failures", "findings", "notes", "annotations"} {
		list, isList := object[key].([]any)
		if known = known || isList && key != "notes"; !known {
			continue
		}
		for _, entry := range list {
			in.entries++
			if err := in.add(key, entry); err != nil {
				return true, fmt.Errorf("entry %d, among its %s, is not valid: %w", in.entries, key, err)
			}
		}
	}
	in.found = in.found || known
	return known, nil
}

func isEntry(value any) bool {
	object, _ := value.(map[string]any) // anything else is no entry
	return object["test_name"] != nil || object["confidence"] != nil
}

func (in *Input) add(key string, entry any) (err error) {
	object, isObject := entry.(map[string]any)
	if line, quoted := object["line"].(string); quoted { // models often quote a number
		object["line"] = json.Number(line)
	}
	data, err := json.Marshal(entry)
	switch {
	case err != nil:
		err = errors.New("its line is not a number")
	case key == "notes" && !isObject: // a run's notes are plain text
	case key == "failures" && object["title"] != nil && !isEntry(entry):
		in.Failures, err = decoded(in.Failures, data)
	case key == "failures":
		if in.Items, err = decoded(in.Items, data); err == nil {
			err = in.Items[len(in.Items)-1].Validate()
		}
	case key == "findings":
		in.Findings, err = decoded(in.Findings, data)
	case key == "notes":
		in.Notes, err = decoded(in.Notes, data)
	default:
		if in.Annotations, err = decoded(in.Annotations, data); err == nil {
			err = in.Annotations[len(in.Annotations)-1].Validate()
		}
	}
	return err
}

func decoded[T any](list []T, data []byte) ([]T, error) {
	var entry T
	err := json.Unmarshal(data, &entry)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value)
	}
	return append(list, entry), err
}
