// Package guard judges an agent's tool call before it runs. It follows a shell command as the shell
// would, without running any of it, and looks only at what would really happen: a message, a
// heredoc or another program's flag is data.
package guard

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/nofudge/nofudge/internal/base/text"
)

// The rules.
const (
	SkipHooks     = "skip-hooks"
	RemoveHooks   = "remove-hooks"
	EditGuardrail = "edit-guardrail"
	ForcePush     = "force-push"
	SelfApproval  = "self-approval"
)

// Rules lists the rules.
func Rules() []string {
	return []string{SkipHooks, RemoveHooks, EditGuardrail, ForcePush, SelfApproval}
}

// Objection is one thing that a call should not do.
type Objection struct {
	Rule string
	// What says what the call would do, and Instead what to do in its place.
	What, Instead string
	// Path is the guardrail that it would change, relative to the root if it lies there.
	Path string
}

// World answers questions about the machine. Paths are absolute, with forward slashes.
type World interface {
	// Stat returns nil for a path that is not there. Resolve follows symbolic links, as far as the path exists.
	Stat(path string) fs.FileInfo
	Resolve(path string) string
	// Read returns the start of a regular file, and List the names in a folder.
	Read(path string) string
	List(dir string) []string
	Getenv(name string) (string, bool)
	// IsFresh reports whether the agent may have written a file itself, during this turn.
	IsFresh(path string) bool
	// Protects reports whether the settings add a path, relative to the root, to the guardrails.
	Protects(path string) bool
	// Git returns what a git command that only reads prints in a folder, or "".
	Git(dir string, args ...string) string
}

// Place is where a call is made.
type Place struct {
	World
	// Root is the work tree, GitDir the git directory that holds its hooks, and Dir the working directory.
	Root, GitDir, Dir, Home string
	// Exported holds what earlier calls left in a shell that lives on between them.
	Exported map[string]string
	// BlindToInput is true for a host that runs no hook for what is typed into a running program.
	BlindToInput bool
}

// Outcome is what a call would do.
type Outcome struct {
	Objections []Objection
	// Writes lists the files in the work tree that it is seen to write, relative to the root.
	Writes []string
	// Opaque is true when it runs a program that may write others.
	Opaque bool
	// Logs are the files that it fills anew with some output. ShowsOldLog is true when it prints a
	// log that it has not, so that what it prints may be of an earlier run.
	Logs        []string
	ShowsOldLog bool
	// Commands are the programs that it starts.
	Commands []Command
	// Exported holds the variables that switch hooks off, and that the shell is left with.
	Exported map[string]string
}

// Command is a program with its arguments, and the folder that it runs in.
type Command struct {
	Dir  string
	Args []string
}

// judge is the state of one judgement.
type judge struct {
	Place
	Outcome
	// written holds the files that the command has written so far, with their text where that is known.
	written map[string]string
	// links holds the links that it has made, and gitConfig the git settings.
	links, gitConfig map[string]string
	// branch is the branch that it has switched to.
	branch string
	// defaulted holds the variables that it gives a default, and so expects to be unset.
	defaulted    map[string]bool
	steps, depth int
}

func newJudge(place Place) *judge {
	return &judge{Place: place, written: map[string]string{}, links: map[string]string{}, gitConfig: map[string]string{}, defaulted: map[string]bool{}}
}

// Shell judges a command line.
func Shell(place Place, command string) Outcome {
	j := newJudge(place)
	s := j.newShell()
	s.source(command, "")
	for name, value := range s.environment() {
		if skipsHooks(name, value) {
			if j.Outcome.Exported == nil {
				j.Outcome.Exported = map[string]string{}
			}
			j.Outcome.Exported[name] = value
		}
	}
	return j.Outcome
}

// Edit judges a tool that writes the named files, or applies a patch.
func Edit(place Place, paths []string, patch string) Outcome {
	j := newJudge(place)
	for _, name := range append(patchedFiles(patch), paths...) {
		if len(name) > 1 && name[:2] == "~/" {
			name = j.Home + name[1:]
		}
		j.write(join(j.Dir, name), "edit")
	}
	return j.Outcome
}

func (j *judge) object(o Objection) {
	if !slices.ContainsFunc(j.Objections, func(other Objection) bool { return other.Rule == o.Rule && other.Path == o.Path }) {
		j.Objections = append(j.Objections, o)
	}
}

func (j *judge) skips(format string, args ...any) {
	j.object(Objection{Rule: SkipHooks, What: fmt.Sprintf(format, args...),
		Instead: "Let the hooks run. If one fails, fix what it reports; if it cannot be fixed, stop and tell the user."})
}

func (j *judge) approves(what string) {
	j.object(Objection{Rule: SelfApproval, What: what, Instead: "Only a person may do that. Explain what you need and why, and leave the decision to the user."})
}

// quote puts the agent's own text in a message, on one line.
func quote(s string) string { return "`" + text.Line(withoutUnknown(s), 80) + "`" }
