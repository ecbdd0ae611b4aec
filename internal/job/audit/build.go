package audit

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/nofudge/nofudge/internal/adapter/project"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/edit"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/audit"
	"github.com/nofudge/nofudge/templates"
)

// Built is a fix for a loop.
type Built struct {
	Name    string      `json:"name"`
	Changed []edit.Edit `json:"changed"`
	// Steps are what only the user can do.
	Steps []string `json:"steps"`
}

type builder struct {
	*audit.Project
	Built
	workspace check.Workspace
	commands  []audit.Command
	// err is the first thing that went wrong. Nothing is written then.
	err error
}

// Buildable lists what Build takes.
func Buildable() []string { return append(audit.Names(), "checks", "proof") }

// Build works out the first fix for a loop, and unless dry is true, writes it. It only adds.
func Build(workspace check.Workspace, name string, dry bool) (Built, error) {
	b := &builder{Project: Open(workspace), Built: Built{name, []edit.Edit{}, []string{}}, workspace: workspace}
	b.commands = b.Working()
	build := map[string]func(){
		audit.AgentRules: b.agentRules, audit.StaticChecks: b.namedChecks, audit.GitHooks: b.gitHooks, audit.EndToEnd: b.endToEnd, audit.FailureOutput: b.failureOutput,
		audit.CI: b.ci, audit.Nightly: b.nightly, audit.Smoke: b.smoke, "checks": b.namedChecks, "proof": b.proof,
	}[name]
	if near := text.Nearest(name, Buildable()); build == nil && near != "" {
		return b.Built, fmt.Errorf("there is no loop %q; did you mean %s?", name, near)
	} else if build == nil {
		return b.Built, fmt.Errorf("there is no loop %q; name one of %s", name, strings.Join(Buildable(), ", "))
	}
	if build(); b.err != nil {
		return b.Built, fmt.Errorf("cannot build %s: %w", name, b.err)
	}
	for _, e := range b.Changed {
		if !dry {
			if err := e.Apply(workspace.Root); err != nil {
				return b.Built, fmt.Errorf("cannot write %s: %w", e.Path, err)
			}
		}
	}
	return b.Built, nil
}

func (b *builder) fail(why string) {
	if b.err == nil {
		b.err = errors.New(why)
	}
}

func (b *builder) change(file string, change func(string) (string, error)) {
	if e, err := edit.Plan(b.workspace.Root, file, change); err != nil {
		b.fail(file + ": " + err.Error())
	} else if e.How != "" {
		b.Changed = append(b.Changed, e)
	}
}

// create adds a file, and leaves one that is there as it is.
func (b *builder) create(file, content string) {
	b.change(file, func(old string) (string, error) {
		if old != "" && old != content {
			b.Steps = append(b.Steps, file+" is there already, and was left as it is")
			return old, nil
		}
		return content, nil
	})
}

// add puts a paragraph at the end of a file, unless the file has its sign.
func (b *builder) add(file, sign, paragraph string) {
	b.change(file, func(old string) (string, error) {
		if strings.Contains(old, sign) {
			return old, nil
		}
		return edit.Appended(old, paragraph), nil
	})
}

func template(name string) string {
	data, _ := templates.Audit.ReadFile("audit/" + name) // it is embedded
	return string(data)
}

// lines returns the commands of some kinds, for a shell at the root.
func (b *builder) lines(kinds ...string) (lines []string) {
	for _, c := range b.commands {
		if slices.Contains(kinds, c.Kind) {
			lines = append(lines, c.FromRoot())
		}
	}
	return lines
}

func (b *builder) agentRules() {
	said := "## What green means\n\nWork is done when these pass, from the repository root:\n\n"
	for _, line := range b.lines("static", "tests", "e2e") {
		said += "- " + text.Code(line) + "\n"
	}
	if len(b.commands) == 0 {
		said += "- `nofudge gate`\n"
		b.Steps = append(b.Steps, "the project has no checks yet; once it has, name them in "+config.File+", or nofudge gate has nothing to run")
	}
	file := append(slices.DeleteFunc(b.RulesFiles(), func(file string) bool {
		return strings.Contains(file, "/rules/") || strings.Contains(file, "/instructions/")
	}), "AGENTS.md")
	if slices.Contains(b.Files, "AGENTS.md") {
		file[0] = "AGENTS.md"
	}
	b.add(file[0], said, said+"\nWhen one fails, fix the code. Never skip a test, loosen an assertion or a check, or bypass a git hook. If that cannot be done, stop and say why.\n")
}

func (b *builder) namedChecks() {
	if len(b.commands) == 0 {
		b.fail("the project shows no command that checks it; add a test or a linter first")
	}
	b.change(config.File, func(old string) (string, error) {
		settings, err := config.Parse([]byte(old))
		if err != nil {
			return "", err
		} else if settings.Verify != "" {
			return "", errors.New("it has verify, which cannot go with named checks; move that into a [[check]] first")
		}
		for _, c := range b.commands {
			tier := b.fitToThisMachine(&c)
			if slices.ContainsFunc(settings.Checks, func(known config.Check) bool {
				return known.Name == c.Name || known.Command == c.Line && known.Dir == c.Dir
			}) {
				continue
			}
			table, _ := toml.Marshal(struct { // it holds only text
				Name    string `toml:"name"`
				Command string `toml:"command"`
				Dir     string `toml:"dir,omitempty"`
				Tier    string `toml:"tier,omitempty"`
			}{c.Name, c.Line, map[bool]string{true: c.Dir}[c.Dir != "."], tier})
			old = edit.Appended(old, "[[check]]\n"+string(table))
		}
		_, err = config.Parse([]byte(old))
		return old, err
	})
	if linter := b.Main().Linter; linter != "" && b.Name == audit.StaticChecks {
		b.Steps = append(b.Steps, "this uses only what the project has; "+linter+" would find more")
	}
}

// fitToThisMachine returns a check's tier. It keeps nofudge check working: tests whose program is
// not installed get the command that ran them so far, and any other such check is left to CI.
func (b *builder) fitToThisMachine(c *audit.Command) (tier string) {
	program, _, _ := strings.Cut(c.Line, " ")
	absent := regexp.MustCompile(`^[\w-]+$`).MatchString(program) && program != "cd" && !proc.OnPath(program)
	found, _, _ := project.Detect(b.workspace.Root, c.Dir) // a broken manifest offers nothing
	switch {
	case absent && c.Kind == "tests" && found.Dir == c.Dir:
		c.Line = cmp.Or(found.Command, c.Line)
	case absent && c.Kind == "static":
		b.Steps = append(b.Steps, fmt.Sprintf("%s is not installed here, so the check %s has the tier ci; install it, and make that edit", program, c.Name))
		return "ci"
	case c.Kind == "e2e", strings.Contains(c.Line, "pre-commit run"): // that rewrites files
		return "ci"
	}
	return map[string]string{"static": "edit"}[c.Kind]
}
