package audit

import "testing"

// A loopCase is a project, and the status and the command that one of its loops must have.
type loopCase struct {
	status  Status
	command string
	files   files
}

func testLoop(t *testing.T, name string, cases []loopCase) {
	t.Helper()
	for _, c := range cases {
		p := project(c.files)
		if got := p.Loop(name); got.Name != name || got.Status != c.status || got.Command != c.command {
			t.Errorf("with %q:\ngot %+v\nwant %s with %q", c.files, got, c.status, c.command)
		}
		for _, loop := range p.Loops() {
			if (loop.Proposed == "") != (loop.Status == Present) {
				t.Errorf("exactly the loops that are not present need a proposal: %+v", loop)
			}
		}
	}
}

func TestAgentRules(t *testing.T) {
	testLoop(t, AgentRules, []loopCase{
		{Present, "npm test", files{"CLAUDE.md": "Always run npm test."}},
		{Weak, "npm run check", files{"AGENTS.md": "Run `npm run check`."}},
		{Weak, "", files{"AGENTS.md": "We use `jest` and like clean code."}},
		{Present, "make test", files{
			"AGENTS.md": "Never run `npm test`. Run `make test`.",
			"Makefile":  "test:\n\tpytest",
		}},
	})
}

func TestStaticChecks(t *testing.T) {
	testLoop(t, StaticChecks, []loopCase{
		{Missing, "", files{"package.json": "{}", "Makefile": "lint:\n\thash golint\n\ttype golint"}},
		{Present, "make lint", files{
			"package.json": "{}",
			"Makefile":     "lint:\n\tout=$$(go vet ./...); test -z \"$$out\"",
		}},
		{Weak, "npm run lint", files{"package.json": `{"scripts": {"lint": "eslint . || true"}}`}},
		{Weak, "make lint", files{
			workflow:   onChange + "    - {run: make lint, continue-on-error: true}",
			"Makefile": "lint:\n\tnpm run lint",
		}},
		{Present, "nx run-many -t a,b", files{
			workflow:       onChange + "    - run: nx run-many -t a,b",
			"package.json": `{"scripts": {"a": "eslint ."}}`,
		}},
		{Present, "pnpm run lint", files{"yarn.lock": "", "bun.lock": "", "pnpm-lock.yaml": ""}},
		{Weak, "flake8 --exit-zero", files{
			workflow:       onChange + "    - run: flake8 --exit-zero",
			"package.json": "{}",
		}},
		{Weak, "pre-commit run -a", files{
			workflow:                  onChange + "    - run: pre-commit run -a",
			"package.json":            "{}",
			".pre-commit-config.yaml": "repos: [{hooks: [{id: end-of-file-fixer}]}]",
		}},
		{Missing, "", files{
			"package.json":           "{}",
			"demo/package.json":      scripts,
			"tests/app/package.json": scripts,
			"ci/check":               "#!/bin/sh\nnote() { echo $1; }\nnote lint\nerr 'lint failed'",
		}},
		{Present, "golangci-lint run", files{
			workflow:       onChange + "    - uses: golangci/golangci-lint-action@v8",
			"package.json": "{}",
		}},
	})
}

func TestGitHooks(t *testing.T) {
	testLoop(t, GitHooks, []loopCase{
		{Present, "npm run lint", files{".husky/pre-commit": "npm run lint"}},
		{Present, "npm test", files{"lefthook.yml": "pre-push:\n  commands:\n    t: {run: npm test}"}},
		{Present, "go vet ./...", files{".git/hooks/pre-commit": "#!/bin/sh\ngo vet ./..."}},
		{Missing, "", files{".husky/pre-commit": "echo later"}},
		{Present, "ruff check", files{
			".githooks/pre-commit": "#!/bin/sh\nstop() { exit 1; }\nif ! ruff check; then stop lint; fi\nexit 0",
		}},
		{Present, "git ls-files -z | xargs -0 node --check", files{
			".githooks/pre-commit": "#!/bin/sh\ngit ls-files -z | xargs -0 node --check",
		}},
		{Weak, "eslint", files{"lefthook.yml": "pre-commit: {commands: {l: {glob: '*.coffee', run: eslint}}}"}},
	})
}

func TestEndToEnd(t *testing.T) {
	testLoop(t, EndToEnd, []loopCase{
		{Weak, "npx playwright test", files{"playwright.config.ts": "export default {}"}},
	})
}

func TestFailureOutput(t *testing.T) {
	testLoop(t, FailureOutput, []loopCase{
		{Present, "nofudge check", files{"AGENTS.md": "Run `nofudge check` before you say that it works."}},
		{Present, "npx playwright test", files{
			"playwright.config.ts": "use: { trace: 'retain-on-failure', screenshot: 'on' }",
		}},
		{Missing, "", files{"playwright.config.ts": "// trace: 'on'"}},
		{Weak, "npx playwright test", files{"playwright.config.ts": "use: { trace: 'on', screenshot: 'off' }"}},
	})
}

