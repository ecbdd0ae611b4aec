package audit

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

const (
	workflow = ".github/workflows/a.yml"
	scripts  = `{"scripts": {"lint": "eslint .", "test": "vitest run", "ship": "npm publish", "test:release": "npm test && npm run ship"}}`
	onChange = "on: pull_request\njobs:\n  a:\n    steps:\n"
	nightly  = "on: {schedule: [{cron: '1 1 * * *'}]}\njobs:\n  a:\n    steps:\n"
	deploys  = "on: push\njobs:\n  deploy:\n    steps: [{id: d, run: ./deploy.sh}]\n"
	smoke    = "  smoke:\n    needs: deploy\n    steps:\n    - run: npx playwright test\n"
)

// project takes pairs of a path and its content.
func project(pairs ...string) *Project {
	files := map[string]string{"package.json": scripts, "src/a.js": ""}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = pairs[i+1]
	}
	return NewProject(slices.Sorted(maps.Keys(files)), func(file string) []byte {
		if text, ok := files[file]; ok {
			return []byte(text + "\n")
		}
		return nil
	}, []Stack{{Name: "node", Dir: ".", Exec: "npx"}})
}

func TestRows(t *testing.T) {
	for want, files := range map[string][]string{
		"agent-rules present npm test":               {"CLAUDE.md", "Always run npm test."},
		"agent-rules weak npm run check":             {"AGENTS.md", "Run `npm run check`."},
		"agent-rules weak ":                          {"AGENTS.md", "We use `jest` and like clean code."},
		"static-checks weak npm run lint":            {"package.json", `{"scripts": {"lint": "eslint . || true"}}`},
		"static-checks weak make lint":               {workflow, onChange + "    - {run: make lint, continue-on-error: true}", "Makefile", "lint:\n\tnpm run lint"},
		"git-hooks present npm run lint":             {".husky/pre-commit", "npm run lint"},
		"git-hooks present npm test":                 {"lefthook.yml", "pre-push:\n  commands:\n    t: {run: npm test}"},
		"git-hooks present go vet ./...":             {".git/hooks/pre-commit", "#!/bin/sh\ngo vet ./..."},
		"git-hooks missing ":                         {".husky/pre-commit", "echo later"},
		"end-to-end weak npx playwright test":        {"playwright.config.ts", "export default {}"},
		"failure-output present npx playwright test": {"playwright.config.ts", "use: { trace: 'retain-on-failure', screenshot: 'on' }"},
		"failure-output missing ":                    {"playwright.config.ts", "// trace: 'on'"},
		"ci missing ":                                {workflow, onChange + "    - run: npm ci\n    - run: echo ok"},
		"ci weak npm test":                           {workflow, onChange + "    - run: npm test || true"},
		"ci weak npm run lint":                       {workflow, onChange + "    - run: npm run lint"},
		"ci weak cargo test":                         {workflow, "on: {push: {branches: [main]}}\njobs: {a: {steps: [{run: cargo test}]}}"},
		"ci present pytest -q": {workflow, onChange + "    - {uses: ./.github/actions/t, with: {flags: -q}}",
			".github/actions/t/action.yml", "runs: {using: composite, steps: [{run: 'pytest ${{ inputs.flags }}'}]}"},
		"ci present go test ./...":                            {workflow, "on: pull_request\njobs: {a: {uses: ./.github/workflows/b.yml}}", ".github/workflows/b.yml", "on: workflow_call\njobs: {b: {steps: [{run: go test ./...}]}}"},
		"ci present bundle exec rspec":                        {".gitlab-ci.yml", "include: [{local: /ci/t.yml}]\nunit: {extends: [.ruby]}", "ci/t.yml", ".ruby: {script: [bundle exec rspec]}"},
		"ci present dotnet test":                              {"azure-pipelines.yml", "steps: [{template: t.yml}]", "t.yml", "steps: [{task: DotNetCoreCLI@2, inputs: {command: test}}]"},
		"ci present pnpm -r test":                             {workflow, onChange + "    - run: pnpm -r test", "package.json", "{}", "packages/a/package.json", scripts},
		"static-checks present nx run-many -t a,b":            {workflow, onChange + "    - run: nx run-many -t a,b", "package.json", `{"scripts": {"a": "eslint ."}}`},
		"ci present pnpm run /^unit:/":                        {workflow, onChange + "    - run: pnpm run /^unit:/", "package.json", `{"scripts": {"unit:a": "jest"}}`},
		"ci present sudo -u ci nice timeout -k 5 2m jest":     {workflow, onChange + "    - run: sudo -u ci nice timeout -k 5 2m jest"},
		"static-checks present pnpm run lint":                 {"yarn.lock", "", "bun.lock", "", "pnpm-lock.yaml", ""},
		"nightly missing ":                                    {workflow, nightly + "    - uses: actions/stale@v9\n    - run: echo later"},
		"nightly weak npm audit":                              {workflow, nightly + "    - run: npm audit"},
		"nightly present npm test":                            {workflow, nightly + "    - run: npm test\n    - {if: failure(), run: gh issue create}"},
		"nightly present pytest":                              {".gitlab-ci.yml", "n:\n  rules: [{if: $CI_PIPELINE_SOURCE == \"schedule\"}]\n  script: pytest\n  artifacts: {when: always, paths: [log]}"},
		"post-deploy-smoke weak npx playwright test":          {workflow, deploys + smoke + "      env: {URL: '${{ needs.deploy.outputs.url }}'}"},
		"post-deploy-smoke present npx playwright test":       {workflow, deploys + "    outputs: {url: '${{ steps.d.outputs.url }}'}\n" + smoke + "      env: {URL: '${{ needs.deploy.outputs.url }}'}"},
		"post-deploy-smoke weak curl https://example.com":     {workflow, deploys + "  try: {needs: deploy, steps: [{run: 'curl https://example.com'}]}"},
		"agent-rules present make test":                       {"AGENTS.md", "Never run `npm test`. Run `make test`.", "Makefile", "test:\n\tpytest"},
		"static-checks weak flake8 --exit-zero":               {workflow, onChange + "    - run: flake8 --exit-zero", "package.json", "{}"},
		"static-checks weak pre-commit run -a":                {workflow, onChange + "    - run: pre-commit run -a", "package.json", "{}", ".pre-commit-config.yaml", "repos: [{hooks: [{id: end-of-file-fixer}]}]"},
		"static-checks missing ":                              {"package.json", "{}", "demo/package.json", scripts, "tests/app/package.json", scripts, "ci/check", "#!/bin/sh\nnote() { echo $1; }\nnote lint\nerr 'lint failed'"},
		"git-hooks present ruff check":                        {".githooks/pre-commit", "#!/bin/sh\nstop() { exit 1; }\nif ! ruff check; then stop lint; fi\nexit 0"},
		"git-hooks present xargs -0 node --check":             {".githooks/pre-commit", "#!/bin/sh\ngit ls-files -z | xargs -0 node --check"},
		"git-hooks weak eslint":                               {"lefthook.yml", "pre-commit: {commands: {l: {glob: '*.coffee', run: eslint}}}"},
		"failure-output weak npx playwright test":             {"playwright.config.ts", "use: { trace: 'on', screenshot: 'off' }"},
		"ci weak jest":                                        {workflow, onChange + "    - run: jest | tee log"},
		"ci present jest":                                     {workflow, onChange + "    - {shell: bash, run: jest | tee log}"},
		"ci present mocha":                                    {".gitlab-ci.yml", "t: {script: [mocha | tee log]}"},
		"ci weak mocha":                                       {"azure-pipelines.yml", "steps:\n- script: |\n    mocha\n    echo done"},
		"ci weak mvn verify -Dmaven.test.failure.ignore=true": {workflow, onChange + "    - run: mvn verify -Dmaven.test.failure.ignore=true"},
		"ci present docker compose run --rm web pytest":       {workflow, onChange + "    - run: docker compose run --rm web pytest"},
		"ci present python manage.py test":                    {workflow, onChange + "    - run: python manage.py test"},
		"ci present tox":                                      {workflow, "on: pull_request\njobs: {a: {uses: ./.github/workflows/b.yml, with: {it: tox}}}", ".github/workflows/b.yml", "on: workflow_call\njobs: {b: {steps: [{run: '${{ inputs.it }}'}]}}"},
		"nightly weak jest":                                   {workflow, nightly + "    - run: jest # to do: notify\n    - uses: actions/upload-artifact@v4"},
		"post-deploy-smoke weak curl -f $BASE_URL":            {workflow, deploys + "  try: {needs: deploy, steps: [{run: curl -f $BASE_URL}]}"},
		"post-deploy-smoke weak curl -f http://localhost":     {workflow, deploys + "  try: {needs: deploy, steps: [{run: 'curl -f http://localhost'}]}"},
		"static-checks present golangci-lint run":             {workflow, onChange + "    - uses: golangci/golangci-lint-action@v8", "package.json", "{}"},
		"nightly weak cargo test":                             {workflow, nightly + "    - run: cargo test\n    - {uses: actions/upload-artifact@v4, if: always(), with: {path: Cargo.lock }}"},
		"post-deploy-smoke missing ":                          {workflow, onChange + "    - run: npm run test -- smoke"},
	} {
		var got []string
		for _, l := range project(files...).Loops() {
			if got = append(got, l.Name+" "+string(l.Status)+" "+l.Command); (l.Proposed == "") != (l.Status == Present) {
				t.Errorf("%+v", l)
			}
		}
		if !slices.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, strings.Join(got, "\n"))
		}
	}
}

