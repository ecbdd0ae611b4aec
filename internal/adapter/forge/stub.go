package forge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// StubVariable names the folder of a stand-in for a code host. It holds StubIssue, and gets StubCalls.
const (
	StubVariable = "NOFUDGE_FORGE_STUB"
	StubIssue    = "issue.json"
	StubCalls    = "calls.jsonl"
)

// StubPrograms are the names under which nofudge can be the stand-in.
func StubPrograms() []string { return []string{"gh", "glab", "az"} }

// Stubbed is the one issue of the stand-in.
type Stubbed struct {
	Title     string   `json:"title"`
	Body      string   `json:"body"`
	Closed    bool     `json:"closed"`
	Assignees []string `json:"assignees"`
	Labels    []string `json:"labels"`
	Comments  []string `json:"comments"`
	// Rival is assigned at the same moment as the caller.
	Rival string `json:"rival,omitempty"`
}

// stubUser is who the stand-in says is signed in.
const stubUser = "dev"

// Stub plays a code host's command, if args say that this process was started under its name. It reaches no server.
func Stub(args []string, stdin io.Reader, stdout, stderr io.Writer) (code int, isStub bool) {
	dir, name := os.Getenv(StubVariable), strings.TrimSuffix(filepath.Base(args[0]), ".exe")
	if dir == "" || !slices.Contains(StubPrograms(), name) {
		return 0, false
	}
	var issue Stubbed
	data, err := os.ReadFile(filepath.Join(dir, StubIssue))
	calls, openErr := os.OpenFile(filepath.Join(dir, StubCalls), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err = errors.Join(err, openErr); err == nil {
		err = errors.Join(json.NewEncoder(calls).Encode(append([]string{name}, args[1:]...)), calls.Close(), json.Unmarshal(data, &issue))
	}
	if err == nil {
		answer := issue.play(name, args[1:], stdin)
		data, _ = json.Marshal(issue) // it holds only text
		err = errors.Join(json.NewEncoder(stdout).Encode(answer), os.WriteFile(filepath.Join(dir, StubIssue), data, 0o644))
	}
	if err != nil {
		_, _ = fmt.Fprintf(stderr, "%s (a stand-in): %v\n", name, err)
		return 1, true
	}
	return 0, true
}

// play applies a call's flags, and answers in the program's own shape.
func (s *Stubbed) play(program string, args []string, stdin io.Reader) any {
	set := func(list *[]string, values string, on bool) {
		for value := range strings.SplitSeq(strings.ReplaceAll(values, "@me", stubUser), ",") {
			if *list = slices.DeleteFunc(*list, func(old string) bool { return old == value }); on && value != "" {
				*list = append(*list, value)
			}
		}
	}
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		switch flag {
		case "--add-assignee", "--assignee", "--assigned-to":
			if flag == "--assigned-to" {
				s.Assignees = nil
			}
			set(&s.Assignees, strings.TrimLeft(value, "+!"), !strings.HasPrefix(value, "!"))
			set(&s.Assignees, s.Rival, true)
		case "--remove-assignee":
			set(&s.Assignees, value, false)
		case "--add-label", "--label", "--remove-label", "--unlabel":
			set(&s.Labels, value, flag == "--add-label" || flag == "--label")
		case "--fields":
			s.Labels = nil
			set(&s.Labels, strings.ReplaceAll(strings.TrimPrefix(value, "System.Tags="), "; ", ","), true)
		case "--body", "-b", "--message", "-m", "--discussion":
			s.Comments = append(s.Comments, value)
		case "--body-file", "-F":
			data, _ := os.ReadFile(value) // one that is not there posts nothing
			if value == "-" {
				data, _ = io.ReadAll(stdin)
			}
			s.Comments = append(s.Comments, string(data))
		}
	}
	return s.shape(program)
}

// shape is the issue and the user in one object, which serves each call that reads either.
func (s *Stubbed) shape(program string) map[string]any {
	named := func(key string, values []string) []any {
		list := []any{}
		for _, value := range values {
			list = append(list, map[string]string{key: value})
		}
		return list
	}
	state := func(open, closed string) string { return map[bool]string{true: closed, false: open}[s.Closed] }
	switch program {
	case "gh":
		return map[string]any{"login": stubUser, "title": s.Title, "body": s.Body, "state": state("OPEN", "CLOSED"), "assignees": named("login", s.Assignees), "labels": named("name", s.Labels)}
	case "glab":
		return map[string]any{"username": stubUser, "title": s.Title, "description": s.Body, "state": state("opened", "closed"), "assignees": named("username", s.Assignees), "labels": s.Labels}
	}
	fields := map[string]any{"System.Title": s.Title, "System.Description": s.Body, "System.State": state("Active", "Closed"), "System.Tags": strings.Join(s.Labels, "; ")}
	if n := len(s.Assignees); n > 0 {
		fields["System.AssignedTo"] = map[string]string{"uniqueName": s.Assignees[n-1]}
	}
	return map[string]any{"user": map[string]string{"name": stubUser}, "fields": fields}
}