func TestCI(t *testing.T) {
	testLoop(t, CI, []loopCase{
		{Present, "make test", files{
			workflow:   onChange + "    - run: make test",
			"Makefile": "test:\n\tgo test > log; if grep -q FAIL log; then exit 1; fi; rm log",
		}},
		{Weak, "make test", files{
			workflow:   onChange + "    - run: make test",
			"Makefile": "test:\n\tgo test > log; cat log; if [ ! -d out ]; then exit 1; fi",
		}},
		{Missing, "", files{workflow: onChange + "    - run: npm ci\n    - run: echo ok"}},
		{Weak, "npm test", files{workflow: onChange + "    - run: npm test || true"}},
		{Weak, "npm run lint", files{workflow: onChange + "    - run: npm run lint"}},
		{Weak, "cargo test", files{
			workflow: "on: {push: {branches: [main]}}\njobs: {a: {steps: [{run: cargo test}]}}",
		}},
		{Present, "pytest -q", files{
			workflow:                       onChange + "    - {uses: ./.github/actions/t, with: {flags: -q}}",
			".github/actions/t/action.yml": "runs: {using: composite, steps: [{run: 'pytest ${{ inputs.flags }}'}]}",
		}},
		{Present, "go test ./...", files{
			workflow:                  "on: pull_request\njobs: {a: {uses: ./.github/workflows/b.yml}}",
			".github/workflows/b.yml": "on: workflow_call\njobs: {b: {steps: [{run: go test ./...}]}}",
		}},
		{Present, "bundle exec rspec", files{
			".gitlab-ci.yml": "include: [{local: /ci/t.yml}]\nunit: {extends: [.ruby]}",
			"ci/t.yml":       ".ruby: {script: [bundle exec rspec]}",
		}},
		{Present, "dotnet test", files{
			"azure-pipelines.yml": "steps: [{template: t.yml}]",
			"t.yml":               "steps: [{task: DotNetCoreCLI@2, inputs: {command: test}}]",
		}},
		{Present, "pnpm -r test", files{
			workflow:                  onChange + "    - run: pnpm -r test",
			"package.json":            "{}",
			"packages/a/package.json": scripts,
		}},
		{Present, "pnpm run /^unit:/", files{
			workflow:       onChange + "    - run: pnpm run /^unit:/",
			"package.json": `{"scripts": {"unit:a": "jest"}}`,
		}},
		{Present, "sudo -u ci nice timeout -k 5 2m jest", files{
			workflow: onChange + "    - run: sudo -u ci nice timeout -k 5 2m jest",
		}},
		{Weak, "jest", files{workflow: onChange + "    - run: jest | tee log"}},
		{Present, "jest", files{workflow: onChange + "    - {shell: bash, run: jest | tee log}"}},
		{Present, "mocha", files{".gitlab-ci.yml": "t: {script: [mocha | tee log]}"}},
		{Weak, "mocha", files{"azure-pipelines.yml": "steps:\n- script: |\n    mocha\n    echo done"}},
		{Weak, "mvn verify -Dmaven.test.failure.ignore=true", files{
			workflow: onChange + "    - run: mvn verify -Dmaven.test.failure.ignore=true",
		}},
		{Present, "docker compose run --rm web pytest", files{
			workflow: onChange + "    - run: docker compose run --rm web pytest",
		}},
		{Present, "python manage.py test", files{workflow: onChange + "    - run: python manage.py test"}},
		{Present, "tox", files{
			workflow: "on: pull_request\n" +
				"jobs: {a: {uses: ./.github/workflows/b.yml, with: {it: tox}}}",
			".github/workflows/b.yml": "on: workflow_call\njobs: {b: {steps: [{run: '${{ inputs.it }}'}]}}",
		}},
	})
}

func TestNightly(t *testing.T) {
	testLoop(t, Nightly, []loopCase{
		{Missing, "", files{workflow: nightly + "    - uses: actions/stale@v9\n    - run: echo later"}},
		{Weak, "npm audit", files{workflow: nightly + "    - run: npm audit"}},
		{Present, "npm test", files{
			workflow: nightly + "    - run: npm test\n    - {if: failure(), run: gh issue create}",
		}},
		{Present, "pytest", files{
			".gitlab-ci.yml": "n:\n  rules: [{if: $CI_PIPELINE_SOURCE == \"schedule\"}]\n" +
				"  script: pytest\n  artifacts: {when: always, paths: [log]}",
		}},
		{Weak, "jest", files{
			workflow: nightly +
				"    - run: jest # to do: notify\n    - uses: actions/upload-artifact@v4",
		}},
		{Weak, "cargo test", files{
			workflow: nightly +
				"    - run: cargo test\n" +
				"    - {uses: actions/upload-artifact@v4, if: always(), with: {path: Cargo.lock }}",
		}},
	})
}

func TestSmoke(t *testing.T) {
	testLoop(t, Smoke, []loopCase{
		{Weak, "npx playwright test", files{
			workflow: deploys + smoke + "      env: {URL: '${{ needs.deploy.outputs.url }}'}",
		}},
		{Present, "npx playwright test", files{
			workflow: deploys +
				"    outputs: {url: '${{ steps.d.outputs.url }}'}\n" +
				smoke +
				"      env: {URL: '${{ needs.deploy.outputs.url }}'}",
		}},
		{Weak, "curl https://example.com", files{
			workflow: deploys +
				"  try: {needs: deploy, steps: [{run: 'curl https://example.com'}]}",
		}},
		{Weak, "curl -f $BASE_URL", files{
			workflow: deploys + "  try: {needs: deploy, steps: [{run: curl -f $BASE_URL}]}",
		}},
		{Weak, "curl -f http://localhost", files{
			workflow: deploys +
				"  try: {needs: deploy, steps: [{run: 'curl -f http://localhost'}]}",
		}},
		{Missing, "", files{workflow: onChange + "    - run: npm run test -- smoke"}},
		{Missing, "", files{
			workflow: deploys + "  post-deploy-undo: {needs: deploy, steps: [{run: sh smoke/rollback.sh}]}",
		}},
	})
}
