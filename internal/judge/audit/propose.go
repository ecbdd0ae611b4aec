package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/shell"
)

// Propose fills in what each loop that is not present should get.
func (p *Project) Propose(loops []Loop) []Loop {
	stack, commands := p.Main(), p.Working()
	list := func(kinds ...string) string {
		var lines []string
		for _, c := range commands {
			if slices.Contains(kinds, c.Kind) && len(lines) < 3 {
				lines = append(lines, "`"+c.FromRoot()+"`")
			}
		}
		return cmp.Or(strings.Join(lines, ", "), "the checks, once there are some")
	}
	proposals := map[string]string{
		AgentRules:    "in AGENTS.md, say that green is " + list("static", "tests"),
		StaticChecks:  "run " + list("static") + " as a named check" + map[bool]string{true: ", and add " + stack.Linter}[stack.Linter != ""],
		GitHooks:      "check the staged files before a commit, and run " + list("static", "tests") + " before a push",
		EndToEnd:      "one test of the main path, with " + cmp.Or(stack.Browser, "the product started as its users start it"),
		FailureOutput: "name the checks in nofudge.toml, so that `nofudge check` writes a dossier for each failure",
		CI:            "on each pull request, run " + list("static", "tests") + " behind `nofudge gate`, and upload the dossiers",
		Nightly:       "each night, run " + list("tests", "e2e") + map[bool]string{true: " and `" + shell.In(stack.Dir, stack.Drift) + "`"}[stack.Drift != ""] + ", and report a failure in one issue",
		Smoke:         "after each deployment, load its main page from the deployed URL, and roll back by written rules",
	}
	if !p.isWeb() && !p.deploys() {
		proposals[Smoke] = "after each release, install what was published in an empty folder, and use it once"
		if stack.Name == "node" || stack.Name == "jvm" || stack.Name == "dotnet" || stack.Name == "ruby" {
			proposals[EndToEnd] = "one test of the main path, against the built product; with " + stack.Browser + " if it has pages"
		}
	}
	if len(p.Stacks) == 0 {
		proposals[StaticChecks] = "a linter for the project's language, as a named check"
	}
	if p.PlaywrightConfig() != "" {
		proposals[FailureOutput] = "in " + p.PlaywrightConfig() + ", trace: 'retain-on-failure' and screenshot: 'only-on-failure'"
	}
	for i, l := range loops {
		if l.Status != Present {
			loops[i].Proposed = proposals[l.Name]
		}
	}
	return loops
}
