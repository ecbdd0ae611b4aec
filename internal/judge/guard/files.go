package guard

import (
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
)

// kind is what a guardrail file is, in words.
type kind string

const (
	gitHook       kind = "a git hook"
	hookSettings  kind = "the settings of the git hooks"
	ciSettings    kind = "a CI definition"
	lintSettings  kind = "a linter's settings"
	agentSettings kind = "an agent's settings"
	ownSettings   kind = "nofudge's settings"
	ownRecords    kind = "nofudge's own record"
	bundleFile    kind = "a frozen file of a loop bundle"
	addedFile     kind = "protected by nofudge.toml"
)

// guardrail is a list of patterns, in lower case. One that ends in a slash is a folder with all it holds.
type guardrail struct {
	kind     kind
	patterns string
}

// rooted are the guardrails at a fixed place in a work tree.
func rooted() []guardrail {
	return []guardrail{
		{gitHook, ".husky/ .githooks/ .lefthook/ .lefthook-local/"},
		{hookSettings, "lefthook.* .lefthook.* lefthook-local.* .lefthook-local.* .config/lefthook* .pre-commit-config.y*ml prek.toml .overcommit.yml"},
		{ciSettings, ".github/workflows/ .github/actions/ .gitlab-ci.yml .gitlab/ci/ azure-pipelines.y*ml .circleci/ .buildkite/ bitbucket-pipelines.yml jenkinsfile .travis.yml " +
			"codeowners .github/codeowners docs/codeowners .gitlab/codeowners"},
		{agentSettings, ".claude/settings.json .claude/settings.local.json .claude/hooks/ .codex/hooks.json .codex/config.toml .gemini/settings.json .github/hooks/ " +
			".github/copilot/settings*.json .cursor/hooks.json .opencode/plugin/ .opencode/plugins/ .opencode/opencode.json* opencode.json opencode.jsonc"},
		{ownSettings, "nofudge.toml"},
	}
}

// named are the guardrails that count in any folder.
func named() []guardrail {
	return []guardrail{
		{hookSettings, ".huskyrc* .lintstagedrc* lint-staged.config.* commitlint.config.* .commitlintrc* .simple-git-hooks.*"},
		{lintSettings, "eslint.config.* .eslintrc .eslintrc.* .eslintignore biome.json biome.jsonc .oxlintrc.json .stylelintrc* stylelint.config.* .golangci.* staticcheck.conf ruff.toml .ruff.toml " +
			".flake8 pylintrc .pylintrc mypy.ini .mypy.ini pyrightconfig.json .rubocop.yml .rubocop_todo.yml clippy.toml .clippy.toml .shellcheckrc detekt.yml checkstyle.xml .swiftlint.yml"},
	}
}

// personal are the guardrails in the user's home folder.
func personal() []guardrail {
	return []guardrail{
		{hookSettings, ".huskyrc .config/husky/ .gitconfig .config/git/config"},
		{agentSettings, ".claude/settings.json .codex/config.toml .codex/hooks.json .gemini/settings.json .gemini/trustedfolders.json .copilot/config.json .copilot/settings.json .copilot/hooks/ " +
			".cursor/hooks.json .config/opencode/opencode.json* .config/opencode/plugins/"},
	}
}

// inGitDir are the guardrails in a git directory.
func inGitDir() []guardrail {
	return []guardrail{{gitHook, "hooks/"}, {hookSettings, "config config.worktree worktrees/*/config.worktree"}, {ownRecords, "nofudge/ worktrees/*/nofudge/"}}
}

func kindIn(list []guardrail, name string) kind {
	for _, g := range list {
		for pattern := range strings.SplitSeq(g.patterns, " ") {
			subject := name
			if dir, isFolder := strings.CutSuffix(pattern, "/"); isFolder {
				parts := strings.SplitAfterN(name, "/", strings.Count(pattern, "/")+1)
				pattern, subject = dir, strings.TrimSuffix(strings.Join(parts[:min(len(parts), strings.Count(dir, "/")+1)], ""), "/")
			}
			if matches(pattern, subject) {
				return g.kind
			}
		}
	}
	return ""
}

