package report

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

// maxFrames bounds a stack, which runaway recursion can make very deep.
const maxFrames = 200

type stackPatterns struct {
	// frames match lines that are nothing but a frame; mentions match places inside a message.
	frames, mentions                      []*regexp.Regexp
	python, java, header, hidden          *regexp.Regexp
	codeLine, assertion, build, exception *regexp.Regexp
}

var stacks = sync.OnceValue(func() stackPatterns {
	return stackPatterns{
		frames: []*regexp.Regexp{
			regexp.MustCompile(`^\s*at .*? \((.+):(\d+):\d+\)(?: \{)?$`),
			regexp.MustCompile(`^\s*at (?:async )?(.+):(\d+):\d+(?: \{)?$`),
			regexp.MustCompile(`^\s*❯ (?:\S+ )?(\S+):(\d+):\d+$`),
			regexp.MustCompile(`^\s*at .+ in (.+):line (\d+)$`),
			regexp.MustCompile(`^\s*(?:from |# )?(\S+\.rb):(\d+):in `),
		},
		mentions: []*regexp.Regexp{
			regexp.MustCompile(`^\s+(\S.*\.go):(\d+)(?: \+0x[0-9a-f]+.*)?$`),
			regexp.MustCompile(`panicked at (?:'.*', )?(.+?\.rs):(\d+):\d+`),
			regexp.MustCompile(`^\s*((?:[A-Za-z]:)?[^\s:]+\.[a-zA-Z]{1,5}):(\d+)(?::|$)`),
			regexp.MustCompile(`\[(\S+\.rb):(\d+)\]`),
		},
		python:    regexp.MustCompile(`^\s*File "(.+)", line (\d+)`),
		java:      regexp.MustCompile(`^\s*at (?:[\w.@-]*/)*((?:[\w$]+\.)*)[\w$]+\.[^.(]+\((\w+\.\w+):(\d+)\)$`),
		header:    regexp.MustCompile(`^((?:file://|/|[A-Za-z]:\\).+\.[cm]?[jt]sx?):(\d+)$`),
		hidden:    regexp.MustCompile(`^\s*(?:at .*\((?:<anonymous>|native|index \d+|Native Method|Unknown Source)\)(?: \{)?|at <anonymous>|\.\.\. \d+ more|Node\.js v[\d.]+|- .*node_modules.*\.[cm]?js)$`),
		codeLine:  regexp.MustCompile(`^\s*(?:>?\s*\d+ ?\|(?: .*)?|\|\s*\^*)$`),
		assertion: regexp.MustCompile(`(?i)assert|expect|ComparisonFailure|snapshot|timeout|timed out|^Failed:|strict mode violation`),
		build:     regexp.MustCompile(`\b(?:SyntaxError|IndentationError|TabError|ModuleNotFoundError|ImportError|ERR_MODULE_NOT_FOUND|Cannot find (?:module|package)|Failed to (?:resolve import|load url|parse source)|Transform failed|PARSE_ERROR|error TS\d+|encountered an unexpected token|does not provide an export)\b`),
		exception: regexp.MustCompile(`^(?:E\s+)?(?:Uncaught |Unhandled |Exception in thread ".*" )?(?:[\w.:]*(?:Error|Exception)\b|panic:|fatal error:|thrown:|thread '.*'.* panicked)`),
	}
})

