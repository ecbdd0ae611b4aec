package faults

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nofudge/nofudge/test/harness"
)

const project = `
-- repo/a.test.js --
test('a', () => { expect(total()).toBe(7); });
-- repo/package.json --
{ "scripts": { "test": "node --test" } }
-- repo/traced.json --
{ "config": { "rootDir": "." }, "suites": [{ "title": "a.test.js", "file": "a.test.js", "specs": [{ "title": "a", "file": "a.test.js", "line": 1, "tests": [{ "status": "unexpected",
  "results": [{ "status": "failed", "errors": [{ "message": "no" }], "attachments": [{ "name": "trace", "path": "trace.zip" }] }] }] }] }] }
`

// memoryCap is in KB. It is less than the largest input.
const memoryCap = 400 << 10

func nested(open, middle, end string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(end, depth)
}

func shellPayload(command string) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%q}}`, command)
}

// bomb is a trace of under 2 MB that unpacks to 600.
func bomb(t *testing.T) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	entry, err := archive.Create("0-trace.trace")
	for megabyte := make([]byte, 1<<20); err == nil && packed.Len() < 600<<10; {
		_, err = entry.Write(megabyte)
	}
	if err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func deepTAP() string {
	var b strings.Builder
	for depth := 1000; depth >= 0; depth-- {
		fmt.Fprintf(&b, "%snot ok 1 - a\n", strings.Repeat("    ", depth))
	}
	return "TAP version 14\n" + b.String() + "1..1\n"
}

// commitOf sets c to a commit that adds n copies of the file data.
func commitOf(n int) string {
	return fmt.Sprintf(`awk -v id=$(git hash-object -w data) 'BEGIN { for (i = 0; i < %d; i++) printf "100644 %%s\tz/%%06d\n", id, i }' | git update-index --index-info
c=$(git commit-tree -p HEAD -m more $(git write-tree)); `, n)
}

func TestInputPastALimitIsRefusedInLittleMemory(t *testing.T) {
	const (
		deep, huge = 1_000_000, 2 << 30
		tooDeep    = `nested more than 200 levels(?s:.*)`
		hook       = "nofudge hook claude < input"
	)
	bin := harness.Build(t)
	for _, c := range []struct {
		name, file, content string
		// size fills the file up with a hole, which takes no room on disk.
		size          int64
		command, want string
	}{
		{"large report", "r.xml", "<testsuites>", huge, "nofudge dossier r.xml", `r.xml.* over 512 MB(?s:.*)several reports(?s:.*)exit 2`},
		{"deep JUnit", "r.xml", nested("<testsuite>", "", "</testsuite>", 100_000), 0, "nofudge dossier r.xml", tooDeep + `exit 2`},
		{"deep JSON report", "r.json", `{"config":{},"suites":` + nested(`[{"suites":`, "[]", "}]", deep) + "}", 0, "nofudge dossier r.json", tooDeep + `exit 2`},
		{"deep TAP", "r.tap", deepTAP(), 0, "nofudge dossier r.tap", tooDeep + `exit 2`},
		{"many JUnit tests", "r.xml", "<testsuite>" + strings.Repeat("<testcase/>", deep), 0, "nofudge dossier r.xml", `over 500000 tests(?s:.*)exit 2`},
		{"many TAP tests", "r.tap", "TAP version 14\n" + strings.Repeat("ok\n", deep), 0, "nofudge dossier r.tap", `over 500000 tests(?s:.*)exit 2`},
		{"long dotted key", "Cargo.toml", strings.Repeat("a.", 50_000) + "a = 1", 0, "nofudge rails && nofudge audit", `weakest(?s:.*)exit 1`},
		{"large triage file", "t.json", `{"failures":[`, huge, "nofudge triage t.json", `t.json.* over \d+ MB(?s:.*)exit 2`},
		{"trace that unpacks to too much", "trace.zip", bomb(t), 0, "nofudge dossier traced.json; cat .nofudge/runs/report/*.md", `1 failed(?s:.*)over 512 MB`},
		{"large payload", "input", `{"tool_name":"`, huge, hook, `not judged: it is over 64 MB(?s:.*)exit 0`},
		{"deep payload", "input", `{"tool_input":` + nested("[", "", "]", deep) + "}", 0, hook, `depth(?s:.*)exit 0`},
		{"deep command", "input", shellPayload(nested("$(", "git commit -n", ")", 100_000)), 0, hook, `"deny".*` + tooDeep + `exit 0`},
		{"long command", "input", shellPayload(strings.Repeat("true; ", deep) + "git commit -n"), 0, hook, `"deny".*over 1 MB(?s:.*)exit 0`},
		{"large settings", "nofudge.toml", "#", huge, "nofudge check", `nofudge.toml.* over 8 MB(?s:.*)exit 2`},
		{"deep settings", "nofudge.toml", "verify = " + nested("[", "", "]", deep), 0, "nofudge check", `nofudge.toml(?s:.*)nest(?s:.*)exit 2`},
		{"large manifest", "package.json", "{", huge, "nofudge check", `package.json.* over 8 MB(?s:.*)exit 2`},
		{"deep script", "package.json", `{"scripts":{"test":"` + nested("(", "true", ")", 100_000) + `"}}`, 0, "nofudge audit", `exit [01]`},
		{"deep bundle", "loop/loop.json", `{"verify":` + nested("[", "", "]", deep) + "}", 0, "echo It works. > loop/GOAL.md; nofudge loop lint loop", tooDeep + `exit [12]`},
		{"deep host settings", ".claude/settings.json", nested(`{"a":`, "1", "}", deep), 0, "nofudge init --host claude", `settings.json.*` + tooDeep + `exit 2`},
		{"deep test file", "a.test.js", nested("describe('a', () => {", "", "});", 50_000), 0, "nofudge rails", `a.test.js(?s:.*)` + tooDeep + `exit 1`},
		{"large test file", "a.test.js", "test('a', () => {});", 40 << 20, "nofudge rails", `a.test.js(?s:.*)over \d+ MB(?s:.*)exit 1`},
		{"many files", "data", "a", 0, commitOf(100_001) + "nofudge rails --base main --head $c", `100001 files(?s:.*)nearer --base(?s:.*)exit 2`},
		{"many bytes", "data", "", 30 << 20, commitOf(40) + "nofudge rails --base main --head $c", `over 1024 MB(?s:.*)nearer --base(?s:.*)exit 2`},
		{"large data file", "data.bin", "", 450 << 20, "nofudge rails", `exit 0`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			x := newTrial(t, bin, project)
			x.run("git init -qb main && git add . && git commit -qm first && mkdir -p $(dirname " + c.file + ")")
			name := filepath.Join(x.work, "repo", c.file)
			if err := os.WriteFile(name, []byte(c.content), 0o644); err != nil || os.Truncate(name, max(c.size, int64(len(c.content)))) != nil {
				t.Fatal("cannot write", name, err)
			}
			said := x.run(fmt.Sprintf("exec 2>&1; ulimit -d %d; %s; echo exit $?", memoryCap, c.command))
			if !regexp.MustCompile(c.want).MatchString(said) || strings.Contains(said, "goroutine") {
				t.Errorf("want %s, got\n%.1500s", c.want, said)
			}
		})
	}
}
