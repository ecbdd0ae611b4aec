package audit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/audit"
)

func readOwnFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTheJobToIncludeIsTheGeneratedOne(t *testing.T) {
	const file = "packaging/ci/gitlab.yml"
	header, job, _ := strings.Cut(readOwnFile(t, file), "\n---\n")
	want := new(builder).render("gitlab/ci.tmpl", pipeline{
		Image:   "$[[ inputs.image ]]",
		Stage:   "$[[ inputs.stage ]]",
		Install: []string{"$[[ inputs.setup ]]"},
		Gate:    "$[[ inputs.args ]]",
		Source:  "$[[ inputs.source ]]",
	})
	if os.Getenv("UPDATE_JOB") != "" {
		renewed := header + "\n---\n" + want
		if err := os.WriteFile(filepath.Join("..", "..", "..", file), []byte(renewed), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if job != want {
		t.Errorf("%s is older than its template; run this test with UPDATE_JOB=1", file)
	}
	if strings.Contains(header, modulePath) {
		t.Errorf("%s must have no default source while nothing is published at %s", file, modulePath)
	}
	if !strings.HasPrefix(readOwnFile(t, "go.mod"), "module "+modulePath+"\n") {
		t.Errorf("go.mod does not name the module %s", modulePath)
	}
}

func TestTheSourceOfAPipeline(t *testing.T) {
	const refused = ""
	for _, c := range []struct{ flag, version, want string }{
		{"", "1.2.3", "https://" + modulePath + "#v1.2.3"},
		{"", "0.0.0-20261231-abcdef", "https://" + modulePath},
		{"", "1.2.3+source", "https://" + modulePath},
		{"example.com/ours/nofudge#main", "1.2.3", "https://example.com/ours/nofudge#main"},
		{"git@example.com:ours/nofudge.git", "", "git@example.com:ours/nofudge.git"},
		{"https://example.com/nofudge.tar.gz", "", "https://example.com/nofudge.tar.gz"},
		{"https://me:word@example.com/nofudge", "", refused},
		{"https://example.com/it's here", "", refused},
		{"https://example.com/$VERSION", "", refused},
		{"../nofudge", "", refused},
	} {
		b := builder{options: BuildOptions{Source: c.flag, Version: c.version}}
		got := b.source()
		if b.err != nil {
			got = refused
		}
		if got != c.want {
			t.Errorf("%q at %q: got %q and %v, want %q", c.flag, c.version, got, b.err, c.want)
		}
	}
}

func TestAGitLabJobGetsAStageThatExists(t *testing.T) {
	for file, want := range map[string]string{
		"":                              "test",
		"a: {script: !reference [b]}":   "test",
		"stages: [build, test]":         "test",
		"stages: [.pre, lint, deploy]":  "lint",
		"spec: {}\n---\nstages: [lint]": "lint",
	} {
		if got := gitLabStage([]byte(file)); got != want {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}

// nodeProject makes a Node project that has some more files.
func nodeProject(t *testing.T, files map[string]string) check.Workspace {
	t.Helper()
	root := t.TempDir()
	if out, err := exec.Command("git", "init", root).CombinedOutput(); err != nil {
		t.Fatalf("git init: %v\n%s", err, out)
	}
	write := func(name, content string) {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write("package.json", `{"scripts": {"test": "node --test"}}`)
	for name, content := range files {
		write(name, content)
	}
	workspace, err := check.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	return workspace
}

// buildIn plans a fix for such a project, and returns the text of each changed file.
func buildIn(t *testing.T, loop string, files map[string]string) (Built, map[string]string) {
	t.Helper()
	workspace := nodeProject(t, files)
	built, err := Build(workspace, loop, BuildOptions{})
	if err != nil {
		t.Fatal(err)
	}
	changed := map[string]string{}
	for _, change := range built.Changed {
		data, err := os.ReadFile(filepath.Join(workspace.Root, change.Path))
		if err == nil {
			err = yaml.Unmarshal(data, new(any))
		}
		if err != nil {
			t.Fatalf("%s: %v", change.Path, err)
		}
		changed[change.Path] = string(data)
	}
	return built, changed
}

func TestAPackageManagerComesFromNPM(t *testing.T) {
	for _, c := range []struct{ lockFile, pin, want string }{
		{"pnpm-lock.yaml", "pnpm@10.9.0+sha512.0486", "pnpm@10.9.0 && pnpm install"},
		{"pnpm-lock.yaml", "", "pnpm && pnpm install"},
		{"yarn.lock", "yarn@1.22.22", "yarn@1.22.22 && yarn install"},
		{"yarn.lock", "yarn@4.9.1", "@yarnpkg/cli-dist@4.9.1 && yarn install"},
	} {
		_, changed := buildIn(t, "ci", map[string]string{
			"package.json":   `{"packageManager": "` + c.pin + `", "scripts": {"test": "node --test"}}`,
			c.lockFile:       "",
			".gitlab-ci.yml": "",
		})
		if got := changed[".gitlab-ci.yml"]; !strings.Contains(got, "- npm install --global --force "+c.want+"\n") {
			t.Errorf("%q: want %q in\n%s", c.pin, c.want, got)
		}
	}
}

func TestTheStepsNameWhatEachHostNeeds(t *testing.T) {
	for _, c := range []struct{ loop, file, want string }{
		{"ci", "azure-pipelines.yml", "branch policy of build validation"},
		{"ci", ".gitlab-ci.yml", "workflow:rules"},
		{"nightly", ".gitlab-ci.yml", "NOFUDGE_TOKEN"},
		{"nightly", "azure-pipelines.yml", "work items"},
	} {
		built, _ := buildIn(t, c.loop, map[string]string{c.file: "stages: [build]\n"})
		if got := strings.Join(built.Steps, "\n"); !strings.Contains(got, c.want) {
			t.Errorf("%s beside %s: want %q in\n%s", c.loop, c.file, c.want, got)
		}
	}
}

func TestAPipelineOfAnEarlierReleaseGetsNoTwin(t *testing.T) {
	for _, c := range []struct{ loop, file, content string }{
		{"ci", ".github/workflows/gate.yml", "jobs: {gate: {steps: [run: nofudge gate]}}"},
		{"nightly", ".github/workflows/nightly.yml", "env: {TITLE: The nightly checks fail}"},
		{"ci", ".gitlab-ci.yml", "nofudge-gate:\n  script: nofudge gate"},
	} {
		built, changed := buildIn(t, c.loop, map[string]string{c.file: c.content})
		if len(changed) > 0 || !strings.Contains(strings.Join(built.Steps, "\n"), "was left as it is") {
			t.Errorf("%s: changed %q, with the steps %q", c.file, changed, built.Steps)
		}
	}
	_, changed := buildIn(t, "ci", map[string]string{".github/workflows/gate.yml": "name: ours"})
	if changed[".github/workflows/gate-checks.yml"] == "" {
		t.Errorf("beside another workflow of that name, got %q", changed)
	}
}

func TestTheAuditFindsTheSmokeCheckThatItWrote(t *testing.T) {
	for _, pipeline := range []string{".github/workflows/ci.yml", ".gitlab-ci.yml", "azure-pipelines.yml"} {
		for other, want := range map[string]string{
			"index.js":             "sh smoke/smoke.sh",
			"playwright.config.js": "npx playwright test --config smoke/playwright.config.ts",
		} {
			workspace := nodeProject(t, map[string]string{pipeline: "", other: ""})
			if _, err := Build(workspace, audit.Smoke, BuildOptions{}); err != nil {
				t.Fatal(err)
			}
			if got := Open(workspace).Loop(audit.Smoke); got.Status != audit.Present || got.Command != want {
				t.Errorf("beside %s and %s: got %+v, want it present with %q", pipeline, other, got, want)
			}
		}
	}
}
