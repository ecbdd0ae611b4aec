package audit

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	texttemplate "text/template"

	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/audit"
	"github.com/nofudge/nofudge/templates"
)

type action struct{ Uses, With string }

// pipeline is what the templates of a CI system are filled with.
type pipeline struct {
	Actions []action
	Image   string
	Install []string
	// Staged is true for a GitLab pipeline that names its own stages.
	Staged         bool
	InstallNofudge string
	// Beside run before the gate, whose arguments are Gate. Slow run at night.
	Beside, Slow []string
	Gate         string
	// Smoke is the check in SmokeDir, and Browser is true if it needs one.
	Smoke, SmokeDir string
	Browser         bool
}

// yamlText writes a scalar, with quotes only where it needs them.
func yamlText(s string) string {
	if s = strings.TrimSpace(s); regexp.MustCompile(`^[\w./(][^#\n]*$`).MatchString(s) && !strings.Contains(s, ": ") && !strings.HasSuffix(s, ":") {
		return s
	}
	return text.JSON(s)
}

func (b *builder) render(name string, data any) string {
	t := texttemplate.New(path.Base(name)).Delims("<<", ">>").Funcs(texttemplate.FuncMap{
		"yaml": yamlText,
		"indent": func(n int, s string) string {
			return strings.ReplaceAll(strings.TrimSpace(s), "\n", "\n"+strings.Repeat(" ", n))
		},
	})
	var out strings.Builder
	t, err := t.ParseFS(templates.Audit, "audit/"+path.Dir(name)+"/*.tmpl")
	if err == nil {
		err = t.Execute(&out, data)
	}
	if err != nil {
		b.fail(err.Error())
	}
	return out.String()
}

// system is the CI system that the project has, or that its remote points to.
func (b *builder) system() string {
	remote := ""
	if repo, err := b.workspace.Repo(""); err == nil {
		remote, _ = repo.Output("config", "remote.origin.url") // there may be none
	}
	switch {
	case len(b.Find(`^\.github/workflows/`)) > 0:
	case slices.Contains(b.Files, ".gitlab-ci.yml"), strings.Contains(remote, "gitlab"):
		return "gitlab"
	case len(b.Find(`^azure-pipelines`)) > 0, strings.Contains(remote, "dev.azure.com"):
		return "azure"
	}
	return "github"
}

func (b *builder) newPipeline(withBrowser bool) pipeline {
	p := pipeline{InstallNofudge: strings.TrimPrefix(template("install.sh"), "# shellcheck shell=sh\n"), Staged: regexp.MustCompile(`(?m)^stages:`).Match(b.Read(".gitlab-ci.yml"))}
	for _, stack := range b.Stacks {
		pinned := func(key, usual string, files ...string) string {
			if i := slices.IndexFunc(files, func(file string) bool { return slices.Contains(b.Files, path.Join(stack.Dir, file)) }); i >= 0 {
				return key + "-file: " + yamlText(path.Join(stack.Dir, files[i]))
			}
			return key + ": " + usual
		}
		a, image := map[string]action{
			"go": {"actions/setup-go@v6", pinned("go-version", "stable", "go.mod")}, "node": {"actions/setup-node@v5", pinned("node-version", "lts/*", ".nvmrc", ".node-version")},
			"python": {"actions/setup-python@v6", pinned("python-version", `"3.x"`, ".python-version")}, "ruby": {"ruby/setup-ruby@v1", map[bool]string{false: "ruby-version: ruby"}[slices.Contains(b.Files, ".ruby-version")]},
			"jvm": {"actions/setup-java@v5", "distribution: temurin\n          java-version: \"21\""}, "dotnet": {"actions/setup-dotnet@v5", map[bool]string{false: "dotnet-version: 10.0.x"}[slices.Contains(b.Files, "global.json")]},
		}[stack.Name], map[string]string{"go": "golang", "node": "node:lts", "python": "python", "ruby": "ruby", "rust": "rust", "jvm": "maven:3-eclipse-temurin-21", "dotnet": "mcr.microsoft.com/dotnet/sdk"}[stack.Name]
		if p.Image = cmp.Or(p.Image, image); a.Uses != "" && !slices.ContainsFunc(p.Actions, func(old action) bool { return old.Uses == a.Uses }) {
			p.Actions = append(p.Actions, a)
		}
		if stack.Install != "" {
			p.Install = append(p.Install, within(stack.Dir, stack.Install))
		}
		if withBrowser && stack.Name == "node" && b.PlaywrightConfig() != "" {
			p.Install = append(p.Install, within(stack.Dir, stack.Exec+" playwright install --with-deps"))
		}
	}
	if slices.ContainsFunc(b.lines("static"), func(line string) bool { return strings.Contains(line, "golangci-lint") }) {
		p.Install = append(p.Install, "go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@latest")
	}
	p.Image = cmp.Or(p.Image, "golang")
	return p
}

