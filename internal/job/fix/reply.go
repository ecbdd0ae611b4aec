package fix

import (
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
)

// reply is what a worker said of its work. None of it can make a run green.
type reply struct {
	// next is what it would try if this attempt fails.
	hypothesis, next string
	// changed holds the text of each CHANGED line.
	changed []string
	specGap bool
	// body is the end of the reply, without the closing lines.
	body string
}

// parseReply reads the closing lines, which a model may have dressed in Markdown. SPEC_GAP counts
// only near the end, so that a worker which echoes its prompt or a dossier does not stop the run.
func parseReply(output string) reply {
	var r reply
	var body []string
	sinceGap := -1
	for line := range strings.Lines(output) {
		key, value, _ := strings.Cut(strings.Trim(line, " \t\n*`->#"), ":")
		value = strings.Trim(value, " \t*")
		switch strings.TrimRight(key, "*") {
		case "HYPOTHESIS":
			r.hypothesis = text.Line(value, 400)
		case "NEXT":
			r.next = text.Line(value, 400)
		case "CHANGED":
			r.changed = append(r.changed, value)
		case "LOOP_RESULT":
			if sinceGap = -1; strings.HasPrefix(strings.TrimLeft(value, "`"), "SPEC_GAP") {
				sinceGap = 0
				body = append(body, strings.Trim(strings.TrimPrefix(strings.TrimLeft(value, "`"), "SPEC_GAP"), " `:-—."))
			}
		default:
			if body = append(body, strings.TrimRight(line, "\n")); sinceGap >= 0 && strings.TrimSpace(line) != "" {
				sinceGap++
			}
		}
	}
	r.specGap, r.body = sinceGap >= 0 && sinceGap <= 5, lastLines(strings.Join(body, "\n"))
	return r
}

// reasonFor returns the reason in the last CHANGED line that names file.
func (r reply) reasonFor(file, root string) string {
	for _, line := range slices.Backward(r.changed) {
		line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(line, "`\""), root+"/"), "./")
		rest, found := strings.CutPrefix(line, file)
		if !found && path.Base(file) != file {
			rest, found = strings.CutPrefix(line, path.Base(file))
		}
		if found && (rest == "" || strings.ContainsRune(":` \"", rune(rest[0]))) {
			if strings.HasPrefix(rest, ":") { // a line number may follow the path
				rest = strings.TrimLeft(rest[1:], "0123456789-")
			}
			return text.Line(strings.TrimLeft(rest, "`\":—- "), 300)
		}
	}
	return ""
}

func lastLines(s string) string {
	lines := strings.Split(strings.TrimSpace(s), "\n")
	return text.Clip(strings.TrimSpace(strings.Join(lines[max(0, len(lines)-12):], "\n")), 1200)
}
