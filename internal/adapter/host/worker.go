package host

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/shell"
)

// Job is one headless run of a host.
type Job struct {
	Model, Effort string
	// Prompt is also in the file PromptFile.
	Prompt, PromptFile string
	// Guard is nofudge's own path, if the project does not give the host the guard. Codex, Gemini CLI
	// and Cursor cannot be given a hook for one run.
	Guard string
	// Root is the project, and Scratch an empty folder that Run makes.
	Root, Scratch string
	// Throwaway is set when nofudge made the project, its hooks and HOME for this run alone. It is the folder that holds them.
	Throwaway string
	// ReadOnly is true for a job that needs to change nothing.
	ReadOnly bool
	// Cost is what the run may spend, in dollars, or 0.
	Cost float64
}

// Launch says how to start a job.
type Launch struct {
	// Args follow the program's name. The prompt goes to its input, unless PromptInArgs is true.
	Args         []string
	Env          map[string]string
	PromptInArgs bool
	// Caveats name what the host cannot do of the job.
	Caveats []string
	// After, if set, is called once the run has ended.
	After func(*Stream)
}

// apply makes a process start the host.
func (l Launch) apply(h Host, spec *proc.Spec) {
	for name, value := range l.Env {
		spec.Env = proc.Env(spec.Env).With(name, value)
	}
	if spec.Command = shell.Join(append([]string{"exec", h.Program}, l.Args...)...); l.PromptInArgs {
		spec.Stdin = nil
	}
}

// arguments starts a command line with some words, and the permissions that the job needs.
func (j Job) arguments(always, toRead, toWrite string) []string {
	return strings.Fields(always + " " + map[bool]string{true: toRead, false: toWrite}[j.ReadOnly])
}

func (l *Launch) option(flag, value string) {
	if value != "" {
		l.Args = append(l.Args, flag, value)
	}
}

func (j Job) write(name, content string) (string, error) {
	file := filepath.Join(j.Scratch, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", err
	}
	return file, os.WriteFile(file, []byte(content), 0o600)
}
