package guard

import (
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/agent"
	"github.com/nofudge/nofudge/internal/catalog/ci"
	"github.com/nofudge/nofudge/internal/catalog/githook"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/catalog/place"
	"github.com/nofudge/nofudge/internal/catalog/tool"
)

// guardrailKind says what a guardrail is, in the words that messages use.
type guardrailKind string

const (
	notGuardrail  guardrailKind = ""
	gitHook       guardrailKind = "a git hook"
	hookSettings  guardrailKind = "the settings of the git hooks"
	ciSettings    guardrailKind = "a CI definition"
	lintSettings  guardrailKind = "a linter's settings"
	agentSettings guardrailKind = "an agent's settings"
	ownSettings   guardrailKind = "nofudge's settings"
	ownRecords    guardrailKind = "nofudge's own record"
	bundleFile    guardrailKind = "a file that defines a goal for nofudge fix"
	userProtected guardrailKind = "protected by nofudge.toml"
)

// guardrails are the files of one kind, as patterns for package place. Those of agent hosts, hook managers,
// CI services and linters are in the catalogue.
type guardrails struct {
	kind     guardrailKind
	patterns []string
}

// userGitSettings are relative to the user's home folder.
var userGitSettings = []string{".gitconfig", ".config/git/config"}

// guardrailsInGitDir are relative to a git directory.
var guardrailsInGitDir = []guardrails{
	{kind: gitHook, patterns: []string{"hooks/"}},
	{kind: hookSettings, patterns: []string{"config", "config.worktree", "worktrees/*/config.worktree"}},
	{kind: ownRecords, patterns: []string{"nofudge/", "worktrees/*/nofudge/"}},
}

// kindIn looks a relative path up in a table. The path must be in lower case.
func kindIn(table []guardrails, name string) guardrailKind {
	for _, row := range table {
		if place.Match(row.patterns, name) {
			return row.kind
		}
	}
	return notGuardrail
}

// isGuardrail takes a clean, absolute path.
func (sim *simulation) isGuardrail(file string) bool { return sim.kindOf(file) != notGuardrail }

// kindOf says what kind of guardrail a clean, absolute path is.
func (sim *simulation) kindOf(file string) guardrailKind {
	name := strings.ToLower(path.Base(file))
	isSpareCopy := text.OneOf(path.Ext(name), ".sample .bak .orig .tmp .log") || strings.HasSuffix(name, "~")
	if isSpareCopy {
		return notGuardrail
	}
	for _, gitDir := range []string{sim.GitDir, sim.Root + "/.git"} {
		if relative, inside := relativeTo(gitDir, file); inside {
			return kindIn(guardrailsInGitDir, strings.ToLower(relative))
		}
	}
	if relative, inside := relativeTo(sim.Root, file); inside {
		return sim.kindInWorkTree(file, relative)
	}
	if relative, inside := relativeTo(sim.Home, file); inside {
		return kindInHome(strings.ToLower(relative))
	}
	return notGuardrail
}

func kindInHome(relative string) guardrailKind {
	for _, host := range agent.All() {
		if place.Match(host.UserSettings, relative) {
			return agentSettings
		}
	}
	ofManager := githook.AnyMatches(relative, func(m *githook.Manager) []string { return m.UserSettings })
	if ofManager || place.Match(userGitSettings, relative) {
		return hookSettings
	}
	return notGuardrail
}

func kindAtRoot(relative string) guardrailKind {
	for _, host := range agent.All() {
		if place.Match(host.ProjectSettings, relative) {
			return agentSettings
		}
	}
	switch {
	case githook.AnyMatches(relative, func(m *githook.Manager) []string { return m.Scripts }):
		return gitHook
	case githook.AnyMatches(relative, func(m *githook.Manager) []string { return m.Settings }):
		return hookSettings
	case ci.Configures(relative), place.MatchAnyCase(ci.CodeOwners, relative):
		return ciSettings
	case relative == "nofudge.toml":
		return ownSettings
	}
	return notGuardrail
}

// kindByName takes the name of a file in any folder of the work tree, in lower case.
func kindByName(name string) guardrailKind {
	switch {
	case githook.AnyMatches(name, func(m *githook.Manager) []string { return m.NestedSettings }):
		return hookSettings
	case place.Match(tool.LinterFiles, name):
		return lintSettings
	}
	return notGuardrail
}

