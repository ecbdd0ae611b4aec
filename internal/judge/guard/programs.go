package guard

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"

	posix "github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"

	"mvdan.cc/sh/v3/expand"
)

// readers are programs that change no file, apart from their redirections.
const readers = "head tail wc stat file diff cmp tree du df ps date test [ true false : sleep jq uniq cut tr nl less more whoami uname id exit return wait shift trap umask " +
	"basename dirname printenv seq column md5sum sha256sum"

// run follows one command with its words expanded, and returns what it prints.
func (s *shell) run(args []string, stdin string) string {
	if s.steps++; len(args) == 0 || s.depth > maxDepth || s.steps > maxSteps {
		return unknown
	}
	s.depth++
	defer func() { s.depth-- }()
	if body := s.functions[args[0]]; body != nil {
		outer := s.params
		s.params = args[1:]
		delete(s.functions, args[0]) // a function may wrap the program that it is named after
		defer func() { s.params, s.functions[args[0]] = outer, body }()
		return s.statement(body, stdin)
	}
	if text, ok := s.aliases[args[0]]; ok {
		sub := s.fork()
		delete(sub.aliases, args[0])
		return sub.source(text+" "+posix.Join(args[1:]...), stdin)
	}
	name, rest := s.programName(args[0]), args[1:]
	s.ShowsOldLog = s.ShowsOldLog || text.OneOf(name, "cat tail head grep sed less") && slices.ContainsFunc(rest, func(arg string) bool {
		return text.OneOf(path.Ext(arg), ".log .out .txt .tap") && !slices.Contains(s.Logs, path.Clean(join(s.dir, arg)))
	})
	if out, ok := s.builtin(name, rest, stdin); ok {
		return out
	}
	if out, ok := s.unwrap(name, rest, stdin); ok {
		return out
	}
	if len(s.Commands) < 100 {
		s.Commands = append(s.Commands, Command{s.dir, append([]string{name}, rest...)})
	}
	switch {
	case name == "git":
		return s.git(rest, stdin)
	case strings.HasPrefix(name, "git-") && text.OneOf(name[4:], runsHooks):
		return s.git(append([]string{name[4:]}, rest...), stdin)
	case text.OneOf(name, "sh bash zsh dash ksh ash fish"):
		return s.interpret(rest, stdin)
	case name == "find":
		return s.find(rest)
	case name == "ls":
		return s.listed(rest)
	case text.OneOf(name, "grep rg"):
		return s.searched(rest, name == "rg")
	case text.OneOf(name, readers), s.writer(name, rest, stdin):
	default:
		s.Opaque = true
		if strings.Contains(args[0], "/") {
			s.script(args[0], rest, stdin, true)
		}
		s.tool(name, rest)
		s.inline(name, rest, stdin)
	}
	return unknown
}

// programName is a program's name without its folder, version or extension.
func (s *shell) programName(word string) string {
	if target, ok := s.links[path.Clean(join(s.dir, word))]; ok && strings.Contains(word, "/") {
		word = target
	}
	name, _, _ := strings.Cut(path.Base(word), "@")
	return strings.TrimSuffix(strings.ToLower(name), ".exe")
}