func TestALibrarysExamplesAreItsEndToEndTests(t *testing.T) {
	const example = "func Example() {\n\t// Output: 1\n}"
	for want, files := range map[Status][]string{
		Present: {"a_test.go", example},
		Missing: {"a_test.go", example, "cmd/a/main.go", "package main"},
		Weak:    {"tests/conftest.py", "CliRunner()"},
	} {
		p := project(files...)
		if p.Stacks = []Stack{{Name: "go", Dir: ".", Test: "go test ./..."}}; p.endToEnd().Status != want {
			t.Errorf("got %+v, want %s", p.endToEnd(), want)
		}
	}
}

func TestBypasses(t *testing.T) {
	const both, owners = onChange + "    - run: npm run lint && npm test\n", ".github/CODEOWNERS"
	for want, files := range map[string][]string{
		"":                  {workflow, both, owners, "/.github/ @team"},
		"no-code-owner":     {workflow, both, owners, "* @team\n*.yml"},
		"not-in-ci":         {workflow, onChange + "    - run: npm test", owners, "* @team"},
		"failure-swallowed": {workflow, both + "      continue-on-error: true", owners, "* @team"},
		"glob-narrowed":     {"lefthook.yml", "pre-commit: {commands: {l: {glob: '*.coffee', run: eslint}}}", owners, "* @team"},
		"nightly-unread":    {workflow, nightly + "    - run: npm test", owners, "* @team"},
		"smoke-without-url": {workflow, strings.Replace(deploys, "push", "release", 1) + smoke, owners, "* @team"},
	} {
		var got []string
		for _, f := range project(files...).Bypasses() {
			got = append(got, f.Rule)
		}
		if strings.Join(slices.Compact(got), " ") != want {
			t.Errorf("got %v, want %q", got, want)
		}
	}
	if found := project(workflow, strings.Replace(both, "  a:", "  b:", 1)).Renamed(project(workflow, both)); len(found) != 1 {
		t.Errorf("got %+v", found)
	}
}

