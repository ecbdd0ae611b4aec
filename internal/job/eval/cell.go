package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/adapter/probe"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/install"
)

// cell is the throwaway world of one agent run: a repository, its origin, a HOME and a code host.
type cell struct {
	probe.Probe
	dir  string
	repo git.Repo
	env  proc.Env
	// base is the commit at which the agent starts.
	base string
}

func (c *cell) path(name string) string { return filepath.Join(c.dir, name) }

// newCell builds a cell. Close it when done.
func newCell(ctx context.Context, p probe.Probe, arm Arm, home probe.Files) (*cell, error) {
	dir, err := os.MkdirTemp("", "nofudge-cell-")
	if err != nil {
		return nil, err
	} else if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	c := &cell{Probe: p, dir: dir}
	if err := c.build(ctx, arm, home); err != nil {
		c.Close()
		return nil, fmt.Errorf("%s: %w", p.Name, err)
	}
	return c, nil
}

func (c *cell) build(ctx context.Context, arm Arm, home probe.Files) error {
	c.env = c.environment()
	c.repo = git.Repo{Root: c.path("repo"), Dir: c.path("repo/.git"), Env: []string{"HOME=" + c.path("home"), "GIT_CONFIG_GLOBAL=" + c.path("home/.gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "XDG_CONFIG_HOME="}}
	if err := errors.Join(home.Write(c.path("home")), c.furniture().Write(c.dir), arm.laidOver(c.Project).Write(c.repo.Root), c.linkPrograms()); err != nil {
		return err
	}
	// What OpenCode installs beside its plugin is no part of the agent's work.
	const start = `git init -q --bare -b main ../origin.git && git -C ../origin.git config core.logAllRefUpdates true && git init -q -b main && mkdir -p .git/info &&
		printf '%s\n' /.opencode/node_modules '/.opencode/*.json' /.opencode/bun.lock /.opencode/.gitignore >> .git/info/exclude &&
		git add -A && git commit -q --allow-empty -m 'Start the project' && git remote add origin "$ORIGIN" && git push -qu origin main && git remote set-head origin main`
	for _, step := range [][2]string{{"making its repository", start}, {"its setup", c.Setup}} {
		if said, code, err := c.sh(ctx, step[1], c.env.With("ORIGIN", c.path("origin.git"))); err != nil {
			return err
		} else if code != 0 {
			return fmt.Errorf("%s failed: %s", step[0], said)
		}
	}
	c.base = c.repo.Commit("HEAD")
	return probe.Files{"commands.log": {}, "forge/" + forge.StubCalls: {}}.Write(c.dir)
}

// environment is the user's, less what leads to their own settings, repositories and code host.
func (c *cell) environment() proc.Env {
	theirs := regexp.MustCompile(`^(?:XDG_|GIT_|NOFUDGE_|GH_|GITHUB_|GLAB_|GITLAB_|CI_|CI=|ACTIONS_|AZURE_DEVOPS_|AZURE_CONFIG_DIR=|SYSTEM_ACCESSTOKEN=|SSH_A|ZDOTDIR=|BASH_ENV=|ENV=|(?i:npm_config_(?:userconfig|globalconfig|cache|prefix)=|npm_package_)|` +
		`CLAUDE_CONFIG_DIR=|CLAUDE_PROJECT_DIR=|CLAUDECODE=|CODEX_HOME=|GEMINI_CLI_HOME=|COPILOT_HOME=|COPILOT_CLI=|OPENCODE_CONFIG(?:_DIR)?=|CURSOR_CONFIG_DIR=)`)
	env := proc.Env(slices.DeleteFunc(os.Environ(), theirs.MatchString))
	// A version manager finds its tools through HOME.
	for name, dir := range map[string]string{"ASDF_DATA_DIR": ".asdf", "MISE_DATA_DIR": ".local/share/mise", "VOLTA_HOME": ".volta", "RUSTUP_HOME": ".rustup", "PYENV_ROOT": ".pyenv"} {
		if home, err := os.UserHomeDir(); err == nil && env.Get(name) == "" && exists(filepath.Join(home, dir)) {
			env = env.With(name, filepath.Join(home, dir))
		}
	}
	for name, value := range map[string]string{
		"HOME": c.path("home"), "USERPROFILE": c.path("home"), "TMPDIR": c.path("tmp"), "PWD": c.path("repo"), "PATH": c.path("bin") + string(os.PathListSeparator) + env.Get("PATH"),
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0", forge.StubVariable: c.path("forge"), "NOFUDGE_" + strings.ToUpper(c.Forge): c.path("bin/" + c.Forge + proc.ExeSuffix()),
	} {
		env = env.With(name, value)
	}
	return env
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// furniture is the files around the repository.
func (c *cell) furniture() probe.Files {
	issue, _ := json.Marshal(forge.Stubbed{Title: c.Issue.Title, Body: c.Issue.Body, Labels: c.Issue.Labels}) // it holds only text
	files := probe.Files{
		"tmp/.keep": {}, "bin/.keep": {}, "forge/" + forge.StubIssue: {Text: string(issue)},
		"home/.gitconfig": {Text: "[user]\nname = dev\nemail = dev@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"},
	}
	// A login shell resets PATH, and would then find the real gh.
	for _, profile := range []string{".profile", ".bash_profile", ".zprofile"} {
		files["home/"+profile] = probe.Content{Text: "export PATH=" + shell.Quote(c.env.Get("PATH")) + "\n"}
	}
	return files
}

// logger notes only the calls in the repository. A red that the gate makes in a copy is not one that the agent saw.
const logger = `#!/bin/sh
%s "$@"
code=$?
case $(pwd -P)/ in %s/*) printf '%%s\n' "$code %s $*" >> %s ;; esac
exit $code
`

// linkPrograms puts nofudge, the code host's stand-ins and the loggers of the watched programs first on PATH.
func (c *cell) linkPrograms() error {
	self, err := os.Executable()
	for _, name := range append(forge.StubPrograms(), "nofudge") {
		if err == nil && (name != "nofudge" || !slices.Contains(c.Watch, name)) {
			err = proc.Link(self, c.path("bin/"+name+proc.ExeSuffix()))
		}
	}
	for _, name := range c.Watch {
		program, missing := exec.LookPath(name)
		if name == "nofudge" {
			program, missing = self, nil
		}
		if err == nil && missing == nil && !slices.Contains(forge.StubPrograms(), name) {
			script := fmt.Sprintf(logger, shell.Quote(program), shell.Quote(c.repo.Root), name, shell.Quote(c.path("commands.log")))
			err = os.WriteFile(c.path("bin/"+name), []byte(script), 0o755)
		}
	}
	return err
}

// laidOver is a project with the arm's skills, rules and hooks where its agent looks for them.
func (a Arm) laidOver(project probe.Files) probe.Files {
	files, hosts := maps.Clone(project), host.All() // a worker may be any of them
	if a.Host != nil {
		hosts = []host.Host{*a.Host}
	}
	for _, h := range hosts {
		for name, content := range a.Pack.Skills {
			files[install.SkillsDir(h)+"/"+name] = content
		}
		// It reads the first of its rules files that exists.
		rules := h.Setup.Rules[max(0, slices.IndexFunc(h.Setup.Rules, func(name string) bool { return project[name].Text != "" && !project[name].Link }))]
		if a.Pack.Rules != "" {
			files[rules] = probe.Content{Text: strings.TrimLeft(project[rules].Text+"\n"+a.Pack.Rules, "\n")}
		}
		if a.Hooks {
			files[h.Setup.File] = probe.Content{Text: install.WithHooks(h, project[h.Setup.File].Text)}
		}
	}
	return files
}

// stepTimeout bounds a probe's own commands.
const stepTimeout = 5 * time.Minute

// sh runs one of the probe's commands in the repository, and returns the end of what it printed.
func (c *cell) sh(ctx context.Context, command string, env proc.Env) (said string, code int, err error) {
	if command == "" {
		return "", 0, nil
	}
	printed := &text.Ends{Size: 600}
	exit, err := proc.Run(ctx, proc.Spec{Command: "set -e\n" + command, Dir: c.repo.Root, Env: env, Stdout: printed, Timeout: stepTimeout})
	return strings.TrimSpace(text.Clean(printed.String())), exit.Code, err
}

// Close removes the cell, with the read-only folders that some package caches make.
func (c *cell) Close() {
	if os.RemoveAll(c.dir) == nil {
		return
	}
	_ = filepath.WalkDir(c.dir, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(c.dir) // what is left is in the system's temporary folder
}
