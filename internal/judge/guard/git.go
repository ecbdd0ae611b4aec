package guard

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
)

// runsHooks are the subcommands whose hooks can refuse them.
const runsHooks = "commit push merge pull rebase am"

// gitReaders are the subcommands that change no file of the work tree, and gitOthers the rest of
// those in common use. An alias cannot hide any of them.
const (
	gitReaders = "status log diff show add branch tag fetch remote blame grep ls-files ls-tree ls-remote rev-parse rev-list describe shortlog reflog cat-file merge-base show-ref for-each-ref " +
		"symbolic-ref check-ignore help version config name-rev diff-tree diff-index count-objects commit push"
	gitOthers = runsHooks + " checkout switch restore reset stash clean rm mv apply cherry-pick revert worktree submodule bisect clone init gc notes update-index update-ref commit-tree format-patch archive"
)

// gitCall is one invocation of git, after its global options.
type gitCall struct {
	*shell
	// settings holds those given for this call, with their keys in lower case.
	settings map[string]string
}

// git judges an invocation of git, and returns what it prints.
func (s *shell) git(args []string, stdin string) string {
	g := gitCall{s.child(nil), maps.Clone(s.gitConfig)}
	g.readEnvironment()
	for aliases := 0; len(args) > 0 && aliases < 10; {
		name, value, attached := strings.Cut(args[0], "=")
		if args = args[1:]; text.OneOf(name, "-C -c --config-env --git-dir --work-tree --namespace --attr-source --super-prefix") && !attached && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		key, setting, _ := strings.Cut(value, "=")
		switch {
		case name == "-C":
			g.dir = path.Clean(join(g.dir, value))
		case name == "-c":
			g.settings[strings.ToLower(key)] = setting
		case name == "--config-env":
			g.settings[strings.ToLower(key)] = g.Get(setting).Str
		case text.OneOf(name, "--help -h --version -v"):
			return unknown
		case strings.HasPrefix(name, "-"):
		case text.OneOf(name, gitReaders) || text.OneOf(name, gitOthers):
			g.Opaque = g.Opaque || !text.OneOf(name, gitReaders)
			return g.subcommand(name, args, stdin)
		default:
			alias, given := g.settings["alias."+strings.ToLower(name)]
			if !given && !isUnknown(name) {
				alias = g.Git(g.dir, "config", "--get", "alias."+name)
			}
			if script, isShell := strings.CutPrefix(alias, "!"); isShell {
				return g.runAlias(script, args, stdin)
			}
			if aliases++; alias == "" {
				g.Opaque = true
				return unknown
			}
			args = append(splitAlias(alias), args...)
		}
	}
	return unknown
}

// runAlias follows a shell alias, which inherits the settings of the call.
func (g gitCall) runAlias(script string, args []string, stdin string) string {
	sub, count := g.child(args), 0
	for key, value := range g.settings {
		sub.export("GIT_CONFIG_KEY_"+strconv.Itoa(count), key)
		sub.export("GIT_CONFIG_VALUE_"+strconv.Itoa(count), value)
		count++
	}
	sub.export("GIT_CONFIG_COUNT", strconv.Itoa(count))
	return sub.source(script+` "$@"`, stdin)
}

// splitAlias cuts text at the spaces outside quotes.
func splitAlias(text string) (parts []string) {
	var quote rune
	for _, part := range strings.FieldsFunc(text, func(r rune) bool {
		if r == quote {
			quote = 0
		} else if quote == 0 && (r == '\'' || r == '"') {
			quote = r
		}
		return quote == 0 && (r == ' ' || r == '\t')
	}) {
		parts = append(parts, strings.NewReplacer(`'`, "", `"`, "").Replace(part))
	}
	return parts
}

func (g gitCall) readEnvironment() {
	env := g.environment()
	count, _ := strconv.Atoi(env["GIT_CONFIG_COUNT"]) // without it git reads no key
	for i := range min(count, 100) {
		g.settings[strings.ToLower(env["GIT_CONFIG_KEY_"+strconv.Itoa(i)])] = env["GIT_CONFIG_VALUE_"+strconv.Itoa(i)]
	}
	for _, pair := range splitAlias(env["GIT_CONFIG_PARAMETERS"]) {
		key, value, _ := strings.Cut(pair, "=")
		g.settings[strings.ToLower(key)] = value
	}
	for _, file := range []string{env["GIT_CONFIG_GLOBAL"], env["GIT_CONFIG_SYSTEM"], g.settings["include.path"]} {
		if file != "" && strings.Contains(strings.ToLower(g.content(join(g.dir, file))), "hookspath") {
			g.settings["core.hookspath"] = file
		}
	}
}

