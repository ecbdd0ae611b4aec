package install

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nofudge/nofudge/internal/base/git"
)

// manager is a tool that keeps a project's git hooks.
type manager struct {
	name, install string
	// hooks are those that it is configured to run, and sign is in each one that it has installed.
	hooks []string
	sign  string
}

func isHookName(name string) bool {
	return slices.Contains([]string{"pre-commit", "commit-msg", "pre-push", "pre-merge-commit", "pre-rebase", "prepare-commit-msg"}, name)
}

func hooksIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // there may be no such folder
	for _, entry := range entries {
		if isHookName(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func managers(root string) []manager {
	read := reader(root)
	all := []manager{
		{"husky", "npx husky", hooksIn(filepath.Join(root, ".husky")), ""},
		{".githooks", "git config core.hooksPath .githooks", hooksIn(filepath.Join(root, ".githooks")), ""},
	}
	for _, name := range []string{"lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml", ".config/lefthook.yml", "lefthook.json"} {
		var top map[string]any
		if yaml.Unmarshal(read(name), &top) == nil {
			all = append(all, manager{"lefthook", "lefthook install", slices.DeleteFunc(slices.Sorted(maps.Keys(top)), func(key string) bool { return !isHookName(key) }), "lefthook"})
		}
	}
	var preCommit struct {
		Default []string `yaml:"default_stages"`
		Repos   []struct{ Hooks []struct{ Stages []string } }
	}
	if yaml.Unmarshal(read(".pre-commit-config.yaml"), &preCommit) == nil && len(preCommit.Repos) > 0 {
		var hooks []string
		for _, repo := range preCommit.Repos {
			for _, h := range repo.Hooks {
				stage := slices.Concat(h.Stages, preCommit.Default, []string{"pre-commit"})[0]
				if stage = cmp.Or(map[string]string{"commit": "pre-commit", "push": "pre-push"}[stage], stage); isHookName(stage) && !slices.Contains(hooks, stage) {
					hooks = append(hooks, stage)
				}
			}
		}
		all = append(all, manager{"pre-commit", "pre-commit install -t " + strings.Join(hooks, " -t "), hooks, "--hook-type"})
	}
	return slices.DeleteFunc(all, func(m manager) bool { return len(m.hooks) == 0 })
}

// Uninstalled says which git hooks are configured and would not run here, with what to do.
func Uninstalled(repo git.Repo) (said []string) {
	for _, found := range examineGitHooks(repo) {
		if found.Status == Problem {
			said = append(said, found.Message+"; run: "+found.Next)
		}
	}
	return said
}

// examineGitHooks finds hooks that are configured, and that git would not run.
func examineGitHooks(repo git.Repo) (found []Diagnosis) {
	dir, _ := repo.Output("rev-parse", "--path-format=absolute", "--git-path", "hooks") // it follows core.hooksPath
	runs := func(name, sign string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err == nil && (info.Mode()&0o100 != 0 || runtime.GOOS == "windows") && strings.Contains(string(reader(dir)(name)), sign)
	}
	for _, m := range managers(repo.Root) {
		elsewhere := m.sign == "" && !strings.Contains(dir, "/."+strings.TrimPrefix(m.name, "."))
		missing := slices.DeleteFunc(slices.Clone(m.hooks), func(name string) bool {
			if !elsewhere {
				return runs(name, m.sign)
			}
			target, _ := os.Readlink(filepath.Join(dir, name)) // a hook may be a link to the project's, or call it
			return runs(name, m.name) || runs(name, "") && strings.Contains(target, m.name)
		})
		if len(missing) == 0 {
			found = append(found, Diagnosis{Name: "git hooks", Status: OK, Message: m.name + " runs " + strings.Join(m.hooks, ", ")})
		} else {
			found = append(found, Diagnosis{"git hooks", Problem, m.name + " is configured for " + strings.Join(missing, ", ") + ", and not installed in this work tree", m.install})
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, name := range hooksIn(dir) {
		if runs(name, "") {
			found = append(found, Diagnosis{Name: "git hooks", Status: OK, Message: name + " is installed"})
		} else {
			found = append(found, Diagnosis{"git hooks", Problem, name + " is not executable, so git skips it", "chmod +x " + filepath.Join(dir, name)})
		}
	}
	return found
}
