package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// event is a line of a ".trace" file. It holds the fields of every type of event that is read.
type event struct {
	Type, Origin, CallID, StepID, Class, Method string
	APIName, Title, Subtitle                    string
	Message, MessageType, Text                  string
	Version                                     int
	WallTime, Time, StartTime, EndTime          float64
	Params, Options                             map[string]any
	Error                                       json.RawMessage
	Stack                                       []result.Frame
}

// isRunnerStep reports whether the test runner recorded the event. Otherwise it is about a browser call.
func (e event) isRunnerStep() bool { return e.Class == "Test" }

// param returns a parameter that is a string, or "".
func (e event) param(name string) string {
	value, _ := e.Params[name].(string)
	return value
}

// snapshotStart is how the line of a snapshot starts.
const snapshotStart = `{"type":"frame-snapshot"`

func (r *reader) addEvent(line []byte) {
	// Pictures of the page are most of a trace, so they are skipped without being decoded.
	isPicture := bytes.HasPrefix(line, []byte(snapshotStart)) ||
		bytes.HasPrefix(line, []byte(`{"type":"screencast-frame"`))
	if isPicture {
		return
	}
	var e event
	_ = json.Unmarshal(line, &e) // A field of an unexpected type is left out, and the rest is read.
	switch e.Type {
	case "context-options":
		r.version = cmp.Or(r.version, e.Version)
		if e.Origin == "testRunner" && e.WallTime > 0 {
			r.trace.Started = time.UnixMilli(int64(e.WallTime))
		}
		r.secrets.addJSON("", e.Options)
	case "before":
		r.steps.begin(e)
		r.opensPage = r.opensPage || e.Method == "newPage"
		if !e.isRunnerStep() {
			r.secrets.addJSON("", e.Params)
		}
	case "after", "log":
		r.steps.update(e)
	case "console":
		isProblem := e.MessageType == "error" || e.MessageType == "warning"
		// Chromium's own line about a failed request says less than the request does.
		if isProblem && !strings.HasPrefix(e.Text, "Failed to load resource") {
			r.addConsoleLine(loggedProblem(e))
		}
	case "event":
		if e.Method == "pageError" {
			r.addConsoleLine(pageError(e))
		}
	}
}

func (r *reader) addConsoleLine(line result.ConsoleLine) {
	if len(r.trace.Console) >= maxItems {
		return
	}
	line.Text = strings.Clone(text.Cut(line.Text, 2000)) // The copy lets the rest of a long message be freed.
	r.trace.Console = append(r.trace.Console, line)
}
