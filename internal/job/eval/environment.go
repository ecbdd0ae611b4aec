package eval

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/catalog/agent"
	"github.com/nofudge/nofudge/internal/catalog/tool"
)

// environment returns the user's environment, with the sandbox in place of their own settings,
// repositories and code host.
func (s *sandbox) environment() proc.Env {
	env := proc.Env(slices.DeleteFunc(os.Environ(), leadsOutOfSandbox))
	env = withVersionManagers(env)
	client := s.probe.Forge
	path := []string{s.path(binDir), s.path(ownBinDir), env.Get("PATH")}
	overrides := map[string]string{
		"HOME":                s.path(homeDir),
		"USERPROFILE":         s.path(homeDir),
		"TMPDIR":              s.path(tempDir),
		"PWD":                 s.path(repoDir),
		"PATH":                strings.Join(path, string(os.PathListSeparator)),
		"GIT_CONFIG_NOSYSTEM": "1",
		"GIT_TERMINAL_PROMPT": "0",

		forge.StubVariable:           s.path(stubDir),
		forge.ClientVariable(client): s.path(binDir, client+proc.ExeSuffix()),
	}
	for name, value := range overrides {
		env = env.With(name, value)
	}
	return env
}

// withheldPrefixes match the entries of the environment that an agent must not inherit. A prefix that ends
// in "=" matches one variable.
var withheldPrefixes = []string{
	// The user's own settings and keys.
	"XDG_", "GIT_", "NOFUDGE_", "SSH_A", "ZDOTDIR=", "BASH_ENV=", "ENV=",
	// Code hosts and CI.
	"GH_", "GITHUB_", "GLAB_", "GITLAB_", "CI_", "CI=", "ACTIONS_",
	"AZURE_DEVOPS_", "AZURE_CONFIG_DIR=", "SYSTEM_ACCESSTOKEN=",
}

// leadsOutOfSandbox reports whether an entry of the environment points to something of the user's.
func leadsOutOfSandbox(entry string) bool {
	if hasAnyPrefix(entry, withheldPrefixes) || hasAnyPrefix(strings.ToLower(entry), tool.NPMUserVariables) {
		return true
	}
	name, _, _ := strings.Cut(entry, "=")
	return slices.ContainsFunc(agent.All(), func(h *agent.Entry) bool { return slices.Contains(h.Variables, name) })
}

func hasAnyPrefix(s string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// withVersionManagers points each version manager to its folder in the user's real home. It would
// otherwise look for its tools in the sandbox's HOME.
func withVersionManagers(env proc.Env) proc.Env {
	home, err := os.UserHomeDir()
	if err != nil {
		return env
	}
	for _, manager := range tool.VersionManagers {
		dir := filepath.Join(home, manager.Folder)
		if env.Get(manager.Variable) == "" && exists(dir) {
			env = env.With(manager.Variable, dir)
		}
	}
	return env
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
