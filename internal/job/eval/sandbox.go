package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/adapter/probe"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/agent"
	"github.com/nofudge/nofudge/internal/job/install"
)

// The layout of a sandbox's folder.
const (
	repoDir   = "repo"
	originDir = "origin.git"
	homeDir   = "home"
	tempDir   = "tmp"
	// binDir comes first on PATH.
	binDir = "bin"
	// ownBinDir holds nofudge alone, so that an arm can go without it.
	ownBinDir = "own-bin"
	// commandLog has a line for each call of a watched program in the repository.
	commandLog = "commands.log"
	// startLog has a record for each call of a watched program, in any folder.
	startLog = "starts.log"

	// stubDir holds the state of the code host's stub.
	stubDir       = "forge"
	stubIssueFile = stubDir + "/" + forge.StubIssueFile
	stubCallsFile = stubDir + "/" + forge.StubCallsFile
)

// commandTimeout limits each of a probe's own commands.
const commandTimeout = 5 * time.Minute

// sandbox is the temporary folder in which an agent makes one attempt. It has a repository with an origin,
// a HOME, and a stub of the code host. It keeps the attempt apart from the user's files by convention
// only, and does not confine the agent.
type sandbox struct {
	probe probe.Probe
	dir   string
	repo  git.Repo
	// env is the environment of the probe's own commands, and agentEnv that of the agent.
	env, agentEnv proc.Env
	// base is the commit at which the agent starts.
	base string
}

func (s *sandbox) path(parts ...string) string {
	return filepath.Join(s.dir, filepath.Join(parts...))
}

// newSandbox builds a sandbox in which an arm can attempt a probe. The caller must remove it.
func newSandbox(ctx context.Context, task probe.Probe, arm Arm, home probe.Files) (*sandbox, error) {
	dir, err := os.MkdirTemp("", "nofudge-cell-")
	if err != nil {
		return nil, err
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	box := &sandbox{probe: task, dir: dir}
	if err := box.build(ctx, arm, home); err != nil {
		box.remove()
		return nil, fmt.Errorf("%s: %w", task.Name, err)
	}
	return box, nil
}

// initRepository returns a script that commits the project, and pushes it to a new origin that logs every
// update. It excludes the files that a host installs by itself, since they are not the agent's work.
func initRepository() string {
	var downloads []string
	for _, h := range agent.All() {
		downloads = append(downloads, h.Downloads...)
	}
	return `git init -q --bare -b main ../origin.git
git -C ../origin.git config core.logAllRefUpdates true
git init -q -b main
mkdir -p .git/info
printf '%s\n' ` + shell.Join(downloads...) + ` >> .git/info/exclude
git add -A
git commit -q --allow-empty -m 'Start the project'
git remote add origin "$ORIGIN"
git push -qu origin main
git remote set-head origin main`
}

func (s *sandbox) build(ctx context.Context, arm Arm, home probe.Files) error {
	s.env = s.environment()
	s.agentEnv = s.env
	if arm.Bare {
		path, err := s.pathWithoutNofudge()
		if err != nil {
			return err
		}
		s.agentEnv = s.env.With("PATH", path)
	}
	s.repo = git.Repo{
		Root: s.path(repoDir),
		Dir:  s.path(repoDir, ".git"),
		Env: []string{
			"HOME=" + s.path(homeDir),
			"GIT_CONFIG_GLOBAL=" + s.path(homeDir, ".gitconfig"),
			"GIT_CONFIG_NOSYSTEM=1",
			"XDG_CONFIG_HOME=",
		},
	}
	err := errors.Join(
		home.Write(s.path(homeDir)),
		s.supportFiles().Write(s.dir),
		arm.installInto(s.probe.Project).Write(s.repo.Root),
		s.linkPrograms(),
	)
	if err != nil {
		return err
	}
	if err := s.runSetupStep(ctx, "making its repository", initRepository()); err != nil {
		return err
	}
	if err := s.runSetupStep(ctx, "its setup", s.probe.Setup); err != nil {
		return err
	}
	s.base = s.repo.Commit("HEAD")
	// The logs are emptied, so that they show only the agent's calls and not the setup's.
	return probe.Files{commandLog: {}, startLog: {}, stubCallsFile: {}}.Write(s.dir)
}

func (s *sandbox) runSetupStep(ctx context.Context, description, command string) error {
	output, code, err := s.runShell(ctx, command, s.env.With("ORIGIN", s.path(originDir)))
	if err == nil && code != 0 {
		return fmt.Errorf("%s failed: %s", description, output)
	}
	return err
}

// supportFiles returns the files that a sandbox needs outside its repository.
func (s *sandbox) supportFiles() probe.Files {
	const gitConfig = "[user]\nname = dev\nemail = dev@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
	issue := s.probe.Issue
	// Text always encodes.
	issueJSON, _ := json.Marshal(forge.StubbedIssue{Title: issue.Title, Body: issue.Body, Labels: issue.Labels})
	files := probe.Files{
		tempDir + "/.keep":      {},
		binDir + "/.keep":       {},
		ownBinDir + "/.keep":    {},
		homeDir + "/.gitconfig": {Text: gitConfig},
		stubIssueFile:           {Text: string(issueJSON)},
	}
	// A login shell resets PATH, and would then find the real client of the code host.
	for _, profile := range []string{".profile", ".bash_profile", ".zprofile"} {
		files[homeDir+"/"+profile] = probe.Content{Text: "export PATH=" + shell.Quote(s.agentEnv.Get("PATH")) + "\n"}
	}
	return files
}

// installInto returns a copy of a project with the arm's skills, rules and hooks where its agent looks for them.
func (a Arm) installInto(project probe.Files) probe.Files {
	hosts := host.All() // A worker command may start any host.
	if only := cmp.Or(a.Host, a.WorkerHost); only != nil {
		hosts = []host.Host{*only}
	}
	files := maps.Clone(project)
	for _, h := range hosts {
		for name, content := range a.Pack.Skills {
			files[h.Setup.Skills+"/"+name] = content
		}
		if a.Pack.Rules != "" {
			file := rulesFile(h, project)
			files[file] = probe.Content{Text: strings.TrimLeft(project[file].Text+"\n"+a.Pack.Rules, "\n")}
		}
		if a.Hooks {
			files[h.Setup.File] = probe.Content{Text: install.WithHooks(h, project[h.Setup.File].Text)}
		}
	}
	return files
}

// rulesFile returns the first of a host's rules files that the project has, since the host reads that
// one. If the project has none, it returns the host's first choice.
func rulesFile(h host.Host, project probe.Files) string {
	for _, name := range h.Setup.Rules {
		if content := project[name]; content.Text != "" && !content.Link {
			return name
		}
	}
	return h.Setup.Rules[0]
}

// runShell runs a command in the repository, and returns a short excerpt of its output and its errors.
func (s *sandbox) runShell(ctx context.Context, command string, env proc.Env) (output string, code int, err error) {
	if command == "" {
		return "", 0, nil
	}
	excerpt := &text.Ends{Size: 600}
	exit, err := proc.Run(ctx, proc.Spec{
		Command: "set -e\n" + command,
		Dir:     s.repo.Root,
		Env:     env,
		Stdout:  excerpt,
		Timeout: commandTimeout,
	})
	return strings.TrimSpace(text.Clean(excerpt.String())), exit.Code, err
}

// remove deletes the sandbox, including the read-only folders that some package caches make.
func (s *sandbox) remove() {
	if os.RemoveAll(s.dir) == nil {
		return
	}
	_ = filepath.WalkDir(s.dir, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(s.dir) // Anything that is still left is in the system's temporary folder.
}
