# demo, build and test need only Go, git and make. The others install pinned tools into .tools.

TOOLS := $(CURDIR)/.tools
SHELL_SCRIPTS := .ci/run scripts/install-tools examples/demo examples/*-worker examples/scripted-agent packaging/ci/install packaging/npm/pack packaging/npm/native/nofudge $(wildcard test/live/pipelines/*.sh templates/*/*.sh templates/*/*/*.sh) $(shell find templates/evals/_hard test/live/testdata/probes -name '*.sh')
HOOKS := internal/adapter/runner/hooks

# Make would expand a $ in the worker's command.
override WORKER := $(value WORKER)
export WORKER

.PHONY: demo build dist quick test test-race test-live lint bench fuzz

demo: build
	@sh examples/demo "$(CURDIR)/bin/nofudge"

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/nofudge

# Archives, a .deb and npm packages, in build. The version is that of the plugins.
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' skills.toml)
dist:
	scripts/install-tools dist
	VERSION=$(VERSION) "$(TOOLS)/dist/bin/goreleaser" release --snapshot --clean --parallelism 2
	PATH="$(TOOLS)/node20/bin:$$PATH" packaging/npm/pack $(VERSION)

quick: build
	bin/nofudge skills lint
	go test ./internal/...

test:
	go test -count=1 -timeout 30m ./...

# The scripts named are those in which the binary does several things at once.
test-race:
	go test -count=1 -race ./internal/...
	go test -count=1 -race ./test/scripts -run '/^(check-go|check-named|dossier|fix-agent|fix-control|hook-stop|processes|rails)$$'

test-live: dist
	scripts/install-tools live
	scripts/install-tools lint
	go test -count=1 -timeout 45m -tags live -p 1 ./test/live ./test/agents ./test/install

# golangci-lint's cache names files by their full path, so two checkouts cannot share it.
lint: export GOLANGCI_LINT_CACHE := $(TOOLS)/golangci-lint-cache
lint:
	scripts/install-tools lint
	go vet -tags live,bench ./...
	GOOS=darwin go vet ./cmd/... ./internal/...
	GOOS=windows go vet ./cmd/...
	go mod tidy -diff
	"$(TOOLS)/lint/bin/golangci-lint" run
	"$(TOOLS)/lint/bin/shellcheck" $(SHELL_SCRIPTS)
	"$(TOOLS)/lint/bin/actionlint" -shellcheck "$(TOOLS)/lint/bin/shellcheck"
	"$(TOOLS)/lint/bin/ruff" check --no-cache --target-version py38 $(HOOKS)/python
	"$(TOOLS)/lint/bin/ruff" check --no-cache --target-version py310 templates/evals/_hard/python
	test -z "$$(gofmt -l templates/evals/_hard/go)"
	rubocop --lint --cache false --config .rubocop.yml $(HOOKS)/ruby
	"$(TOOLS)/lint/bin/mypy" --strict --cache-dir /dev/null $(HOOKS)/python
	"$(TOOLS)/node20/bin/node" test/live/tools/node_modules/.bin/eslint --config test/live/tools/eslint.config.mjs $(HOOKS) internal/adapter/host templates/evals packaging/npm/bin/nofudge
	"$(TOOLS)/node20/bin/node" test/live/tools/node_modules/.bin/tsc --project test/live/tools/templates.tsconfig.json

bench:
	scripts/install-tools live
	scripts/install-tools lint
	scripts/install-tools bench
	go test -count=1 -timeout 60m -tags bench -run '^$$' -bench . -benchtime 1x ./test/bench

# Each fuzz target runs for FUZZTIME. make test runs only their seeds, and a few of the random workers.
FUZZTIME := 20s
fuzz:
	go test -count=1 -timeout 60m ./test/faults -run '^TestTheUsersWorkSurvives$$' -cases 1000
	@set -e; for package in $$(go list ./internal/...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz' || true); do \
			echo "$$package $$target"; go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done
