package stages

import "testing"

// Every file has the same text, but for the script that the others may call.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`{"scripts": {"test": "npm run lint && jest --ci || true", "lint": "make lint; sh check.sh"}, "lint-staged": {"*.js": ["eslint"]}}`,
		"GO := go\nall: lint test\nlint:\n\t-$(GO) vet ./...\ntest:\n\t@$(MAKE) lint && \\\n\t./check.sh\n",
		"on:\n  push:\n    branches: [main]\njobs:\n  a: &a\n    if: false\n    continue-on-error: true\n    steps:\n      - run: ./check.sh\n      - uses: golangci/golangci-lint-action@v6\n  b: *a\n",
		".a:\n  script: [pytest]\ntest:\n  extends: .a\n  allow_failure: true\n  rules:\n    - when: manual\n",
		"repos:\n  - repo: local\n    hooks:\n      - id: ruff\n        entry: ruff check\n        stages: [pre-push]\n",
		"pre-commit:\n  commands:\n    lint:\n      glob: '*.js'\n      run: npx eslint {staged_files}\n",
		"#!/bin/sh\nset +e\nA=1 npx tsc --noEmit | tee log\nexit 0\n",
	} {
		f.Add([]byte(seed), []byte("set -e\nif true; then bash -c 'go test ./...'; fi\nmake lint\n"))
	}
	const circle = "test a b c d e f g h i j k l"
	f.Add([]byte(circle+": "+circle+"\n"), []byte{})
	files := []string{"package.json", "Makefile", ".github/workflows/ci.yml", ".gitlab-ci.yml", ".pre-commit-config.yaml", "lefthook.yml", ".husky/pre-commit"}
	f.Fuzz(func(_ *testing.T, content, script []byte) {
		for _, check := range Read(files, func(file string) []byte {
			if file == "check.sh" {
				return script
			}
			return content
		}) {
			check.Command()
		}
	})
}