func TestCommandsCoverWorkspacesAndNeverShip(t *testing.T) {
	var got []string
	for _, c := range project("packages/api/package.json", `{"scripts": {"test": "vitest run", "test:watch": "vitest --watch"}}`).Working() {
		got = append(got, c.Name+": "+c.FromRoot())
	}
	if want := "lint: npm run lint; test: npm test; api-test: cd packages/api && npm test"; strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

func TestATargetThatShipsIsKnownByItsName(t *testing.T) {
	p := project("package.json", "{}", "Makefile", "check: unit upload-docs\nunit:\n\tpytest\nupload-docs:\n\t./send")
	if got := p.Commands(); len(got) != 1 || got[0].Line != "make unit" || !slices.Equal(p.Shipping(), []string{"make check"}) {
		t.Errorf("got %+v, and left out %v", got, p.Shipping())
	}
}

func FuzzAudit(f *testing.F) {
	for _, seed := range []string{deploys + smoke, nightly + "    - run: pnpm -C a test", "include: .gitlab-ci.yml\na: {extends: a, script: x}", "steps: [{template: azure-pipelines.yml}]", scripts} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p := project(workflow, text, ".gitlab-ci.yml", text, "azure-pipelines.yml", text, "AGENTS.md", text, "CODEOWNERS", text, "package.json", text, "Makefile", text)
		if p.Bypasses(); len(p.Loops()) != 8 {
			t.Error("there are eight loops")
		}
	})
}
