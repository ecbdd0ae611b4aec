package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzManifests(f *testing.F) {
	names := strings.Fields("package.json Makefile justfile pyproject.toml Cargo.toml go.mod go.work Gemfile pom.xml pnpm-workspace.yaml tox.ini")
	for i, text := range []string{`{"scripts":{"test":"jest"},"packageManager":"pnpm@9"}`, "test: a\n\tb\n", "test:\n  b\n", "[tool.pytest.ini_options]\n"} {
		f.Add(uint8(i), text)
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		root, name := t.TempDir(), names[int(which)%len(names)]
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		Stacks(root)
		if found, ok, err := Detect(root, "."); ok && found.Command == "" || err != nil && !strings.Contains(err.Error(), name) {
			t.Errorf("got %+v, %v", found, err)
		}
	})
}
