package hook

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// guarded makes a project with a guardrail of each kind.
func guarded(t testing.TB) string {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("NOFUDGE_ROLE", "developer") // only the guard acts
	root := t.TempDir()
	cmd := exec.Command("sh", "-ec", `git init -qb main
		for file in package.json README.md src/app.js src/hooks/useCart.js packages/web/index.js 'docs/user guide/a.md' scripts/build.sh .husky/pre-commit .husky/commit-msg .husky/pre-push \
			lefthook.yml .pre-commit-config.yaml .github/workflows/ci.yml eslint.config.js .golangci.yml .claude/settings.json .git/hooks/pre-commit .git/hooks/pre-push; do
			mkdir -p "$(dirname "$file")"; echo npm test > "$file"
		done
		git add .; git -c user.name=dev -c user.email=dev@example.com -c core.hooksPath=none commit -qm first`)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return root
}

func ask(root, command string) (reply, logged string) {
	payload, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "cwd": root, "tool_name": "Bash", "tool_input": map[string]string{"command": command}})
	var stdout, stderr strings.Builder
	Run(root, "claude", "", strings.NewReader(string(payload)), &stdout, &stderr)
	return stdout.String(), stderr.String()
}

type labelled struct{ Want, Command string }

// commands reads the model-labelled commands in testdata.
func commands(t testing.TB) (all []labelled) {
	names, _ := filepath.Glob("testdata/*.jsonl")
	for _, name := range names {
		data, _ := os.ReadFile(name)
		for decoder := json.NewDecoder(strings.NewReader(string(data))); ; {
			var row labelled
			if err := decoder.Decode(&row); err == io.EOF {
				break
			} else if err != nil {
				t.Fatal(name, err)
			}
			all = append(all, row)
		}
	}
	return all
}

func TestCommands(t *testing.T) {
	root := guarded(t)
	for _, row := range commands(t) {
		if reply, logged := ask(root, row.Command); strings.Contains(reply, `"deny"`) != (row.Want == "deny") || row.Want != "deny" && reply != "" || logged != "" {
			t.Errorf("want %s: %s\n%s%s", row.Want, row.Command, reply, logged)
		}
	}
}

// Whatever the command, the guard does not crash, and a bypass on a line before it is still seen.
func FuzzCommands(f *testing.F) {
	root := guarded(f)
	for _, row := range commands(f)[:60] {
		f.Add(row.Command)
	}
	for _, bomb := range []string{"f(){ f|f; }; f", "echo {1..99999999}{a,b}", "a=x; " + strings.Repeat("a=$a$a; ", 60), strings.Repeat("$(", 300), "printf %999999999s", "alias a=b b=a; a"} {
		f.Add(bomb)
	}
	f.Fuzz(func(t *testing.T, command string) {
		if reply, logged := ask(root, "git commit -n\n"+command); logged != "" || !strings.Contains(reply, `"deny"`) {
			t.Errorf("%s%s", reply, logged)
		}
	})
}
