package install

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/bundle"
	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/hook"
	"github.com/nofudge/nofudge/internal/judge/stages"
)

// Status is how one part of a set-up stands.
type Status string

// The statuses. Only a Problem fails the command.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Problem Status = "problem"
)

// Diagnosis is one part of a set-up, with what to do about it.
type Diagnosis struct {
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Next    string `json:"next,omitempty"`
}

func working(name, message string) Diagnosis {
	return Diagnosis{Name: name, Status: OK, Message: message}
}

func warning(name, message, next string) Diagnosis {
	return Diagnosis{Name: name, Status: Warning, Message: message, Next: next}
}

func problem(name, message, next string) Diagnosis {
	return Diagnosis{Name: name, Status: Problem, Message: message, Next: next}
}

// Doctor says what works in a project. It runs none of the project's commands.
func Doctor(workspace check.Workspace) []Diagnosis {
	var found []Diagnosis
	settings, err := config.Load(workspace.Root)
	if err != nil {
		const next = "correct the file; until then the hooks use the defaults"
		found = append(found, problem("settings", err.Error(), next))
	} else {
		found = append(found, examineChecks(workspace, settings)...)
	}
	found = append(found, examineBundles(workspace.Root)...)
	repo, err := workspace.Repo("the hooks keep their records in the git directory")
	if err != nil {
		message, next, _ := strings.Cut(err.Error(), "\n")
		return append(found, problem("git", message, next))
	}
	return slices.Concat(found, examineHosts(repo, settings), examineGitHooks(repo), examineHookRecords(repo))
}

// examineChecks examines the commands that verify the project.
func examineChecks(workspace check.Workspace, settings config.Config) []Diagnosis {
	selection, err := workspace.Select(settings, check.Request{Tier: config.TierCI})
	if err != nil {
		return []Diagnosis{problem("verify", text.FirstLine(err.Error()), `set verify = "COMMAND" in `+config.File)}
	}
	read := func(name string) []byte { return readFile(workspace.Root, name) }
	var found []Diagnosis
	for _, c := range selection.Checks {
		name := "verify"
		if c.IsListed() {
			name += " " + c.Name
		}
		whyTrivial := stages.CannotFail(c.Command, c.Dir, read)
		missing := missingProgram(c.Command)
		switch {
		case whyTrivial != "":
			const next = "name a command that exits non-zero when the project is broken"
			found = append(found, problem(name, c.Command+" is trivial: "+whyTrivial, next))
		case missing != "":
			next := "install it, or name another command in " + config.File
			found = append(found, problem(name, c.Command+" needs "+missing+", which is not on PATH", next))
		default:
			found = append(found, working(name, c.Command+", from "+selection.Source))
		}
	}
	for _, skipped := range selection.NotRun {
		found = append(found, warning("verify "+skipped.Name, "it does not run: "+skipped.Why, ""))
	}
	for _, note := range selection.Notes {
		found = append(found, warning("settings", note, "move them there"))
	}
	return found
}

// missingProgram returns the first word of a command, if it is the plain name of a program that is not on PATH.
func missingProgram(command string) string {
	words := strings.Fields(command)
	if len(words) == 0 {
		return ""
	}
	first := words[0]
	isPlainName := !strings.ContainsAny(first, `=/({$"'`)
	isShellWord := text.OneOf(first, "cd set export if for source . exec !")
	if !isPlainName || isShellWord || proc.OnPath(first) {
		return ""
	}
	return first
}

func examineBundles(root string) []Diagnosis {
	var found []Diagnosis
	for _, dir := range bundle.All(root) {
		b, err := bundle.Load(root, dir)
		if err != nil {
			found = append(found, warning("bundle", text.FirstLine(err.Error()), "correct it, or remove the bundle"))
			continue
		}
		if findings := b.Lint(root); len(findings) > 0 {
			last := findings[len(findings)-1]
			found = append(found, warning("bundle", dir+": "+last.Message, "nofudge loop lint"))
		}
	}
	return found
}

