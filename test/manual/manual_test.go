// Package manual follows the pages that show a session, and checks their output against the real binary.
package manual

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nofudge/nofudge/test/harness"
)

func TestThePagesShowRealOutput(t *testing.T) {
	bin := harness.Build(t)
	for page, wantChecks := range map[string]int{"README.md": 1, "docs/start/first-day.md": 11} {
		t.Run(page, func(t *testing.T) {
			s := newSession(t, bin)
			s.follow(page)
			if s.checks != wantChecks {
				t.Errorf("%d outputs were checked, want %d", s.checks, wantChecks)
			}
		})
	}
}

// A session is a reader at work in a copy of examples/shop.
type session struct {
	t   *testing.T
	dir string
	env []string
	// hookSaid is the answer of the last hook, until a block of text has been compared with it.
	hookSaid string
	checks   int
}

func newSession(t *testing.T, bin string) *session {
	s := &session{t: t, dir: t.TempDir(), env: harness.Env(t, bin, t.TempDir())}
	if err := os.CopyFS(s.dir, os.DirFS(filepath.Join(harness.Root(), "examples", "shop"))); err != nil {
		t.Fatal(err)
	}
	s.run("git init -q -b main && git add . && git commit -qm 'A shop'", "")
	return s
}

// run returns what a command prints as its result. Its exit code shows in the verdict that it prints.
func (s *session) run(command, input string) string {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stdin = s.dir, s.env, strings.NewReader(input)
	var progress strings.Builder
	cmd.Stderr = &progress
	output, err := cmd.Output()
	if err != nil && len(output) == 0 {
		s.t.Fatalf("%s: %v\n%s", command, err, &progress)
	}
	return string(output)
}

// follow takes the steps of a page: the edits in its diffs, the commands in its consoles, and the
// hooks that its comments stand for.
func (s *session) follow(page string) {
	content, err := os.ReadFile(filepath.Join(harness.Root(), page))
	if err != nil {
		s.t.Fatal(err)
	}
	step := regexp.MustCompile("(?ms)^<!-- (.*?) -->$|^````(\\w+)\n(.*?)^````$|^```(\\w+)\n(.*?)^```$")
	for _, match := range step.FindAllStringSubmatch(string(content), -1) {
		kind, block := match[1]+match[2]+match[4], match[3]+match[5]
		switch kind {
		case "diff":
			s.edit(block)
		case "console":
			for _, call := range strings.Split("\n"+block, "\n$ ")[1:] {
				command, want, _ := strings.Cut(call, "\n")
				s.compare(command, s.run(command, ""), want)
			}
		case "The agent's turn begins.":
			s.hook("PreToolUse")
		case "The agent tries to stop.":
			s.hook("Stop")
		case "text":
			s.compare("the hook", s.hookSaid, block)
		}
	}
}

// edit applies a diff whose first line names the file.
func (s *session) edit(diff string) {
	heading, lines, _ := strings.Cut(diff, "\n")
	file := filepath.Join(s.dir, strings.TrimPrefix(heading, "--- "))
	var before, after string
	for line := range strings.Lines(lines) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	content, err := os.ReadFile(file)
	if err != nil || strings.Count(string(content), before) != 1 {
		s.t.Fatalf("this diff does not apply (%v):\n%s", err, diff)
	}
	if err := os.WriteFile(file, []byte(strings.Replace(string(content), before, after, 1)), 0o644); err != nil {
		s.t.Fatal(err)
	}
}

func (s *session) hook(event string) {
	payload, _ := json.Marshal(map[string]any{
		"session_id": "day", "cwd": s.dir, "hook_event_name": event,
		"tool_name": "Bash", "tool_input": map[string]string{"command": "ls"},
	})
	var answer struct{ Reason string }
	_ = json.Unmarshal([]byte(s.run("nofudge hook claude", string(payload))), &answer) // Silence is an answer too.
	s.hookSaid = answer.Reason
}

// compare lets a page wrap lines, have other ids and times, and put a line "…" for lines that it leaves out.
func (s *session) compare(command, got, want string) {
	s.checks++
	varying := regexp.MustCompile(`\b[0-9a-f]{8,10}\b|\b[\d.]+m?s\b`)
	plain := func(text string) string {
		return strings.Join(strings.Fields(varying.ReplaceAllString(text, "_")), " ")
	}
	var parts []string
	for _, part := range regexp.MustCompile(`(?m)^…$`).Split(want, -1) {
		parts = append(parts, regexp.QuoteMeta(plain(part)))
	}
	if !regexp.MustCompile("^" + strings.Join(parts, ".*") + "$").MatchString(plain(got)) {
		s.t.Errorf("%s printed:\n%s\nand the page says:\n%s", command, got, want)
	}
}