// within runs a command in a folder, and leaves the shell where it was.
func within(dir, command string) string {
	if dir == "." {
		return command
	}
	return "(" + shell.In(dir, command) + ")"
}

// emit writes one of the pipelines: a file of its own, or for GitLab further jobs.
func (b *builder) emit(kind, name string, p pipeline) {
	system := b.system()
	switch text := b.render(system+"/"+kind+".tmpl", p); system {
	case "gitlab":
		b.add(".gitlab-ci.yml", regexp.MustCompile(`(?m)^[a-z-]+:$`).FindString(text), text)
	case "azure":
		b.create("azure-pipelines-"+name+".yml", text)
		b.Steps = append(b.Steps, "in Azure DevOps, create a pipeline from azure-pipelines-"+name+".yml")
	default:
		file := ".github/workflows/" + name + ".yml"
		if old := b.Read(file); old != nil && string(old) != text {
			file = ".github/workflows/" + name + "-checks.yml"
		}
		b.create(file, text)
	}
}

func (b *builder) ci() {
	if len(b.commands) == 0 {
		b.fail("the project shows no command that checks it; add a test or a linter first")
		return
	}
	p := b.newPipeline(len(b.lines("e2e")) > 0)
	settings, _ := config.Parse(b.Read(config.File)) // a broken file names no checks
	var gated []string
	for _, c := range b.commands {
		switch {
		case slices.ContainsFunc(settings.Checks, func(named config.Check) bool { return named.Command == c.Line }) || settings.Verify == c.Line:
		case c.Kind == "tests" && len(settings.Checks) == 0 && settings.Verify == "":
			gated = append(gated, within(c.Dir, c.Line))
		default:
			p.Beside = append(p.Beside, within(c.Dir, c.Line))
		}
	}
	switch p.Gate = "--tier ci"; {
	case len(gated) > 0:
		p.Gate = "-- " + shell.Quote(strings.Join(gated, " && "))
	case len(settings.Checks) == 0 && settings.Verify == "":
		p.Gate = "-- " + shell.Quote(p.Beside[len(p.Beside)-1])
	}
	b.emit("ci", "gate", p)
	b.Steps = append(b.Steps, "set the CI variable NOFUDGE_SOURCE to the URL of a nofudge archive, or where the job has Go, of its git repository", "make the job a required check of the default branch")
}

func (b *builder) nightly() {
	p := b.newPipeline(len(b.lines("e2e")) > 0)
	p.Slow = b.lines("tests", "e2e")
	for _, stack := range b.Stacks {
		if stack.Drift != "" {
			p.Slow = append(p.Slow, shell.In(stack.Dir, stack.Drift))
		}
	}
	if len(p.Slow) == 0 {
		b.fail("the project shows no test and no dependencies to watch; add a test first")
	}
	if now := b.Loops()[slices.Index(audit.Names(), audit.Nightly)]; now.Status == audit.Weak && path.Base(now.File) != "nightly.yml" {
		b.Steps = append(b.Steps, now.File+" runs on a schedule too, and was left as it is; take its schedule out, or copy the new job's last step there")
	}
	if b.emit("nightly", "nightly", p); b.system() == "gitlab" {
		b.Steps = append(b.Steps, "add a pipeline schedule in GitLab")
	}
}

func (b *builder) smoke() {
	p, files := b.newPipeline(true), []string{"STOP-SHIP.md", "routes.txt", "rollback.sh", "smoke.sh"}
	p.SmokeDir, p.Smoke = "smoke", "sh smoke/smoke.sh"
	if i := slices.IndexFunc(b.Stacks, func(s audit.Stack) bool { return s.Name == "node" }); i >= 0 && b.PlaywrightConfig() != "" {
		p.Browser, p.SmokeDir, files = true, path.Join(path.Dir(b.PlaywrightConfig()), "smoke"), append(files[:3], "playwright.config.ts", "deploy.smoke.ts")
		p.Smoke = shell.In(path.Dir(b.PlaywrightConfig()), b.Stacks[i].Exec+" playwright test --config smoke/playwright.config.ts")
	}
	for _, name := range files {
		b.create(p.SmokeDir+"/"+name, template("smoke/"+name))
	}
	b.emit("smoke", "post-deploy", p)
	b.Steps = append(b.Steps, map[string]string{
		"github": "if your deployment makes no deployment_status event for production, call the workflow after it, with its URL",
		"gitlab": "have the job that deploys give DEPLOY_URL in a dotenv report", "azure": "start that pipeline after each deployment, with its URL",
	}[b.system()], "set the CI variable ROLLBACK_COMMAND, and give its job the secrets that it needs", "list the critical routes in "+p.SmokeDir+"/routes.txt, and agree on "+p.SmokeDir+"/STOP-SHIP.md")
}