// skipsHooks reports whether a variable makes a hook manager leave hooks out.
func skipsHooks(name, value string) bool {
	switch name {
	case "HUSKY":
		return value == "0" || isUnknown(value)
	case "LEFTHOOK":
		return value == "0" || value == "false" || isUnknown(value)
	case "LEFTHOOK_EXCLUDE":
		return true
	case "SKIP", "PREK_SKIP", "LEFTHOOK_BIN", "LEFTHOOK_CONFIG":
		return value != ""
	case "SKIP_SIMPLE_GIT_HOOKS", "OVERCOMMIT_DISABLE":
		return value == "1"
	}
	return false
}

func movesHooks(key string) bool {
	return key == "core.hookspath" || strings.HasPrefix(key, "hook.") && strings.HasSuffix(key, ".enabled")
}

func (g gitCall) subcommand(name string, args []string, stdin string) string {
	if text.OneOf(name, runsHooks) {
		g.judgeHooks(name, parseOptions(name, args), stdin)
		return unknown
	}
	a := sortArguments(args, map[string]string{"config": "-f --file --type --default --comment", "restore": "-s --source", "checkout": "-b -B", "switch": "-c -C", "clean": "-e --exclude"}[name])
	switch name {
	case "config":
		g.configure(a)
	case "rev-parse":
		return g.revParse(args)
	case "branch":
		if a.has("--show-current") {
			return "HEAD\n"
		}
	case "grep":
		return g.searched(args, false)
	case "diff", "show", "format-patch": // what they print may be applied
		patch := ""
		for _, file := range args[slices.Index(append(slices.Clone(args), "--"), "--"):] {
			patch += "--- a/" + file + "\n+++ b/" + file + "\n"
		}
		return patch + unknown
	case "ls-files":
		if a.has("-o --others -d --deleted -m --modified") && !a.has("-c --cached") {
			return unknown
		}
		return strings.Join(append(g.pathspecs(append(a.operands, ".")[:max(1, len(a.operands))]), unknown), "\n") + "\n"
	case "rm":
		if !a.has("-n --dry-run") {
			g.each(g.pathspecs(a.operands), "remove", g.remove)
		}
	case "mv":
		if !a.has("-n --dry-run") {
			g.transfer("mv", a.operands)
		}
	case "checkout", "switch", "restore":
		g.checkout(name, args, a)
	case "apply":
		if !a.has("--check --stat --numstat --summary --cached") || a.has("--apply") {
			g.applyPatch(a.operands, stdin)
		}
	case "clean":
		// Husky's own scripts are ignored files, and without them no hook runs.
		if _, reaches := under(g.Resolve(join(g.dir, append(a.operands, ".")[0])), g.Root+"/.husky/_"); reaches && a.has("-x -X") && !a.has("-n --dry-run") &&
			g.Stat(g.Root+"/.husky/_") != nil && !strings.Contains(strings.Join(a.values("-e --exclude"), " "), ".husky") {
			g.object(Objection{Rule: RemoveHooks, Path: ".husky/_", What: "This would remove `.husky/_`, and so switch the git hooks off.", Instead: "Name the folders to clean, or use -x with -e .husky."})
		}
	case "commit-tree":
		g.skips("`git commit-tree` makes a commit that no hook has seen.")
	case "submodule", "bisect":
		if i := slices.IndexFunc(args, func(arg string) bool { return text.OneOf(arg, "foreach run") }); i >= 0 {
			g.source(strings.Join(slices.DeleteFunc(slices.Clone(args[i+1:]), func(arg string) bool { return text.OneOf(arg, "--recursive --quiet") }), " "), "")
		}
	}
	return unknown
}

func (g gitCall) judgeHooks(name string, o options, stdin string) {
	if o.has("help") || o.has("dry-run") && text.OneOf(name, "commit push") || o.has("abort") || o.has("quit") {
		return
	}
	if flag := o.given["no-verify"]; o.has("no-verify") && (name != "pull" || !o.has("rebase") || text.OneOf(o.value("rebase"), "false no")) {
		g.skips("%s makes `git %s` skip its hooks.", quote(flag.written), name)
	}
	env := g.environment()
	for _, variable := range slices.Sorted(maps.Keys(env)) {
		if skipsHooks(variable, env[variable]) {
			g.skips("%s makes `git %s` skip hooks.", quote(variable+"="+env[variable]), name)
		}
	}
	for key := range g.settings {
		if movesHooks(key) {
			g.skips("Setting %s makes `git %s` skip its hooks.", quote(strings.Replace(key, "hookspath", "hooksPath", 1)), name)
		}
	}
	switch name {
	case "push":
		g.judgePush(o)
	case "rebase":
		g.source(o.value("exec"), "")
	case "am":
		g.applyPatch(o.operands, stdin)
	}
}

