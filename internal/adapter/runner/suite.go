package runner

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Call is one start of a test runner.
type Call struct {
	Runner string `json:"runner"`
	// Dir is where it ran: absolute as recorded, and relative to the repository root once collected.
	Dir string `json:"dir"`
	// Program is the words that start the runner. Empty means the usual ones.
	Program []string `json:"program,omitempty"`
	Args    []string `json:"args"`
	// Options are Args without the test paths, from a runner that can tell them apart itself.
	Options []string `json:"options,omitempty"`
	// Env is the whole environment as recorded, and what the command added to it once collected.
	Env     []string `json:"env,omitempty"`
	Version string   `json:"version,omitempty"`
	// MayBeEmpty is true when the call was not meant to run tests, as with go test -bench.
	MayBeEmpty bool `json:"mayBeEmpty,omitempty"`
}

// Suite is a call with its results.
type Suite struct {
	Call
	result.Report
	// Exec is how the project's package manager runs an installed tool, such as "npx".
	Exec []string
	// Printed is true when the results were read from the runner's printed output.
	Printed bool
	// HeldExit is the runner's own exit code, where a run that keeps going showed the command a 0.
	HeldExit int
	// Reach holds the records of what its units reach, if the capture asked for them.
	Reach []result.Reach

	// byLabel groups the tests that the runner cannot tell apart. It is filled on first use.
	byLabel map[labelKey][]result.Test
	// lowerFiles maps each test file, as the call would name it, to that name in lower case. It is filled
	// on first use.
	lowerFiles map[string]string
}

// A labelKey is equal for the tests that one selection runs together.
type labelKey struct {
	file, project, label string
}

// Name is the runner's name.
func (s *Suite) Name() string { return s.Call.Runner }

// Runner returns the runner that was called.
func (s *Suite) Runner() *Runner { return Named(s.Name()) }

// Reproduction says how to run one test alone, from the repository root. It is zero if there is no way.
type Reproduction struct {
	// Command takes further flags for the runner at its end.
	Command string
	// Plain is the command as a person would type it. It differs for a runner that takes no flags at the end.
	Plain string
	// Note says so when the runner cannot select the test without others.
	Note string
}

// Reproduce returns the command that runs t alone.
func (s *Suite) Reproduce(t result.Test) Reproduction {
	r := s.Runner()
	if !r.IsKnown() || t.Fault && r.cannotReproduceFaults {
		return Reproduction{}
	}
	args := r.pick(s, []result.Test{t})
	plain := s.Command(t, args)
	reproduction := Reproduction{Command: plain, Plain: plain}
	if r.openEndedWords != nil {
		reproduction.Command = s.commandOf(t, r.openEndedWords(t, s.program(), args))
	}
	if r.label != nil && !t.Fault {
		others := len(s.sameLabel(t))
		if others > 0 && !s.needsLine(t) {
			reproduction.Note = fmt.Sprintf(
				"The command also runs %s of this file, which %s cannot tell from this one.",
				text.Plural(others, "other test"), s.Name())
		}
	}
	return reproduction
}

// Command returns the command that starts the runner with some arguments, from the repository root.
// t is one of the tests that the arguments select. The runner must be known.
func (s *Suite) Command(t result.Test, args []string) string {
	if r := s.Runner(); r.commandWords != nil {
		return s.commandOf(t, r.commandWords(t, s.program(), args))
	}
	return s.commandOf(t, slices.Concat(s.program(), args))
}

// commandOf puts the folder and the variables of a test in front of some words.
func (s *Suite) commandOf(t result.Test, words []string) string {
	env := s.Env
	if r := s.Runner(); r.commandEnv != nil {
		env = r.commandEnv(s, t)
	}
	var parts []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		parts = append(parts, name+"="+shell.Quote(value))
	}
	parts = append(parts, shell.Join(words...))
	return shell.In(s.Dir, strings.Join(parts, " "))
}

// program returns the words that start the runner.
func (s *Suite) program() []string {
	program := s.Program
	if len(program) == 0 {
		program = s.Runner().program
	}
	if program[0] == packageExec {
		return slices.Concat(s.Exec, program[1:])
	}
	return program
}

// sameLabel returns the other tests that t's label selects too. Repeats of t itself are left out.
func (s *Suite) sameLabel(t result.Test) []result.Test {
	label := s.Runner().label
	keyOf := func(t result.Test) labelKey {
		return labelKey{file: t.File, project: t.Project, label: label(s, t)}
	}
	if s.byLabel == nil {
		s.byLabel = map[labelKey][]result.Test{}
		for _, other := range s.Tests {
			if !other.Fault && !other.Unlisted {
				key := keyOf(other)
				s.byLabel[key] = append(s.byLabel[key], other)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.byLabel[keyOf(t)]), func(other result.Test) bool {
		return other.Line == t.Line && slices.Equal(other.Title, t.Title)
	})
}

// needsLine reports whether other tests share t's label, and selecting t by FILE:LINE would leave them out.
func (s *Suite) needsLine(t result.Test) bool {
	selectsByLine := s.Runner().selectsByLine
	if selectsByLine == nil || !selectsByLine(s) || t.Line == 0 {
		return false
	}
	others := s.sameLabel(t)
	sharesLine := slices.ContainsFunc(others, func(other result.Test) bool { return other.Line == t.Line })
	return len(others) > 0 && !sharesLine
}

// relative writes a file of the repository as the call would name it.
func (s *Suite) relative(file string) string {
	rel, err := filepath.Rel(filepath.FromSlash(s.Dir), filepath.FromSlash(file))
	if err == nil && !path.IsAbs(file) {
		file = filepath.ToSlash(rel)
	}
	// A runner would take such a name for an option, or for a file that holds more arguments.
	if strings.HasPrefix(file, "-") || strings.HasPrefix(file, "@") {
		return "./" + file
	}
	return file
}

// filesOf lists the files of the picked tests, once each. It is nil if one of them has no file.
func (s *Suite) filesOf(picked []result.Test) []string {
	if slices.ContainsFunc(picked, func(t result.Test) bool { return t.File == "" }) {
		return nil
	}
	return distinct(picked, func(t result.Test) string { return s.relative(t.File) })
}

// distinct describes each test by a string, and returns those strings without repeats.
func distinct(tests []result.Test, describe func(result.Test) string) []string {
	var found []string
	for _, t := range tests {
		if description := describe(t); !slices.Contains(found, description) {
			found = append(found, description)
		}
	}
	return found
}

func projectOf(t result.Test) string  { return t.Project }
func selectorOf(t result.Test) string { return t.Selector }

// fullTitle joins a test's suites and its name with spaces, as most JavaScript runners do.
func fullTitle(t result.Test) string { return strings.Join(t.Title, " ") }

// picksWholeFile reports whether one of the picks stands for a whole file, so that no title may be asked for.
func picksWholeFile(picked []result.Test) bool {
	return slices.ContainsFunc(picked, func(t result.Test) bool { return t.Fault })
}
