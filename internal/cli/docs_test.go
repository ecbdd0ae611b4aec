package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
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

const repositoryRoot = "../../"

func readRepositoryFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(repositoryRoot + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func globRepository(t *testing.T, pattern string) []string {
	t.Helper()
	names, err := doublestar.Glob(os.DirFS(repositoryRoot), pattern)
	if err != nil {
		t.Fatal(err)
	}
	return names
}

// eachCommand calls visit with the root command, and with every command below it.
func eachCommand(visit func(*cobra.Command)) {
	var walk func(cmd *cobra.Command)
	walk = func(cmd *cobra.Command) {
		visit(cmd)
		for _, subcommand := range cmd.Commands() {
			walk(subcommand)
		}
	}
	walk((&app{}).rootCommand())
}

// A documentedCall is a place in a page that looks like a call of nofudge.
type documentedCall struct {
	// arguments is what follows "nofudge", up to any " -- ". Each quoted string is replaced by x.
	arguments string
	// mayBeProse is set if this could be a sentence that starts with the word nofudge.
	mayBeProse bool
}

func findDocumentedCalls(page string) []documentedCall {
	const (
		// A call follows a backtick, the start of a line, a shell prompt, a key of a CI job, or a pipe.
		start = "(?:`|^(?:\\$ )?|run: |script: |\\| )"
		// Its first word is a command or a flag, such as fix or --version.
		firstWord = `(?:[a-z]+|--?\w+)`
		// It goes on until a backtick, a pipe, a redirection, a comment or the end of the line.
		otherWords = "(?: [^`\n|>#]*)?"
		end        = "(?:[`|>#]|$)"
	)
	call := regexp.MustCompile("(?m)" + start + "nofudge (" + firstWord + otherWords + ")" + end)
	quoted := regexp.MustCompile(`'[^']*'|"[^"]*"`)
	// A sentence has punctuation, or runs into a code span.
	signOfProse := regexp.MustCompile("[.,:]( |$)|`$")

	var calls []documentedCall
	for _, match := range call.FindAllStringSubmatch(page, -1) {
		arguments, _, _ := strings.Cut(quoted.ReplaceAllString(match[1], "x"), " -- ")
		isInCodeSpan := strings.HasPrefix(match[0], "`")
		calls = append(calls, documentedCall{
			arguments:  arguments,
			mayBeProse: !isInCodeSpan && signOfProse.MatchString(match[0]),
		})
	}
	return calls
}

func TestEveryCommandAndFlagThatIsWrittenDownExists(t *testing.T) {
	root := (&app{}).rootCommand()
	root.InitDefaultVersionFlag()
	root.InitDefaultCompletionCmd()
	const pages = "{*.md,docs/**/*.md,skills/**/*.md,internal/job/**/*.md,templates/**/*.{md,tmpl}}"
	callCount := 0
	for _, page := range globRepository(t, pages) {
		for _, call := range findDocumentedCalls(readRepositoryFile(t, page)) {
			words := strings.Fields(call.arguments)
			cmd, rest, err := root.Find(words)
			if err != nil && call.mayBeProse {
				continue
			}
			callCount++
			if err != nil || namesUnknownSubcommand(cmd, rest) {
				t.Errorf("%s: there is no command nofudge %s", page, call.arguments)
				continue
			}
			cmd.InitDefaultHelpFlag()
			for _, word := range words {
				flag, _, _ := strings.Cut(word, "=")
				if name, isFlag := strings.CutPrefix(flag, "--"); isFlag && cmd.Flag(name) == nil {
					t.Errorf("%s: %s has no flag --%s", page, cmd.CommandPath(), name)
				}
			}
		}
	}
	if callCount < 100 {
		t.Errorf("only %d calls were found", callCount)
	}
}

func namesUnknownSubcommand(cmd *cobra.Command, args []string) bool {
	return cmd.HasSubCommands() && len(args) > 0 && !strings.HasPrefix(args[0], "-")
}

// anchorsOf returns the anchors that GitHub gives to the headings of a page.
func anchorsOf(page string) []string {
	punctuation := regexp.MustCompile(`[^\pL\d _-]`)
	var anchors []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		anchor := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(anchor, " ", "-"))
	}
	return anchors
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):\s]+)\)`)
	for _, page := range globRepository(t, "{README.md,docs/**/*.md}") {
		for _, match := range link.FindAllStringSubmatch(readRepositoryFile(t, page), -1) {
			file, anchor, hasAnchor := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := os.Stat(repositoryRoot + target); err != nil {
				t.Errorf("%s: there is no %s", page, target)
			} else if hasAnchor && !slices.Contains(anchorsOf(readRepositoryFile(t, target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	index := readRepositoryFile(t, "docs/README.md")
	for _, page := range globRepository(t, "docs/*/*.md") {
		if !strings.Contains(index, "("+strings.TrimPrefix(page, "docs/")+")") {
			t.Errorf("docs/README.md has no link to %s", page)
		}
	}
}

func TestEveryCommandsHelpHasAnExampleAndFitsATerminal(t *testing.T) {
	eachCommand(func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.SplitSeq(cmd.Long+"\n"+cmd.UsageString(), "\n") {
			if utf8.RuneCountInString(line) > 80 {
				t.Errorf("%s: over 80 columns: %s", cmd.CommandPath(), line)
			}
		}
	})
}

// A canary is a phrase so important that it must survive any rewording of its file.
func TestRulesKeepTheirCanariesAndPagesTheirCounts(t *testing.T) {
	requiredPhrases := map[string][]string{
		"internal/job/install/rules.md": {
			"done when `nofudge gate` says `green`",
			"Never skip, delete or loosen a test",
			"bypass a git hook",
			"`BLOCKED:`",
		},
		"internal/job/fix/prompt/rules.md": {
			"Never weaken an assertion",
			"Never skip, ignore, quarantine or delete a test",
			"`--no-verify`",
			"LOOP_RESULT: SPEC_GAP",
			"HYPOTHESIS:",
			"CHANGED:",
		},
		"README.md": {fmt.Sprintf("[%d runners]", len(runner.Names()))},
	}
	for file, phrases := range requiredPhrases {
		content := readRepositoryFile(t, file)
		for _, phrase := range phrases {
			if !strings.Contains(content, phrase) {
				t.Errorf("%s has lost %q", file, phrase)
			}
		}
	}
}

func TestTheSettingsThatAreWrittenDownAreValid(t *testing.T) {
	tomlBlock := regexp.MustCompile("(?s)```toml\n(.*?)```")
	blockCount := 0
	for _, page := range globRepository(t, "docs/**/*.md") {
		for _, match := range tomlBlock.FindAllStringSubmatch(readRepositoryFile(t, page), -1) {
			blockCount++
			if err := validateSettings([]byte(match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
	if blockCount < 3 {
		t.Errorf("only %d blocks were found", blockCount)
	}
}

func TestTheSchemasRefuseBadSettings(t *testing.T) {
	if harness.Validate("nofudge.toml", map[string]any{"verfy": "x"}) == nil {
		t.Error("the schema of nofudge.toml takes an unknown key")
	}
	if harness.Validate("loop.json", map[string]any{"maxIterations": "3"}) == nil {
		t.Error("the schema of loop.json takes a string for a number")
	}
}

// validateSettings checks that both nofudge and the published schema accept the settings of a project
// or of a probe.
func validateSettings(settings []byte) error {
	if bytes.Contains(settings, []byte("[[expect]]")) {
		_, err := probe.Load(fstest.MapFS{probe.SettingsFile: {Data: settings}}, "example")
		return errors.Join(err, validateTOML(probe.SettingsFile, settings))
	}
	_, err := config.Parse(settings)
	return errors.Join(err, validateTOML("nofudge.toml", settings))
}

func validateTOML(schemaName string, settings []byte) error {
	var value any
	if err := toml.Unmarshal(settings, &value); err != nil {
		return err
	}
	// The validator takes only the types that JSON has.
	asJSON, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(asJSON, &value); err != nil {
		return err
	}
	return harness.Validate(schemaName, value)
}
