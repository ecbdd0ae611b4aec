package audit

import (
	"cmp"
	"strings"

	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/catalog/agent"
)

// maxProposedCommands is how many commands one proposal quotes.
const maxProposedCommands = 3

// Propose fills in what each loop that is not present should get.
func (p *Project) Propose(loops []Loop) []Loop {
	commands := p.WorkingCommands()
	quickChecks := quoteCommands(commands, StaticCommand, TestCommand)
	proposals := map[string]string{
		AgentRules:    "in " + agent.SharedRules + ", list the commands that must pass: " + quickChecks,
		StaticChecks:  p.proposeStaticChecks(commands),
		GitHooks:      "check the staged files before a commit, and run " + quickChecks + " before a push",
		EndToEnd:      p.proposeEndToEnd(),
		FailureOutput: p.proposeFailureOutput(),
		CI:            "on each pull request, run " + quickChecks + " behind `nofudge gate`, and upload the dossiers",
		Nightly:       p.proposeNightly(commands),
		Smoke:         p.proposeSmoke(),
	}
	for i, loop := range loops {
		if loop.Status != Present {
			loops[i].Proposed = proposals[loop.Name]
		}
	}
	return loops
}

// quoteCommands names the first few commands of some kinds, as a part of a sentence.
func quoteCommands(commands []Command, kinds ...CommandKind) string {
	lines := LinesOf(commands, kinds...)
	if len(lines) == 0 {
		return "the checks, once there are some"
	}
	return "`" + strings.Join(lines[:min(len(lines), maxProposedCommands)], "`, `") + "`"
}

func (p *Project) proposeStaticChecks(commands []Command) string {
	if len(p.Stacks) == 0 {
		return "a linter for the project's language, as a named check"
	}
	proposal := "run " + quoteCommands(commands, StaticCommand) + " as a named check"
	if linter := p.MainStack().Linter; linter != "" {
		proposal += ", and add " + linter
	}
	return proposal
}

// isService reports whether the product runs at an address. Otherwise its users install it.
func (p *Project) isService() bool { return p.isWebApp() || p.deploys() }

func (p *Project) proposeEndToEnd() string {
	stack := p.MainStack()
	if !p.isService() && stack.Toolchain().MayHavePages {
		return "one test of the main path, against the built product; with " + stack.Browser + " if it has pages"
	}
	return "one test of the main path, with " + cmp.Or(stack.Browser, "the product started as its users start it")
}

func (p *Project) proposeFailureOutput() string {
	if file := p.PlaywrightConfig(); file != "" {
		return "in " + file + ", trace: 'retain-on-failure' and screenshot: 'only-on-failure'"
	}
	return "name the checks in nofudge.toml, so that `nofudge check` writes a dossier for each failure"
}

func (p *Project) proposeNightly(commands []Command) string {
	checks := quoteCommands(commands, TestCommand, EndToEndCommand)
	if stack := p.MainStack(); stack.Drift != "" {
		checks += " and `" + shell.In(stack.Dir, stack.Drift) + "`"
	}
	return "each night, run " + checks + ", and report a failure in one issue"
}

func (p *Project) proposeSmoke() string {
	if p.isService() {
		return "after each deployment, load its main page from the deployed URL, and roll back by written rules"
	}
	return "after each release, install what was published in an empty folder, and use it once"
}
