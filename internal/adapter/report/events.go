package report

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// WholeFile is the selector of a file that node --test counts as one test.
const WholeFile = "file"

// event is one line of the stream that nofudge's own reporters write from inside a runner.
type event struct {
	result.Test
	Kind            result.Kind
	Message, Output string
	Stack           string
	Frames          []result.Frame
	// End closes a run that the runner finished.
	End bool
}

// ReadEvents reads the stream of nofudge's own reporter for the named runner.
func ReadEvents(runner string, r io.Reader) (result.Report, error) {
	out := result.Report{Runner: runner, Unfinished: true}
	err := text.EachLine(r, maxLine, func(line []byte) {
		var e event
		if json.Unmarshal(line, &e) != nil {
			return // the runner was killed in the middle of a line
		}
		if out.Unfinished = !e.End; e.End {
			return
		}
		test := e.Test
		test.Runner = runner
		if test.Status.Red() {
			build := newProblem
			if test.Fault || test.Selector == WholeFile {
				build = newLoadProblem
			}
			if test.Problem = pytestProblem(e.Message, build); test.Problem == nil {
				test.Problem = build(e.Message)
			}
			_, stack := splitStack(e.Stack)
			test.Problem.Frames = slices.Concat(e.Frames, test.Problem.Frames, stack)
			test.Problem.Output = e.Output
			if e.Kind != "" && test.Problem.Kind != result.BuildError {
				test.Problem.Kind = e.Kind
			}
		}
		out.Tests = append(out.Tests, test)
	})
	return out, err
}