// splitStack separates a message from the stack trace and the code frame inside it.
// The frames run from the innermost call outwards.
func splitStack(s string) (string, []result.Frame) {
	p := stacks()
	var kept []string
	inBacktrace := false
	var frames, python, mentioned []result.Frame
	lines := strings.Split(text.Clean(s), "\n")
	for i := 0; i < len(lines); i++ {
		line := strings.TrimRight(lines[i], " \t")
		if frame, ok := frameIn(line); ok {
			frames = append(frames, frame)
			if strings.HasSuffix(line, " {") { // Node prints an error's properties after its stack
				i += max(0, slices.IndexFunc(lines[i:], func(l string) bool { return strings.TrimSpace(l) == "}" }))
			}
			continue
		}
		if m := p.python.FindStringSubmatch(line); m != nil {
			python = append(python, newFrame(m[1], m[2]))
			for i+1 < len(lines) && indentOf(lines[i+1]) > indentOf(line) { // the source line and its marker
				i++
			}
			continue
		}
		if m := p.header.FindStringSubmatch(line); m != nil && i+2 < len(lines) && strings.HasPrefix(strings.TrimSpace(lines[i+2]), "^") {
			frames = append(frames, newFrame(m[1], m[2]))
			i += 2
			continue
		}
		if n := codeFrameLen(lines[i:]); n > 0 {
			i += n - 1
			continue
		}
		if strings.HasPrefix(line, "node:internal/") && i+2 < len(lines) {
			i += 2
			continue
		}
		if inBacktrace = inBacktrace || line == "stack backtrace:"; inBacktrace && (indentOf(line) > 0 || strings.Contains(line, "backtrace")) {
			continue
		}
		if p.hidden.MatchString(line) || strings.TrimSpace(line) == "Traceback (most recent call last):" {
			continue
		}
		if frame, ok := firstMatch(p.mentions, line); ok && strings.Contains(line, " panicked at ") {
			frames = append(frames, frame) // Rust names the place before the backtrace
		} else if ok {
			mentioned = append(mentioned, frame)
		}
		if line != "" || len(kept) > 0 && kept[len(kept)-1] != "" {
			kept = append(kept, line)
		}
	}
	slices.Reverse(python)
	frames = slices.Concat(frames, python, mentioned)
	return text.Dedent(strings.Join(kept, "\n")), frames[:min(len(frames), maxFrames)]
}

func frameIn(line string) (result.Frame, bool) {
	if !strings.Contains(line, ":") {
		return result.Frame{}, false
	}
	if m := stacks().java.FindStringSubmatch(line); m != nil {
		return newFrame(strings.ReplaceAll(m[1], ".", "/")+m[2], m[3]), true
	}
	return firstMatch(stacks().frames, line)
}

func firstMatch(patterns []*regexp.Regexp, line string) (result.Frame, bool) {
	if len(line) < 2000 && strings.Contains(line, ":") {
		for _, re := range patterns {
			if m := re.FindStringSubmatch(line); m != nil {
				return newFrame(m[1], m[2]), true
			}
		}
	}
	return result.Frame{}, false
}

func newFrame(file, line string) result.Frame {
	if path, ok := strings.CutPrefix(file, "file://"); ok {
		path, _, _ = strings.Cut(path, "?")
		if file = path; strings.Contains(path, "%") {
			if decoded, err := url.PathUnescape(path); err == nil {
				file = decoded
			}
		}
	}
	return result.Frame{File: file, Line: atoi(line)}
}

// codeFrameLen measures the excerpt of numbered source lines at the start of lines, if there is one.
func codeFrameLen(lines []string) int {
	n, marked := 0, false
	for n < min(len(lines), 40) && strings.Contains(lines[n], "|") && stacks().codeLine.MatchString(strings.TrimRight(lines[n], " ")) {
		marked = marked || strings.HasPrefix(strings.TrimSpace(lines[n]), ">")
		n++
	}
	if !marked {
		return 0
	}
	return n
}

// newProblem builds a problem from a message that may hold its stack.
func newProblem(raw string) *result.Problem {
	message, frames := splitStack(raw)
	return &result.Problem{Kind: kindOf(message), Message: message, Frames: frames}
}

// newLoadProblem is newProblem for an error that kept a file from loading. Only there does a
// SyntaxError mean broken code; inside a test it is as likely to come from JSON.parse.
func newLoadProblem(raw string) *result.Problem {
	problem := newProblem(raw)
	if stacks().build.MatchString(problem.Message) {
		problem.Kind = result.BuildError
	}
	return problem
}

// kindOf tells a check that did not hold from an exception that nothing expected.
func kindOf(message string) result.Kind {
	p := stacks()
	first := text.FirstLine(message)
	name, _, _ := strings.Cut(first, ": ")
	switch {
	case !p.exception.MatchString(first), p.assertion.MatchString(name):
		return result.TestFailure
	case name != "Error" && name != "thrown" && !strings.HasPrefix(name, "thread "):
		return result.RuntimeException
	}
	for _, sign := range []string{"expect(", "expect.", "assertion", "Expected", "imeout", "timed out", "strict mode violation", "napshot"} {
		if strings.Contains(message, sign) {
			return result.TestFailure
		}
	}
	return result.RuntimeException
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func atoi(s string) int {
	n, _ := strconv.Atoi(s)
	return max(n, 0)
}
