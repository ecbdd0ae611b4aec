package check

import (
	"net/url"
	"path"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/runner"
	"github.com/nofudge/nofudge/internal/adapter/trace"
	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// maxTraceSkew is how far apart a test and its trace may have started, and still be taken for one run.
const maxTraceSkew = 30 * time.Second

// readAllEvidence finds and reads the traces, screenshots and page snapshots of some failures, on all processors.
func readAllEvidence(drafts []*draft) {
	queue := make(chan *draft)
	var readers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		readers.Go(func() {
			for d := range queue {
				d.readEvidence()
			}
		})
	}
	for _, d := range drafts {
		queue <- d
	}
	close(queue)
	readers.Wait()
}

func (d *draft) readEvidence() {
	problem := d.test.Problem
	d.screenshotPath = d.view.Artifact(problem.Screenshot)
	if d.screenshotPath == "" && problem.Screenshot != "" {
		d.addNote("The screenshot that the report names is not here.")
	}
	if file := d.view.Artifact(problem.Context); file != "" {
		data, _ := limit.ReadFile(file, limit.Settings) // the dossier can do without the outline
		d.Page = pageOutline(string(data))
	}
	d.tracePath = d.view.Artifact(problem.Trace)
	switch {
	case d.tracePath != "":
		d.readTrace()
	case problem.Trace != "":
		d.addNote("The trace that the report names is not here. Put the run's test-results folder beside the report.")
	case !d.test.Fault:
		d.addNote(runner.Named(d.test.Runner).MissingTraceNote)
	}
}

func (d *draft) readTrace() {
	recorded, err := trace.Read(d.tracePath)
	if err != nil {
		d.addNote("The trace could not be read: " + text.Prose(err.Error()) + ".")
		return
	}
	d.Evidence = &recorded
	d.addNote(recorded.Note)
	testStarted := d.test.Problem.Started
	bothKnown := !testStarted.IsZero() && !recorded.Started.IsZero()
	if bothKnown && recorded.Started.Sub(testStarted).Abs() > maxTraceSkew {
		d.addNote("The trace was recorded at another time than this result, and may be of another run.")
	}
}

// pageOutline takes the ARIA snapshot of a page out of an error-context.md.
func pageOutline(context string) string {
	_, rest, _ := strings.Cut(text.Clean(context), "```yaml\n")
	snapshot, _, _ := strings.Cut(rest, "\n```")
	var lines []string
	for line := range strings.Lines(snapshot) {
		if !strings.Contains(line, "- /url: ") { // Where each link leads would fill half of the outline.
			lines = append(lines, cleanOutlineLine(line))
		}
	}
	if len(lines) < 2 { // it is only the element that the message already shows
		return ""
	}
	return strings.Join(lines, "")
}

// cleanOutlineLine drops attributes such as [ref=e5], which mean nothing to a reader, and masks what was typed
// into a secret field. The snapshot shows even a password as it is.
func cleanOutlineLine(line string) string {
	for _, attribute := range []string{" [ref=", " [cursor="} {
		if before, after, found := strings.Cut(line, attribute); found {
			_, after, _ = strings.Cut(after, "]")
			line = before + after
		}
	}
	field, _, hasValue := strings.Cut(line, ": ")
	if hasValue && strings.Contains(field, "textbox") && redact.IsSecretField(field) {
		return field + ": " + redact.Mask + "\n"
	}
	return line
}

// maskTrace passes every text of a trace through clean.
func maskTrace(t *result.Trace, clean func(string) string) {
	for i := range t.Actions {
		action := &t.Actions[i]
		action.Title = clean(action.Title)
		action.Resolved = clean(action.Resolved)
		if pick := action.Pick; pick != nil {
			pick.Own = clean(pick.Own)
			for j, other := range pick.Others {
				pick.Others[j] = clean(other)
			}
		}
	}
	for i := range t.Requests {
		request := &t.Requests[i]
		request.URL = clean(request.URL)
		request.Redirect = clean(request.Redirect)
		request.Sent = clean(request.Sent)
		request.Body = clean(request.Body)
		for j, name := range request.Credentials {
			request.Credentials[j] = clean(name)
		}
	}
	for i := range t.Console {
		line := &t.Console[i]
		line.Text = clean(line.Text)
		line.Thrown.URL = clean(line.Thrown.URL)
		line.Thrown.Code = codeAround(line.Thrown, clean)
	}
}

// quoteProjectScripts finds the line that threw an exception in the project, where the trace lacks it. It
// takes only plain JavaScript, since the lines of any other file have moved by the time it is served.
func (d *draft) quoteProjectScripts() {
	for i := range d.Evidence.Console {
		place := &d.Evidence.Console[i].Thrown
		address, err := url.Parse(place.URL)
		if err != nil || place.Code != "" || !text.OneOf(path.Ext(address.Path), ".js .mjs") {
			continue
		}
		file := d.view.Served(address.Path, place.Size)
		lines := d.view.Lines(file)
		if place.Line >= 1 && place.Line <= len(lines) && place.Column <= len(lines[place.Line-1]) {
			place.File = file
			place.Code = lines[place.Line-1]
		}
	}
}

// codeAround returns the part of a line that lies around a place's column. It masks far more than it
// returns, and in one piece, so that no cut can leave a secret or a part of one.
func codeAround(place result.ScriptPlace, clean func(string) string) string {
	const maskedEachWay, shownBefore, shown = 2000, 90, 160
	code := []rune(place.Code)
	at := min(max(place.Column-1, 0), len(code))
	from, to := max(0, at-maskedEachWay), min(len(code), at+maskedEachWay)
	masked := []rune(clean(string(code[from:to])))
	// Masking moves the place, by as much as it shortens the code before it.
	moved := min(len(masked), len([]rune(clean(string(code[from:at])))))
	if moved <= shownBefore {
		return text.Cut(strings.TrimSpace(string(masked)), shown)
	}
	return "…" + text.Cut(string(masked[moved-shownBefore:]), shown)
}