// kindInWorkTree takes a file's absolute path, and its path from the root.
func (sim *simulation) kindInWorkTree(file, relative string) guardrailKind {
	if relative == "" {
		return notGuardrail
	}
	lower := strings.ToLower(relative)
	name := path.Base(lower)
	folders := strings.Split(path.Dir(lower), "/")
	switch {
	case sim.Protects(relative):
		return userProtected
	case slices.ContainsFunc(folders, holdsDependenciesOrFixtures):
		return notGuardrail
	case sim.isBundleFile(path.Dir(file), name):
		return bundleFile
	case name == "readme.md", name == githook.Lefthook.Name+".md":
		return notGuardrail
	case slices.Contains(folders, githook.Husky.Folder), sim.isInHooksPath(file):
		return gitHook
	}
	if kind := kindAtRoot(lower); kind != notGuardrail {
		return kind
	}
	// A page or a module may be named after a tool, as eslint.config.md is.
	if text.OneOf(path.Ext(name), ".md .txt .go .py .rb .rs .java") {
		return notGuardrail
	}
	return kindByName(name)
}

// holdsDependenciesOrFixtures reports whether a folder holds dependencies or test data. Settings in such a
// folder do not configure the project's own checks.
func holdsDependenciesOrFixtures(folder string) bool {
	return slices.Contains(lang.DependencyFolders(), folder) || text.OneOf(folder, "testdata fixtures __fixtures__")
}

// isBundleFile reports whether a file defines a loop bundle. Its name must be in lower case.
func (sim *simulation) isBundleFile(dir, name string) bool {
	const frozenFiles = "goal.md loop.json verify.sh verify.skill.md research.md permissions.md setup.sh"
	return text.OneOf(name, frozenFiles) && sim.exists(dir+"/loop.json") && sim.exists(dir+"/GOAL.md")
}

// isInHooksPath reports whether a file lies in the folder that the repository's core.hooksPath names.
func (sim *simulation) isInHooksPath(file string) bool {
	for line := range strings.Lines(sim.Read(sim.GitDir + "/config")) {
		key, value, _ := strings.Cut(line, "=")
		if !strings.EqualFold(strings.TrimSpace(key), "hookspath") {
			continue
		}
		dir := cleanJoin(sim.Root, strings.Trim(value, " \t\r\n\""))
		return isInside(dir, file) && dir != sim.Root
	}
	return false
}

// Bounds on the search for guardrails in a folder.
const (
	maxGuardrails  = 200
	maxSearchDepth = 4
)

// guardrailsUnder lists the guardrails in a folder that lie at a fixed place in the project. A linter's
// settings are listed only at the root, since a package that is removed takes its own settings with it.
func (sim *simulation) guardrailsUnder(dir string) []string {
	found := sim.searchGuardrails(nil, dir, sim.Root, 0)
	if sim.GitDir != sim.Root+"/.git" {
		found = sim.searchGuardrails(found, dir, sim.GitDir, 1)
	}
	return found
}

// searchGuardrails walks down from parent, and appends to found the guardrails that lie in target.
func (sim *simulation) searchGuardrails(found []string, target, parent string, depth int) []string {
	for _, name := range sim.List(parent) {
		if len(found) > maxGuardrails {
			break
		}
		file := parent + "/" + name
		inTarget := isInside(target, file)
		leadsToTarget := isInside(file, target)
		if !inTarget && !leadsToTarget {
			continue
		}
		if !sim.isFolder(file) {
			if inTarget && sim.isGuardrail(file) {
				found = append(found, file)
			}
			continue
		}
		if depth < maxSearchDepth && sim.mayHoldGuardrails(file, depth) {
			found = sim.searchGuardrails(found, target, file, depth+1)
		}
	}
	return found
}

// mayHoldGuardrails reports whether a folder is worth searching. One in the root has the depth 0.
func (sim *simulation) mayHoldGuardrails(dir string, depth int) bool {
	name := path.Base(dir)
	// A file of any name is a guardrail in a folder such as .husky. nofudge's own records are not listed.
	if sim.isGuardrail(dir+"/x") && name != "nofudge" {
		return true
	}
	return depth == 0 && (text.OneOf(name, ".git .github .gitlab .config") || isAgentFolder(name))
}

// isAgentFolder reports whether some agent host keeps its settings in a folder of this name, in the root.
func isAgentFolder(name string) bool {
	for _, host := range agent.All() {
		for _, pattern := range host.ProjectSettings {
			if folder, _, inFolder := strings.Cut(pattern, "/"); inFolder && folder == name {
				return true
			}
		}
	}
	return false
}
