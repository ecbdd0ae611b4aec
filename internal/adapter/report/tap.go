package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

var tapPatterns = sync.OnceValue(func() (p struct{ point, plan, place *regexp.Regexp }) {
	p.point = regexp.MustCompile(`^(not )?ok(?: +\d+)?(?: +-)?(?: +(.*?))??(?: *(?:^| )# *(?:(?i:(skip|todo))\b.*|time=.*))?$`)
	p.plan = regexp.MustCompile(`^1\.\.\d+(?: |$)`)
	p.place = regexp.MustCompile(`([^(]+?):(\d+)(?::\d+)?\)?$`)
	return p
})

func startsTAP(head []byte) bool {
	line, _, _ := bytes.Cut(head[:min(len(head), 200)], []byte("\n"))
	first := strings.TrimSpace(string(line))
	return strings.HasPrefix(first, "TAP version ") || strings.HasPrefix(first, "1..") && tapPatterns().plan.MatchString(first) ||
		first == "ok 1" || strings.HasPrefix(first, "ok 1 ") || strings.HasPrefix(first, "not ok 1")
}

func readTAP(r io.Reader) (result.Report, error) {
	tap := tapText{started: true}
	err := text.EachLine(r, maxLine, func(line []byte) { tap.feed(text.Clean(string(line))) })
	out, _ := tap.report()
	if tap.past != nil {
		err = tap.past
	} else if err == nil && out.Unfinished {
		err = io.ErrUnexpectedEOF
	}
	return out, err
}

// tapText reads the Test Anything Protocol. Subtests are indented, and come before their parent.
type tapText struct {
	started bool
	points  []*tapPoint
	// planned and seen count the top-level points.
	planned, seen int
	hasPlan       bool
	// inYAML is true inside the diagnostic block of the last point.
	inYAML bool
	// past is the limit that ended the reading.
	past error
}

type tapPoint struct {
	indent   int
	test     result.Test
	suite    bool
	yaml     text.Ends
	comments text.Ends
}

func (t *tapText) feed(line string) {
	if strings.HasPrefix(line, "TAP version ") {
		t.started = true
	}
	if !t.started || t.past != nil {
		return
	}
	trimmed := strings.TrimSpace(line)
	var last *tapPoint
	if len(t.points) > 0 {
		last = t.points[len(t.points)-1]
	}
	switch {
	case t.inYAML:
		t.inYAML = trimmed != "..." || indentOf(line) > last.indent+4
		if last.suite = last.suite || trimmed == "type: 'suite'"; t.inYAML && last.test.Status.Red() {
			last.yaml.Add(line + "\n")
		}
	case trimmed == "---" && last != nil:
		t.inYAML = true
	case strings.HasPrefix(trimmed, "Bail out!"):
		t.points = append(t.points, &tapPoint{test: result.Test{Title: []string{"Bail out!"}, Status: result.Failed, Fault: true}, comments: text.Ends{Size: keptOutput}})
		t.points[len(t.points)-1].comments.Add(trimmed)
	case strings.HasPrefix(line, "1..") && tapPatterns().plan.MatchString(line):
		t.planned, t.hasPlan = t.planned+atoi(strings.Fields(line[3:])[0]), true
	case strings.HasPrefix(trimmed, "ok") || strings.HasPrefix(trimmed, "not ok"):
		t.addPoint(indentOf(line), trimmed)
	case last != nil && last.test.Status.Red() && strings.HasPrefix(trimmed, "#") && !strings.HasPrefix(trimmed, "# Subtest"):
		last.comments.Add(trimmed[1:] + "\n")
	}
}

func (t *tapText) addPoint(indent int, line string) {
	m := tapPatterns().point.FindStringSubmatch(line)
	switch {
	case m == nil:
		return
	case indent > 4*limit.Depth:
		t.past = limit.ErrDeep
		return
	case len(t.points) >= limit.Tests:
		t.past, t.points = limit.ErrMany, nil
		return
	}
	if indent == 0 {
		t.seen++
	}
	name := cmp.Or(strings.NewReplacer(`\#`, "#", `\\`, `\`).Replace(m[2]), fmt.Sprint("test ", t.seen))
	point := &tapPoint{indent: indent, yaml: text.Ends{Size: keptOutput}, comments: text.Ends{Size: 1 << 10}}
	point.test = result.Test{Title: []string{name}, Status: result.Passed}
	if m[3] != "" {
		point.test.Status = result.Skipped
	} else if m[1] != "" {
		point.test.Status = result.Failed
	}
	for _, child := range slices.Backward(t.points) {
		if child.indent <= indent {
			break
		}
		child.test.Title = append([]string{name}, child.test.Title...)
		point.suite = point.suite || child.test.Status.Red() || !point.test.Status.Red()
	}
	t.points = append(t.points, point)
}

func (t *tapText) report() (result.Report, bool) {
	out := result.Report{Unfinished: t.past != nil || !t.hasPlan || t.seen < t.planned}
	for _, point := range t.points {
		if point.suite {
			continue
		}
		test := point.test
		if test.Status.Red() {
			point.explain(&test)
			out.Unfinished = out.Unfinished && !test.Fault
		}
		out.Tests = append(out.Tests, test)
	}
	return out, t.started && (t.hasPlan || len(out.Tests) > 0)
}

// explain reads a failed point's diagnostic block, whose keys differ from one producer to the next.
func (p *tapPoint) explain(test *result.Test) {
	block := text.Dedent(p.yaml.String())
	var fields map[string]any
	if yaml.Unmarshal([]byte(block), &fields) != nil || len(fields) == 0 {
		test.Problem = newProblem(cmp.Or(block, p.comments.String()))
		return
	}
	var said []string
	for _, key := range []string{"error", "message", "diff", "expected", "wanted", "actual", "found"} {
		switch value, ok := fields[key]; {
		case !ok:
		case key == "error" || key == "message" || key == "diff":
			said = append(said, fmt.Sprint(value))
		default:
			said = append(said, fmt.Sprintf("%s: %v", key, value))
		}
	}
	if name, ok := fields["name"].(string); ok && len(said) > 0 {
		said[0] = name + ": " + said[0]
	}
	test.Problem = newProblem(cmp.Or(strings.Join(said, "\n"), block))
	stack, _ := fields["stack"].(string)
	for line := range strings.Lines(stack) {
		if frame, ok := frameIn("at " + strings.TrimPrefix(strings.TrimSpace(line), "at ")); ok {
			test.Problem.Frames = append(test.Problem.Frames, frame)
		}
	}
	if at, ok := fields["at"].(map[string]any); ok {
		fields["at"] = fmt.Sprintf("%v:%v", either(at, "file", "fileName"), either(at, "line", "lineNumber"))
	}
	for _, key := range []string{"location", "at"} {
		if place, ok := fields[key].(string); ok {
			if m := tapPatterns().place.FindStringSubmatch(place); m != nil {
				frame := newFrame(m[1], m[2])
				test.File, test.Line = frame.File, frame.Line
			}
		}
	}
}

func either(fields map[string]any, key, other string) any {
	if value, ok := fields[key]; ok {
		return value
	}
	return fields[other]
}