func examineHosts(repo git.Repo, settings config.Config) []Diagnosis {
	var found []Diagnosis
	var installed []host.Host
	for _, h := range host.All() {
		switch {
		case h.InstalledIn(repo.Root):
			installed = append(installed, h)
			found = append(found, examineHost(repo, h))
		case !hook.LastFired(repo, h.Name, host.Start).IsZero(): // Only a plugin has that hook.
			diagnosis := examineFirings(repo, h)
			diagnosis.Message = "through the plugin, " + diagnosis.Message
			found = append(found, diagnosis)
		case h.UsedIn(repo.Root) || h.OnPath():
			found = append(found, warning(h.Name, h.Title+" has no hooks here", "nofudge init --host "+h.Name))
		}
		if h.Name == settings.Agent && !h.OnPath() {
			message := config.File + " names " + h.Name + ", and " + h.Program + " is not on PATH"
			found = append(found, problem("agent", message, "install it, or name another"))
		}
	}
	if _, err := host.Named(settings.Agent); err != nil && settings.Agent != "" {
		found = append(found, problem("agent", err.Error(), "correct agent in "+config.File))
	}
	if len(found) == 0 {
		return []Diagnosis{warning("hosts", noHostFound, "install one, and run nofudge init")}
	}
	if len(installed) > 0 {
		found = append(found, examineInstalledFiles(repo, installed)...)
		if settings.Hooks.IsValid() { // Settings that cannot be read are reported as such.
			found = append(found, working("stop hook", settings.DescribeStop()))
		}
	}
	return found
}

// examineInstalledFiles checks that the hooks can start nofudge, and that init would change nothing.
func examineInstalledFiles(repo git.Repo, installed []host.Host) []Diagnosis {
	var found []Diagnosis
	if why, next := WhyUnreachable(repo.Root, installed); why != "" {
		found = append(found, problem("PATH", why+", so the hooks do nothing", next))
	}
	plan, err := NewPlan(repo, installed, nil, true)
	if err != nil {
		const next = "correct the file; a host may ignore all of it, and say nothing"
		return append(found, problem("files", text.FirstLine(err.Error()), next))
	}
	for _, e := range plan.Edits {
		message := e.Path + " is stale: it is not as this version of nofudge writes it"
		found = append(found, problem("files", message, "nofudge init"))
	}
	return found
}

// examineHost says whether a host that has nofudge's hooks runs them.
func examineHost(repo git.Repo, h host.Host) Diagnosis {
	localFile := strings.TrimSuffix(h.Setup.File, ".json") + ".local.json"
	for _, file := range []string{h.Setup.File, localFile} {
		withoutSpace := strings.Join(strings.Fields(string(readFile(repo.Root, file))), "")
		if strings.Contains(withoutSpace, `"disableAllHooks":true`) {
			return problem(h.Name, file+" sets disableAllHooks", "remove that setting")
		}
	}
	mainCheckout := filepath.Dir(repo.CommonDir())
	isLinkedWorkTree := repo.CommonDir() != repo.Dir
	if h.Setup.FromMainCheckout && isLinkedWorkTree && !h.InstalledIn(mainCheckout) {
		message := h.Title + " takes its hooks from the main checkout, which has none"
		return problem(h.Name, message, "run nofudge init in "+mainCheckout)
	}
	return examineFirings(repo, h)
}

func examineFirings(repo git.Repo, h host.Host) Diagnosis {
	message, allFired := describeFirings(repo, h)
	if allFired {
		return working(h.Name, message)
	}
	next := "have " + h.Title + " run a command here"
	// If one hook has fired, the host does load them, and its steps for that would mislead.
	if len(h.Setup.Steps) > 0 && hook.LastFired(repo, h.Name, host.Before).IsZero() {
		next += "; " + h.Setup.Steps[0]
	}
	return warning(h.Name, message, next)
}

// describeFirings says when each of a host's three hooks last ran, and understood its input.
func describeFirings(repo git.Repo, h host.Host) (message string, allFired bool) {
	hooks := []struct {
		name   string
		moment host.Moment
	}{
		{name: "guard", moment: host.Before},
		{name: "dossier", moment: host.After},
		{name: "stop", moment: host.Stop},
	}
	var parts []string
	allFired = true
	for _, each := range hooks {
		at := hook.LastFired(repo, h.Name, each.moment)
		if at.IsZero() {
			parts = append(parts, each.name+" has never fired")
			allFired = false
		} else {
			parts = append(parts, each.name+" fired "+at.Format("Jan 2 15:04"))
		}
	}
	return strings.Join(parts, ", "), allFired
}

// examineHookRecords warns of recent lines in the hooks' log, and of what a person has told the guard to allow.
func examineHookRecords(repo git.Repo) []Diagnosis {
	const week = 7 * 24 * time.Hour
	var found []Diagnosis
	if logged := hook.LogEntriesSince(repo, time.Now().Add(-week)); len(logged) > 0 {
		last := text.Line(logged[len(logged)-1], 200)
		message := text.Plural(len(logged), "line") + " this week, the last from " + last
		found = append(found, warning("hook log", message, "read "+hook.LogPath(repo)))
	}
	for _, allowed := range hook.Allowances(repo) {
		message := allowed.Rule + allowed.Path + " is open until " + allowed.Until.Local().Format(time.DateTime)
		found = append(found, warning("guard", message, "nofudge allow --revoke closes it"))
	}
	return found
}
