package forge

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
)

// Level is how grave an annotation is.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Notice  Level = "notice"
)

// Annotation is a message on a line of a file. File and Line may be unknown.
type Annotation struct {
	Level   Level  `json:"level"`
	Title   string `json:"title"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Validate checks an annotation that came from outside. Its level becomes a command, so it must be a known one.
func (a *Annotation) Validate() error {
	switch a.Level = Level(strings.ToLower(string(a.Level))); {
	case a.Level == "":
		a.Level = Error
	case a.Level != Error && a.Level != Warning && a.Level != Notice:
		return fmt.Errorf("its level is %q, and must be error, warning or notice", a.Level)
	}
	if a.Line < 0 {
		return errors.New("its line is negative")
	}
	return nil
}

// GitHub returns the workflow command, as GitHub's own toolkit writes it.
func (a Annotation) GitHub() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var properties []string
	for _, p := range [][2]string{{"title", a.Title}, {"file", a.File}, {"line", map[bool]string{true: strconv.Itoa(a.Line)}[a.Line > 0]}} {
		if p[1] != "" {
			properties = append(properties, p[0]+"="+property.Replace(p[1]))
		}
	}
	command := string(a.Level)
	if len(properties) > 0 {
		command += " " + strings.Join(properties, ",")
	}
	return "::" + command + "::" + data.Replace(a.Message) + "\n"
}

// CodeQuality returns GitLab's code quality report, ready to be written as JSON.
func CodeQuality(annotations []Annotation) []map[string]any {
	issues, seen := []map[string]any{}, map[string]int{}
	for _, a := range annotations {
		// GitLab drops an issue whose fingerprint it has seen, and compares them between branches.
		key := result.Digest(a.File, a.Title)
		seen[key]++
		issues = append(issues, map[string]any{
			"description": strings.TrimPrefix(a.Title+": "+a.Message, ": "), "check_name": "nofudge", "fingerprint": key + result.Digest(a.File, a.Title, strconv.Itoa(seen[key])),
			"severity": map[Level]string{Error: "major", Warning: "minor", Notice: "info"}[a.Level],
			"location": map[string]any{"path": cmp.Or(strings.TrimPrefix(a.File, "./"), "."), "lines": map[string]int{"begin": max(a.Line, 1)}},
		})
	}
	return issues
}
