// Package shell writes and reads POSIX shell command lines.
package shell

import (
	"io"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nofudge/nofudge/internal/base/limit"
)

// Quote writes word so that a POSIX shell reads it back unchanged and expands nothing.
func Quote(word string) string {
	plain := word != "" && word[0] != '=' && !strings.ContainsFunc(word, func(r rune) bool {
		alphanumeric := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
		return !alphanumeric && !strings.ContainsRune("_-./=:,+@%", r)
	})
	if plain {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Join writes words as one command line.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// In makes command run in dir, which is relative to where the shell starts.
func In(dir, command string) string {
	if dir == "" || dir == "." {
		return command
	}
	if strings.HasPrefix(dir, "-") {
		dir = "./" + dir
	}
	return "cd " + Quote(dir) + " && " + command
}

// Check returns the syntax error in a command line, if there is one.
func Check(command string) error {
	_, err := Parse(command)
	return err
}

// Source is a script for the parser, within the limits on size and nesting.
func Source(script string) io.Reader {
	return limit.Shallow(limit.Reader(strings.NewReader(script), limit.Script))
}

// Parse reads a script as bash would.
func Parse(script string) (*syntax.File, error) { return syntax.NewParser().Parse(Source(script), "") }