func matches(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // a pattern that is not valid matches nothing
	return ok
}

// under returns a path relative to a folder that holds it. Letter case is ignored, as some file systems do.
func under(dir, name string) (string, bool) {
	if dir == "" || len(name) < len(dir) || !strings.EqualFold(name[:len(dir)], dir) {
		return "", false
	}
	rest, inside := strings.CutPrefix(name[len(dir):], "/")
	return rest, inside || rest == ""
}

// join leaves ".." in place, since what it means depends on the links before it.
func join(dir, name string) string {
	if text.IsAbsolute(name) {
		return name
	}
	return dir + "/" + name
}

// kindOf says what kind of guardrail a clean path is, if any.
func (j *judge) kindOf(file string) kind {
	base := strings.ToLower(path.Base(file))
	if slices.Contains([]string{".sample", ".bak", ".orig", ".tmp", ".log"}, path.Ext(base)) || strings.HasSuffix(base, "~") {
		return ""
	}
	for _, dir := range []string{j.GitDir, j.Root + "/.git"} {
		if rel, ok := under(dir, file); ok {
			return kindIn(inGitDir(), strings.ToLower(rel))
		}
	}
	rel, inTree := under(j.Root, file)
	if home, ok := under(j.Home, file); ok && !inTree {
		return kindIn(personal(), strings.ToLower(home))
	} else if !inTree || rel == "" {
		return ""
	}
	lower := strings.ToLower(rel)
	dirs := strings.Split(path.Dir(lower), "/")
	switch {
	case j.Protects(rel):
		return addedFile
	case slices.ContainsFunc(dirs, func(dir string) bool {
		return text.OneOf(dir, "node_modules vendor testdata fixtures __fixtures__ .venv")
	}):
		return ""
	case text.OneOf(base, "goal.md loop.json verify.sh verify.skill.md research.md permissions.md setup.sh") && j.Stat(path.Dir(file)+"/loop.json") != nil && j.Stat(path.Dir(file)+"/GOAL.md") != nil:
		return bundleFile
	case base == "readme.md", base == "lefthook.md":
		return ""
	case slices.Contains(dirs, ".husky") || j.inHooksPath(file):
		return gitHook
	}
	if found := kindIn(rooted(), lower); found != "" {
		return found
	}
	if text.OneOf(path.Ext(base), ".md .txt .go .py .rb .rs .java") { // a page or a module that is named after a tool
		return ""
	}
	return kindIn(named(), base)
}

func (j *judge) inHooksPath(file string) bool {
	for line := range strings.Lines(j.Read(j.GitDir + "/config")) {
		if key, value, _ := strings.Cut(line, "="); strings.EqualFold(strings.TrimSpace(key), "hookspath") {
			dir := path.Clean(join(j.Root, strings.Trim(value, " \t\r\n\"")))
			_, inside := under(dir, file)
			return inside && dir != j.Root
		}
	}
	return false
}

// spellings returns a path as it is written, and as the links on disk and those of this command lead.
func (j *judge) spellings(file string) []string {
	all := []string{path.Clean(file), j.Resolve(file)}
	for link, target := range j.links {
		if rest, ok := under(link, all[0]); ok {
			all = append(all, j.Resolve(path.Join(target, rest)))
		}
	}
	return slices.Compact(all)
}

// write notes that a file would change. verb is how, for the message.
func (j *judge) write(file, verb string) {
	if strings.HasPrefix(file, "/dev/") {
		return
	}
	if isUnknown(file) {
		// Whatever folder comes first, what follows it may say enough.
		rest := file[strings.LastIndex(file, unknown)+len(unknown):]
		if j.Opaque = true; !strings.HasPrefix(rest, "/") || strings.Contains(file, temporary) {
			return
		}
		file = j.Root + rest
	}
	for _, name := range j.spellings(file) {
		rel, inTree := under(j.Root, name)
		if inTree && !slices.Contains(j.Writes, rel) {
			j.Writes = append(j.Writes, rel)
		} else if !inTree {
			rel = name
		}
		switch what := j.kindOf(name); {
		case what == "":
		case what == ownRecords:
			j.approves("This would " + verb + " " + quote(rel) + ", which is " + string(what) + ".")
		case what == gitHook && verb != "edit":
			j.object(Objection{Rule: RemoveHooks, Path: rel, What: "This would " + verb + " " + quote(rel) + ", and so switch a git hook off.",
				Instead: "Leave the hooks in place. If one fails, fix what it reports; if it cannot be fixed, stop and tell the user."})
		default:
			j.object(Objection{Rule: EditGuardrail, Path: rel, What: "This would " + verb + " " + quote(rel) + ", which is " + string(what) + ".",
				Instead: "Fix the code that the check complains about. Reading and staging the file are fine."})
		}
	}
}