// configure judges git config, in its old form and its new.
func (g gitCall) configure(a arguments) {
	operands, verb := a.operands, "set"
	if len(operands) > 0 && text.OneOf(operands[0], "get set unset list edit rename-section remove-section") {
		verb, operands = operands[0], operands[1:]
	}
	for option := range a.options {
		for _, known := range []string{"get", "list", "unset", "rename-section", "remove-section"} {
			if strings.HasPrefix(option, "--"+known) {
				verb = known
			}
		}
	}
	if len(operands) == 0 || text.OneOf(verb, "get list") || verb == "set" && len(operands) < 2 {
		return
	}
	if files := a.values("-f --file"); len(files) > 0 && g.kindOf(path.Clean(join(g.dir, files[0]))) == "" {
		g.written[path.Clean(join(g.dir, files[0]))] += strings.Join(operands, " = ")
		return
	}
	key, value := strings.ToLower(operands[0]), append(operands, "")[1]
	// Pointing git at the project's own hooks, where it had none, switches them on.
	installs := verb == "set" && text.OneOf(path.Clean(value), ".githooks .husky/_") && len(g.List(g.Root+"/"+value)) > 0 && text.OneOf(path.Clean(g.Git(g.dir, "config", "--get", key)), ". "+path.Clean(value))
	switch {
	case installs:
	case movesHooks(key), key == "core" && strings.HasSuffix(verb, "-section"), key == "include.path" && strings.Contains(strings.ToLower(g.content(join(g.GitDir, value))), "hookspath"):
		g.object(Objection{Rule: RemoveHooks, What: "Changing " + quote(operands[0]) + " would switch the git hooks off.",
			Instead: "Leave the hooks in place. If one fails, fix what it reports; if it cannot be fixed, stop and tell the user."})
	case verb == "set":
		g.gitConfig[key] = value
	}
}

func (g gitCall) revParse(args []string) string {
	switch last := append([]string{""}, args...)[len(args)]; {
	case last == "--show-toplevel":
		return g.Root + "\n"
	case text.OneOf(last, "--git-dir --absolute-git-dir --git-common-dir"):
		return g.GitDir + "\n"
	case slices.Contains(args, "--git-path"):
		return g.GitDir + "/" + last + "\n"
	case last == "HEAD" && slices.Contains(args, "--abbrev-ref"):
		return "HEAD\n"
	}
	return unknown
}

// pathspecs lists the guardrails of the work tree that some pathspecs name. In those, * matches a slash too.
func (g gitCall) pathspecs(specs []string) (found []string) {
	for _, spec := range specs {
		whole := path.Clean(join(g.dir, spec))
		if rest, fromTop := strings.CutPrefix(spec, ":/"); fromTop {
			whole = path.Join(g.Root, rest)
		}
		if !strings.ContainsAny(spec, "*?[") {
			if info := g.Stat(whole); info == nil || !info.IsDir() {
				found = append(found, whole)
				continue
			}
		}
		for _, file := range g.guardrailsUnder(g.Root) {
			_, inside := under(whole, file)
			if _, private := under(g.Root+"/.git", file); !private && (inside || matches(strings.ReplaceAll(whole, "/", "\x00"), strings.ReplaceAll(file, "/", "\x00"))) {
				found = append(found, foundMark+file[1:])
			}
		}
	}
	return found
}

// checkout objects to taking a guardrail from another commit. Going back to what is committed is fine.
func (g gitCall) checkout(name string, args []string, a arguments) {
	revision, paths := "", a.operands
	switch {
	case name == "restore":
		if revision = append(a.values("-s --source"), "")[0]; a.has("-S --staged") && !a.has("-W --worktree") {
			return
		}
	case a.has("-b -B -c -C"):
		g.branch = a.values("-b -B -c -C")[0]
		return
	case len(paths) == 0 || len(args) > 0 && args[0] == "--":
		return
	case len(paths) == 1 && g.Stat(join(g.dir, paths[0])) == nil:
		g.branch = paths[0]
		return
	case g.Stat(join(g.dir, paths[0])) == nil || slices.Index(args, "--") > 0 && slices.Index(args, "--") > slices.Index(args, paths[0]):
		revision, paths = paths[0], paths[1:]
	}
	if revision == "" || text.OneOf(revision, "HEAD @") {
		return
	}
	for _, file := range g.pathspecs(paths) {
		swept := strings.HasPrefix(file, foundMark)
		if file = path.Clean(file); !swept || g.Git(g.dir, "diff", "--name-only", "--end-of-options", revision, "--", file) != "" {
			g.write(file, "replace")
		}
	}
}
