package hook

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/dossier"
	"github.com/nofudge/nofudge/internal/judge/guard"
)

// maxContext is what every host passes on whole.
const maxContext = 1900

// after points the agent at the dossiers of a test command that failed.
func (c *call) after() (host.Reply, error) {
	if c.Command == "" || strings.TrimSpace(c.Output) == "" && c.ExitCode == 0 && !strings.Contains(c.Command, ">") {
		return host.Reply{}, nil
	}
	// By now the working directory may have followed the command's own cd.
	started, began := *c, c.startOf()
	started.Dir = cmp.Or(began.dir, c.Dir)
	outcome := started.judge()
	i := slices.IndexFunc(outcome.Commands, func(cmd guard.Command) bool { return runsTests(cmd.Args) || c.isVerify(cmd.Args) })
	if i < 0 || !c.settings().Hooks.Dossier {
		return host.Reply{}, nil
	}
	dir, inside := text.Under(c.repo.Root, locate.Resolve(outcome.Commands[i].Dir))
	if !inside {
		return host.Reply{}, nil // the tests of another project are not this one's concern
	}
	observed := check.Observed{Command: shell.Join(outcome.Commands[i].Args...), Dir: filepath.ToSlash(dir), Files: outcome.Logs, Output: c.Output, Began: began.at}
	if outcome.ShowsOldLog {
		observed.Output = ""
	}
	if _, err := os.Stat(filepath.Join(c.repo.Root, dir, "node_modules", ".bin", outcome.Commands[i].Args[0])); err == nil {
		observed.Command = "npx " + observed.Command
	}
	// After a list or a pipe, the exit code may be that of another command.
	if i == len(outcome.Commands)-1 && (i == 0 || !strings.Contains(c.Command, "&&")) {
		observed.ExitCode = c.ExitCode
	}
	for _, arg := range outcome.Commands[i].Args {
		if name := path.Join(observed.Dir, arg[strings.IndexByte(arg, '=')+1:]); filepath.IsLocal(name) && slices.Contains([]string{".json", ".xml", ".tap"}, path.Ext(name)) {
			observed.Files = append(observed.Files, name)
		}
	}
	// A run of fix or gate owns the dossiers while it lasts.
	unlock, err := store.Lock(c.repo.Dir)
	if err != nil {
		return host.Reply{}, err
	}
	defer unlock()
	session, err := check.NewSession(c.repo.Root)
	if err != nil {
		return host.Reply{}, err
	}
	defer session.Close()
	reading, err := session.Explain(observed)
	if err != nil || len(reading.Failures) == 0 {
		return host.Reply{}, err
	}
	return host.Reply{Context: c.pointAt(reading.Failures)}, nil
}

// startOf says when and where the command started, as far as that is known.
func (c *call) startOf() toolCall {
	for _, earlier := range slices.Backward(readCalls(c.turn().stem+".calls", c.turn().began())) {
		if earlier.digest == result.Digest(c.Command) {
			return earlier
		}
	}
	if c.Took > 0 {
		return toolCall{at: time.Now().Add(-c.Took - 100*time.Millisecond)} // the host takes a moment to start the hook
	}
	return toolCall{}
}

func (c *call) pointAt(failures []result.Failure) string {
	said := prefix + text.Plural(len(failures), "failure") + ". Read the dossier before you change code: it has the error, the source, the evidence and a command that reruns only that test. " +
		"Fix the code, and leave the test as strong as it is.\n"
	root := ""
	if c.Dir != c.repo.Root {
		root = filepath.ToSlash(c.repo.Root) + "/"
	}
	shown := 0
	for _, group := range dossier.Groups(failures) {
		f := group.Failures[0]
		entry := "\n" + root + f.Dossier + "\n  " + text.Line(strings.TrimSpace(f.Where()+" "+f.Name()), 140) + "\n  " + text.Code(text.Line(group.Headline, 160)) + "\n"
		if others := len(group.Failures) - 1; others > 0 {
			entry += "  and " + text.Plural(others, "other") + " with this cause\n"
		}
		if len(said)+len(entry)+len(root) > maxContext-100 {
			break
		}
		said, shown = said+entry, shown+len(group.Failures)
	}
	if shown < len(failures) {
		said += "\nAll the dossiers are in " + root + path.Dir(failures[0].Dossier) + "/"
	}
	return strings.TrimSpace(said)
}

// isVerify reports whether a command is one that the settings name.
func (c *call) isVerify(args []string) bool {
	commands := []string{c.settings().Verify}
	for _, each := range c.settings().Checks {
		commands = append(commands, each.Command)
	}
	return slices.ContainsFunc(commands, func(command string) bool {
		words := strings.Fields(command)
		return len(words) > 0 && slices.Equal(append([]string{path.Base(words[0])}, words[1:]...), args[:min(len(args), len(words))])
	})
}

// tasksOf returns the words that may name a script or a target, and not a folder or a package.
func tasksOf(args []string) (tasks []string) {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case slices.Contains(strings.Fields("--prefix -w --workspace workspace --filter -F -C --dir --directory --cwd -f --file -pl -p -x"), arg):
			i++
		case !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") && arg != "run" && arg != "run-script":
			tasks = append(tasks, arg)
		}
	}
	return tasks
}

// runsTests reports whether a command starts a test runner, or a script that is named for tests.
func runsTests(args []string) bool {
	isTask := func(word string) bool {
		return slices.ContainsFunc(strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(":-_./", r) }), func(part string) bool {
			return slices.Contains([]string{"test", "tests", "e2e", "spec", "jest", "vitest", "pytest"}, part)
		})
	}
	has := func(words ...string) bool {
		return slices.ContainsFunc(args[1:], func(arg string) bool { return slices.Contains(words, arg) })
	}
	switch name := strings.TrimRight(path.Base(args[0]), "0123456789."); name {
	case "jest", "vitest", "mocha", "ava", "tap", "jasmine", "pytest", "py.test", "tox", "nox", "rspec", "gotestsum", "ctest", "phpunit":
		return !has("--version", "--help")
	case "go", "cargo", "dotnet", "playwright", "deno", "swift", "mix", "rails", "react-scripts", "ng", "bazel":
		return has("test", "nextest")
	case "node", "tsx":
		return has("--test")
	case "python":
		return has("pytest", "unittest") || has("manage.py") && has("test")
	case "npm", "pnpm", "yarn", "bun":
		script := append(tasksOf(args[1:]), "")[0]
		return isTask(script) || script == "t"
	case "make", "just", "task", "rake", "turbo", "nx", "mvn", "mvnw", "gradle", "gradlew":
		return slices.ContainsFunc(tasksOf(args[1:]), isTask) || has("check", "verify")
	default:
		return strings.HasSuffix(name, ".sh") && isTask(name)
	}
}
