package trace

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/nofudge/nofudge/internal/base/result"
)

const (
	// maxPage is how much of a page is read to find a line of its scripts.
	maxPage = 1 << 20
	// maxQuotedExceptions bounds how often a page is read for that.
	maxQuotedExceptions = 20
)

// scriptFrame matches a frame of a stack that lies in a script, and captures its address, line and column.
var scriptFrame = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s+at (?:.* \()?(\w+://\S+):(\d+):(\d+)\)?$`)
})

// pageError reads an uncaught exception.
func pageError(e event) result.ConsoleLine {
	line := result.ConsoleLine{Level: "uncaught", Time: e.Time}
	thrown, _ := e.Params["error"].(map[string]any)
	exception, isError := thrown["error"].(map[string]any)
	if !isError {
		value, _ := json.Marshal(thrown["value"])
		line.Text = string(value)
		return line
	}
	line.Text = fmt.Sprintf("%v: %v", exception["name"], exception["message"])
	stack, _ := exception["stack"].(string)
	line.Thrown = innermostOwnFrame(stack)
	return line
}

// loggedProblem reads an error or a warning on the console. An exception that the page caught and logged
// has its stack in the text.
func loggedProblem(e event) result.ConsoleLine {
	line := result.ConsoleLine{Level: e.MessageType, Text: e.Text, Time: e.Time, Thrown: innermostOwnFrame(e.Text)}
	if line.Thrown.URL != "" {
		line.Text, _, _ = strings.Cut(e.Text, "\n    at ")
	}
	return line
}

// innermostOwnFrame returns the first frame of a stack that is not in a library, or else its first frame.
func innermostOwnFrame(stack string) result.ScriptPlace {
	frames := scriptFrame().FindAllStringSubmatch(stack, -1)
	if len(frames) == 0 {
		return result.ScriptPlace{}
	}
	chosen := frames[0]
	for _, frame := range frames {
		if !strings.Contains(frame[1], "/node_modules/") {
			chosen = frame
			break
		}
	}
	// A number that is too large gives the largest int, and no script has such a line.
	line, _ := strconv.Atoi(chosen[2])
	column, _ := strconv.Atoi(chosen[3])
	return result.ScriptPlace{URL: chosen[1], Line: line, Column: column}
}

// servedText is a page or a script that the browser was sent. The archive may lack its body.
type servedText struct {
	start float64
	body  harBody
	size  int
}

// quoteThrowingLines gives each exception the line that threw it, if the archive has that script.
func (r *reader) quoteThrowingLines() {
	quoted := 0
	for i, line := range r.trace.Console {
		place := &r.trace.Console[i].Thrown
		served, found := r.lastServed(place.URL, line.Time)
		if !found || quoted == maxQuotedExceptions {
			continue
		}
		quoted++
		place.Size = served.size
		lines := strings.Split(r.readBody(served.body, maxPage), "\n")
		if place.Line >= 1 && place.Line <= len(lines) {
			place.Code = strings.Clone(lines[place.Line-1])
		}
	}
}

// lastServed returns what an address served last before a time. A page can differ from one visit to the next.
func (r *reader) lastServed(address string, before float64) (last servedText, found bool) {
	address, _, _ = strings.Cut(address, "#")
	for _, served := range r.served[address] {
		if served.start <= before && (!found || served.start > last.start) {
			last, found = served, true
		}
	}
	return last, found
}
