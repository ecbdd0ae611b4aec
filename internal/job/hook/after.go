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
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/catalog/tool"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/dossier"
	"github.com/nofudge/nofudge/internal/judge/guard"
)

// maxContext is the length of the longest text that every host passes to its agent without cutting it.
const maxContext = 1900

// after answers the hook that follows a shell command. If the command ran tests and some failed, it
// writes their dossiers and points the agent at them.
func (c *hookCall) after() (host.Reply, error) {
	observed, ok := c.observeTestRun()
	if !ok {
		return host.Reply{}, nil
	}
	// A run of fix or gate holds this lock, since it owns the dossiers while it lasts.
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
	explained, err := session.ExplainObserved(observed)
	if err != nil || len(explained.Failures) == 0 {
		return host.Reply{}, err
	}
	return host.Reply{Context: c.listDossiers(explained.Failures)}, nil
}

// observeTestRun describes the run of this project's tests in the agent's command line. It returns
// false if there is none to explain.
func (c *hookCall) observeTestRun() (check.Observed, bool) {
	passedSilently := strings.TrimSpace(c.Output) == "" && c.ExitCode == 0
	mayHaveLogged := strings.Contains(c.Command, ">")
	if c.Command == "" || passedSilently && !mayHaveLogged {
		return check.Observed{}, false
	}
	// The line is read from the folder where it started, since its own cd may have moved the agent's shell.
	start := c.commandStart()
	atStart := *c
	atStart.Dir = cmp.Or(start.dir, c.Dir)
	outcome := atStart.judge()

	index := slices.IndexFunc(outcome.Commands, c.isTestCommand)
	if index < 0 || !c.settings().Hooks.Dossier {
		return check.Observed{}, false
	}
	// A later run of nofudge has reported newer results, and its dossiers must stay.
	if slices.ContainsFunc(outcome.Commands[index:], writesDossiers) {
		return check.Observed{}, false
	}
	command := outcome.Commands[index]
	dir, inProject := text.Under(c.repo.Root, locate.Resolve(command.Dir))
	if !inProject {
		return check.Observed{}, false
	}
	dir = filepath.ToSlash(dir)
	observed := check.Observed{
		Command: c.commandToRepeat(dir, command.Args),
		Dir:     dir,
		Files:   slices.Concat(outcome.Logs, reportFilesIn(dir, command.Args)),
		Began:   start.at,
	}
	if !outcome.ShowsOldLog {
		observed.Output = c.Output
	}
	// The line's exit code is that of the tests only if they come last. After &&, even that is not enough,
	// since an earlier command may have failed before the tests could start.
	isLast := index == len(outcome.Commands)-1
	if isLast && (index == 0 || !strings.Contains(c.Command, "&&")) {
		observed.ExitCode = c.ExitCode
	}
	return observed, true
}

// writesDossiers reports whether a command is one of nofudge's that explains failures.
func writesDossiers(command guard.Command) bool {
	explains := func(word string) bool { return text.OneOf(word, "check gate fix flake dossier") }
	return len(command.Args) > 0 && command.Args[0] == "nofudge" && slices.ContainsFunc(command.Args, explains)
}

// commandStart says when and where the command started, as far as that is known.
func (c *hookCall) commandStart() toolCall {
	digest := result.Digest(c.Command)
	for _, earlier := range slices.Backward(readCalls(c.turn().callsFile(), c.turn().began())) {
		if earlier.digest == digest {
			return earlier
		}
	}
	if c.Took > 0 {
		const hookDelay = 100 * time.Millisecond // the host takes a moment to start the hook
		return toolCall{at: time.Now().Add(-c.Took - hookDelay)}
	}
	return toolCall{}
}

// isTestCommand reports whether a command runs tests, or is a check that the project's settings name.
func (c *hookCall) isTestCommand(command guard.Command) bool {
	if tool.Identify(command.Args).RunsTests || startsWithCommand(command.Args, c.settings().Verify) {
		return true
	}
	for _, configured := range c.settings().Checks {
		if startsWithCommand(command.Args, configured.Command) {
			return true
		}
	}
	return false
}

// startsWithCommand reports whether args, whose program has no folder, start with the words of a command line.
func startsWithCommand(args []string, line string) bool {
	words := strings.Fields(line)
	if len(words) == 0 || len(words) > len(args) {
		return false
	}
	words[0] = path.Base(words[0])
	return slices.Equal(words, args[:len(words)])
}

// commandToRepeat returns a command line that runs args again in dir. A tool that is installed in
// node_modules gets npx in front, since it is not on PATH.
func (c *hookCall) commandToRepeat(dir string, args []string) string {
	if _, err := os.Stat(filepath.Join(c.repo.Root, dir, lang.NodeModules, ".bin", args[0])); err == nil {
		return "npx " + shell.Join(args...)
	}
	return shell.Join(args...)
}

// reportFilesIn lists the files of the project that a command's arguments name and that may be
// reports, as in --junitxml=out.xml.
func reportFilesIn(dir string, args []string) []string {
	var files []string
	for _, arg := range args {
		value := arg[strings.IndexByte(arg, '=')+1:] // the whole argument if it has no =
		file := path.Join(dir, value)
		if filepath.IsLocal(file) && text.OneOf(path.Ext(file), ".json .xml .tap") {
			files = append(files, file)
		}
	}
	return files
}

// listDossiers writes the message for the agent. It names one dossier for each cause, as many as fit.
func (c *hookCall) listDossiers(failures []result.Failure) string {
	const (
		advice = "Read the dossier before you change code: it has the error, the source, the evidence and " +
			"a command that reruns only that test. Fix the code, and leave the test as strong as it is.\n"
		roomForLastLine = 100
	)
	root := c.dossierRoot()
	message := messagePrefix + text.Plural(len(failures), "failure") + ". " + advice
	listed := 0
	for _, group := range dossier.Groups(failures) {
		entry := dossierEntry(root, group)
		if len(message)+len(entry)+len(root) > maxContext-roomForLastLine {
			break
		}
		message += entry
		listed += len(group.Failures)
	}
	if listed < len(failures) {
		message += "\nAll the dossiers are in " + root + path.Dir(failures[0].Dossier) + "/"
	}
	return strings.TrimSpace(message)
}

// dossierRoot goes before the path of a dossier. That is relative to the root, so an agent that is elsewhere
// needs the root too.
func (c *hookCall) dossierRoot() string {
	if c.Dir == c.repo.Root {
		return ""
	}
	return filepath.ToSlash(c.repo.Root) + "/"
}

// dossierEntry gives the dossier, the test and the error of the first failure in a group with one cause.
func dossierEntry(root string, group dossier.Group) string {
	first := group.Failures[0]
	test := text.Line(strings.TrimSpace(first.Where()+" "+first.Name()), 140)
	headline := text.Code(text.Line(group.Headline, 160))
	entry := "\n" + root + first.Dossier + "\n  " + test + "\n  " + headline + "\n"
	if others := len(group.Failures) - 1; others > 0 {
		entry += "  and " + text.Plural(others, "other") + " with this cause\n"
	}
	return entry
}