// builtin follows the commands that change the shell itself, or whose output later ones may use.
func (s *shell) builtin(name string, args []string, stdin string) (out string, known bool) {
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	switch name {
	case "cd", "pushd":
		s.dirs = append(slices.Clip(s.dirs), s.dir)
		if slices.Contains(args, "-") && len(s.dirs) > 1 {
			s.dir = s.dirs[len(s.dirs)-2]
		} else if dirs := s.glob(s.dir, append(operands, s.Home)[0]); len(dirs) > 0 {
			s.dir = path.Clean(dirs[0])
		}
	case "popd":
		if n := len(s.dirs); n > 0 {
			s.dir, s.dirs = s.dirs[n-1], s.dirs[:n-1]
		}
	case "export":
		for _, word := range operands {
			if name, value, ok := strings.Cut(word, "="); ok {
				s.export(name, value)
			}
		}
	case "unset":
		for _, name := range operands {
			s.vars[name] = expand.Variable{}
		}
	case "set":
		for i, arg := range args {
			if arg == "--" {
				s.params = args[i+1:]
				break
			} else if len(arg) > 1 && (arg[0] == '-' || arg[0] == '+') && (strings.Contains(arg, "a") || slices.Contains(args[i:], "allexport")) {
				s.exportAll = arg[0] == '-'
			}
		}
	case "read":
		for _, name := range operands {
			s.set(name, strings.TrimSpace(stdin))
		}
	case "alias":
		for _, word := range operands {
			if name, text, ok := strings.Cut(word, "="); ok {
				s.aliases[name] = text
			}
		}
	case "eval":
		return s.source(strings.Join(args, " "), stdin), true
	case "trap":
		s.fork().source(append(operands, "")[0], "")
	case "source", ".":
		if len(args) > 0 {
			return s.script(args[0], args[1:], stdin, false), true
		}
	default:
		return s.printer(name, args, operands, stdin)
	}
	return "", true
}

func (s *shell) printer(name string, args, operands []string, stdin string) (out string, known bool) {
	switch {
	case name == "echo":
		for len(args) > 0 && text.OneOf(args[0], "-n -e -E -ne -en") {
			args = args[1:]
		}
		return strings.ReplaceAll(strings.Join(args, " "), `\n`, "\n") + "\n", true
	case name == "printf":
		if len(args) > 0 && args[0] == "--" {
			args = args[1:]
		}
		if len(args) == 0 || strings.ContainsAny(args[0], "123456789*") && strings.Contains(args[0], "%") { // a width could be huge
			return unknown, true
		}
		for rest, used := args[1:], 1; used > 0 && len(out) < maxText; {
			more, n, _ := expand.Format(&expand.Config{}, args[0], rest) // a format that is not valid prints nothing
			if out, rest, used = out+more, rest[min(n, len(rest)):], n; len(rest) == 0 {
				break
			}
		}
	case name == "cat":
		if len(operands) == 0 {
			return stdin, true
		}
		for _, file := range operands[:min(len(operands), 8)] {
			out += s.content(join(s.dir, file))
		}
	case name == "pwd":
		return s.dir + "\n", true
	case name == "mktemp":
		return temporary + "\n", true
	case text.OneOf(name, "realpath readlink") && len(operands) == 1:
		return s.Resolve(join(s.dir, operands[0])) + "\n", true
	case text.OneOf(name, "which type") || name == "command" && len(args) > 0 && text.OneOf(args[0], "-v -V"):
		return strings.Join(operands, "\n") + "\n", true
	case name == "base64" && len(operands) == 0 && len(args) > 0:
		decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(stdin)) // what is not valid decodes to nothing
		return string(decoded), true
	default:
		return "", false
	}
	return out, true
}