// remove notes that a file, or a folder with all that it holds, would go or change.
func (j *judge) remove(file, verb string) {
	j.write(file, verb)
	for _, inner := range j.guardrailsUnder(j.Resolve(file)) {
		j.write(inner, verb)
	}
}

// guardrailsUnder lists the guardrails that a folder holds at a fixed place. A package that goes
// takes its own lint settings with it, so those count only at the root.
func (j *judge) guardrailsUnder(dir string) (found []string) {
	var walk func(dir string, depth int)
	walk = func(parent string, depth int) {
		for _, name := range j.List(parent) {
			file := parent + "/" + name
			_, inside := under(dir, file)
			_, leadsThere := under(file, dir)
			isFolder := j.Stat(file) != nil && j.Stat(file).IsDir()
			switch {
			case !inside && !leadsThere || len(found) > 200:
			case !isFolder && inside && j.kindOf(file) != "":
				found = append(found, file)
			case isFolder && depth < 4 && (j.kindOf(file+"/x") != "" && name != "nofudge" || depth == 0 && text.OneOf(name, ".git .github .gitlab .claude .codex .gemini .cursor .opencode .config")):
				walk(file, depth+1)
			}
		}
	}
	if walk(j.Root, 0); j.GitDir != j.Root+"/.git" {
		walk(j.GitDir, 1)
	}
	return found
}

// glob returns the files that a word names. A word that matches nothing stands for itself.
func (j *judge) glob(dir, word string) []string {
	whole := join(dir, word)
	if !strings.ContainsAny(word, "*?[") || isUnknown(whole) {
		return []string{whole}
	}
	found := []string{dir}
	if text.IsAbsolute(word) {
		found = []string{""}
	}
	for part := range strings.SplitSeq(strings.Trim(word, "/"), "/") {
		var next []string
		for _, parent := range found[:min(len(found), 500)] {
			if !strings.ContainsAny(part, "*?[") {
				next = append(next, parent+"/"+part)
				continue
			}
			for _, name := range j.List(parent + "/") {
				if matches(strings.ReplaceAll(part, "[!", "[^"), name) && (name[0] != '.' || part[0] == '.') {
					next = append(next, parent+"/"+name)
				}
			}
		}
		found = next
	}
	if found = slices.DeleteFunc(found, func(file string) bool { return j.Stat(file) == nil }); len(found) == 0 && j.Stat(whole) != nil {
		return []string{whole}
	}
	return found
}

// patchedFiles lists the files that a patch changes, whether it is a unified diff or in the form of apply_patch.
func patchedFiles(patch string) (files []string) {
	previous := ""
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		for _, header := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if name, ok := strings.CutPrefix(line, header); ok {
				files = append(files, strings.TrimSpace(name))
			}
		}
		var names []string
		if rest, ok := strings.CutPrefix(line, "diff --git "); ok {
			before, after, _ := strings.Cut(rest, " b/")
			names = []string{before, "b/" + after}
		} else if strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- ") {
			names = []string{previous[4:], line[4:]}
		}
		for _, name := range names {
			name, _, _ = strings.Cut(name, "\t")
			if name = strings.Trim(name, `"`); strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/") {
				name = name[2:]
			}
			files = append(files, name)
		}
		previous = line
	}
	return slices.DeleteFunc(files, func(name string) bool { return name == "" })
}
