package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/probe"
	"github.com/nofudge/nofudge/internal/adapter/runner"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/test/harness"
)

func TestEveryCommandAndFlagThatIsWrittenDownExists(t *testing.T) {
	root, tree := (&app{}).rootCommand(), os.DirFS("../..")
	root.InitDefaultVersionFlag()
	root.InitDefaultCompletionCmd()
	pages, _ := doublestar.Glob(tree, "{*.md,docs/*.md,skills/**/*.md,internal/job/**/*.md,templates/**/*.{md,tmpl}}")
	calls := 0
	for _, page := range pages {
		data, _ := os.ReadFile("../../" + page)
		for _, m := range regexp.MustCompile("(?m)(?:`|^(?:\\$ )?|run: |script: |\\| )nofudge ((?:[a-z]+|--?\\w+)(?: [^`\n|>#]*)?)(?:[`|>#]|$)").FindAllStringSubmatch(string(data), -1) {
			line, _, _ := strings.Cut(regexp.MustCompile(`'[^']*'|"[^"]*"`).ReplaceAllString(m[1], "x"), " -- ")
			words := strings.Fields(line)
			cmd, rest, err := root.Find(words)
			if isProse := !strings.HasPrefix(m[0], "`") && regexp.MustCompile(`[.,:]( |$)|`+"`$").MatchString(m[0]) && err != nil; isProse {
				continue
			} else if calls++; err != nil || cmd.HasSubCommands() && len(rest) > 0 && rest[0][0] != '-' {
				t.Errorf("%s: there is no command nofudge %s", page, line)
				continue
			}
			cmd.InitDefaultHelpFlag()
			for _, word := range words {
				if name, isFlag := strings.CutPrefix(strings.Split(word, "=")[0], "--"); isFlag && cmd.Flag(name) == nil {
					t.Errorf("%s: %s has no flag --%s", page, cmd.CommandPath(), name)
				}
			}
		}
	}
	if calls < 100 {
		t.Errorf("only %d calls were found", calls)
	}
}

func eachCommand(do func(*cobra.Command)) {
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		do(cmd)
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit((&app{}).rootCommand())
}

func TestEveryCommandsHelpHasAnExampleAndFitsATerminal(t *testing.T) {
	eachCommand(func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Long + "\n" + cmd.UsageString()) {
			if utf8.RuneCountInString(line) > 81 {
				t.Errorf("%s: over 80 columns: %s", cmd.CommandPath(), line)
			}
		}
	})
}

func TestRulesKeepTheirCanariesAndPagesTheirCounts(t *testing.T) {
	for file, phrases := range map[string][]string{
		"internal/job/install/rules.md": {"done when `nofudge gate` says `green`", "Never skip, delete or loosen a test", "bypass a git hook", "`BLOCKED:`"},
		"internal/job/fix/rules.md":     {"Never weaken an assertion", "Never skip, ignore, quarantine or delete a test", "`--no-verify`", "LOOP_RESULT: SPEC_GAP", "HYPOTHESIS:", "CHANGED:"},
		"README.md":                     {fmt.Sprintf("[%d runners]", len(runner.Names()))},
	} {
		data, _ := os.ReadFile("../../" + file)
		for _, phrase := range phrases {
			if !strings.Contains(string(data), phrase) {
				t.Errorf("%s has lost %q", file, phrase)
			}
		}
	}
}

// The settings in the manual are ones that nofudge takes, and that their schemas allow.
func TestTheSettingsThatAreWrittenDownAreValid(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	blocks := 0
	for _, page := range pages {
		data, _ := os.ReadFile(page)
		for _, m := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllSubmatch(data, -1) {
			var plain any
			_, err := config.Parse(m[1])
			name := "nofudge.toml"
			if blocks++; bytes.Contains(m[1], []byte("[[expect]]")) {
				name = probe.File
				_, err = probe.Load(fstest.MapFS{name: {Data: m[1]}}, "example")
			}
			err = errors.Join(err, toml.Unmarshal(m[1], &plain))
			asJSON, _ := json.Marshal(plain)
			if err = errors.Join(err, json.Unmarshal(asJSON, &plain), harness.Validate(name, plain)); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
	if blocks < 3 || harness.Validate("nofudge.toml", map[string]any{"verfy": "x"}) == nil || harness.Validate("loop.json", map[string]any{"maxIterations": "3"}) == nil {
		t.Errorf("%d blocks were found, or a schema takes anything", blocks)
	}
}