// unwrap follows a program that only runs another.
func (s *shell) unwrap(name string, args []string, stdin string) (out string, known bool) {
	switch {
	case name == "xargs":
		return s.xargs(args, stdin), true
	case text.OneOf(name, "su script flock") && slices.ContainsFunc(args[:max(0, len(args)-1)], isCommandFlag):
		return s.child(nil).source(args[slices.IndexFunc(args, isCommandFlag)+1], stdin), true
	case len(args) > 1 && (text.OneOf(name, "npm pnpm yarn bun bundle mise direnv") && text.OneOf(args[0], "exec dlx x") || text.OneOf(name, "uv poetry pipx pdm pipenv") && args[0] == "run" || name == "go" && args[0] == "tool"):
		name, args = "npx", args[1:]
	case len(args) > 1 && text.OneOf(name, "pnpm yarn bun") && text.OneOf(args[0], "husky lefthook nofudge"):
		name = "npx"
	}
	valued, skip, ok := posix.Wrapper(name)
	if !ok {
		return "", false
	}
	if !text.OneOf(name, "command builtin") {
		s = s.fork()
	}
	for ; len(args) > 0; args = args[1:] {
		flag, value, attached := strings.Cut(args[0], "=")
		switch {
		case text.OneOf(flag, valued) && !attached && len(args) > 1:
			value, args = args[1], args[1:]
		case len(flag) > 2 && text.OneOf(flag[:2], valued):
			flag, value = flag[:2], args[0][2:]
		case attached && !strings.HasPrefix(flag, "-") && text.OneOf(name, "env cross-env sudo"):
			s.export(flag, value)
			continue
		case !strings.HasPrefix(flag, "-"):
			if skip--; skip < 0 {
				if name == "watch" {
					return s.source(strings.Join(args, " "), stdin), true
				}
				return s.run(args, stdin), true
			}
		}
		switch {
		case name == "env" && text.OneOf(flag, "-i - --ignore-environment"):
			clear(s.vars)
		case name == "env" && text.OneOf(flag, "-u --unset"):
			s.vars[value] = expand.Variable{}
		case name == "env" && text.OneOf(flag, "-C --chdir"):
			s.dir = path.Clean(join(s.dir, value))
		case name == "env" && text.OneOf(flag, "-S --split-string"), name == "npx" && text.OneOf(flag, "-c --call"):
			return s.source(value+" "+posix.Join(args[1:]...), stdin), true
		}
	}
	return unknown, true
}

// isCommandFlag reports whether a cluster of short options has -c.
func isCommandFlag(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.Contains(arg, "c")
}

func (s *shell) xargs(args []string, stdin string) string {
	placeholder := ""
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		flag, value := args[0], ""
		if args = args[1:]; text.OneOf(flag, "-n -I -P -L -d -E -s -a") && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		if strings.HasPrefix(flag, "-I") {
			placeholder = flag[2:] + value
		} else if flag == "-i" {
			placeholder = "{}"
		}
	}
	items := strings.FieldsFunc(stdin, func(r rune) bool { return r == '\n' || r == 0 || placeholder == "" && (r == ' ' || r == '\t') })
	if len(args) == 0 {
		return stdin
	}
	if placeholder == "" {
		return s.fork().run(slices.Concat(args, items), "")
	}
	s.runForEach(args, placeholder, items)
	return unknown
}

func (s *shell) runForEach(args []string, placeholder string, items []string) {
	if len(items) == 0 {
		items = []string{unknown}
	}
	for _, item := range items[:min(len(items), 100)] {
		filled := make([]string, len(args))
		for i, arg := range args {
			filled[i] = strings.ReplaceAll(arg, placeholder, item)
		}
		s.fork().run(filled, "")
	}
}

// interpret follows a shell that is started as a program.
func (s *shell) interpret(args []string, stdin string) string {
	fromArgument, fromInput := false, false
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+")) {
		flag := args[0]
		short := !strings.HasPrefix(flag, "--")
		if args = args[1:]; len(args) > 0 && (short && strings.ContainsAny(flag, "oO") || text.OneOf(flag, "--rcfile --init-file")) {
			args = args[1:]
		}
		if short && flag[0] == '-' && strings.Contains(flag, "n") || text.OneOf(flag, "--version --help") {
			return unknown
		}
		fromArgument, fromInput = fromArgument || isCommandFlag(flag), fromInput || short && strings.Contains(flag, "s")
	}
	switch {
	case fromArgument && len(args) > 0:
		return s.child(args[min(2, len(args)):]).source(args[0], stdin)
	case len(args) > 0 && !fromInput:
		s.Commands = append(s.Commands, Command{s.dir, args})
		return s.script(args[0], args[1:], stdin, true)
	case stdin == "" && s.BlindToInput:
		s.object(Objection{Rule: SkipHooks, What: "This would open a shell, and what is typed into one reaches no hook.", Instead: "Run each command as a call of its own."})
	}
	s.Opaque = s.Opaque || isUnknown(stdin)
	return s.child(args).source(stdin, "")
}

// script follows a file that the agent wrote. The project's own scripts are taken as they are.
func (s *shell) script(name string, args []string, stdin string, asProgram bool) string {
	file := path.Clean(join(s.dir, name))
	text, ours := s.written[file]
	if !ours && !isUnknown(file) && s.IsFresh(file) {
		text = s.Read(file)
	}
	if first, _, _ := strings.Cut(text, "\n"); text == "" || strings.HasPrefix(first, "#!") && !strings.Contains(first, "sh") || strings.Contains(text, "\x00") {
		s.Opaque = true
		return unknown
	}
	if asProgram {
		s = s.child(args)
	}
	return s.source(text, stdin)
}

// tool judges the programs that manage hooks, and nofudge itself.
func (s *shell) tool(name string, args []string) {
	if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		return
	}
	if len(args) > 1 && (strings.HasPrefix(name, "python") && args[0] == "-m" || name == "go" && args[0] == "run") {
		name, args = s.programName(args[1]), args[2:]
	}
	verb := ""
	for i := 0; i < len(args) && verb == ""; i++ {
		if text.OneOf(args[i], "-C --directory") {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			verb = args[i]
		}
	}
	target := verb
	if at := slices.Index(args, verb); verb == "run" && at+1 < len(args) {
		target = args[at+1]
	}
	switch {
	case text.OneOf(name, "npm pnpm yarn") && verb == "version" && len(args) > 1 && !slices.Contains(args, "--no-git-tag-version"): // it makes a commit
		if s.fork().git([]string{"commit"}, ""); slices.Contains(args, "--no-commit-hooks") {
			s.skips("`--no-commit-hooks` makes `%s version` skip the git hooks.", name)
		}
	case text.OneOf(name, "cz git-cz"), text.OneOf(name, "npm pnpm yarn bun make just") && text.OneOf(target, "commit cz push release"): // going by its name, it runs hooks
		s.fork().git([]string{"commit"}, "")
	case text.OneOf(name, "husky lefthook pre-commit pre_commit prek overcommit") && (verb == "uninstall" || slices.Contains(args, "--uninstall")):
		s.object(Objection{Rule: RemoveHooks, What: quote(name+" uninstall") + " would switch the git hooks off.",
			Instead: "Leave the hooks in place. If one fails, fix what it reports; if it cannot be fixed, stop and tell the user."})
	case name == "husky" && text.OneOf(verb, "add set") && len(args) > 1:
		s.write(join(s.dir, args[1]), "edit")
	case name == "nofudge" && (text.OneOf(verb, "waive hook") || verb == "allow" && !slices.Contains(args, "--list")):
		s.approves(quote("nofudge "+verb) + " is not for agents.")
	case name == "nofudge" && text.OneOf(verb, "fix stop") && slices.ContainsFunc(args, func(arg string) bool {
		return text.OneOf(strings.Split(arg, "=")[0], "--skip --abandon --retry --clear")
	}):
		s.approves("Retrying, skipping or abandoning a run, and clearing a stop, are for a person to choose.")
	case name == "nofudge" && verb == "quarantine" && slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--expires") }):
		s.write(s.Root+"/nofudge.toml", "edit")
	case name == "nofudge" && verb == "init" && slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--remove") }) && !slices.Contains(args, "--dry-run"):
		s.approves("`nofudge init --remove` would take the guard away.")
	case text.OneOf(name, "gh glab") && slices.ContainsFunc(args, func(arg string) bool {
		return strings.Contains("\n"+arg, "\n/nofudge waive ") || strings.Contains(arg, "=/nofudge waive ")
	}):
		s.approves("This comment would waive a finding in the user's name.")
	}
}
