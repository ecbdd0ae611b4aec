package cli

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"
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

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.HasParent() && !strings.Contains(cmd.Example, cmd.CommandPath()) && !slices.Contains([]string{"help", "completion"}, cmd.Name()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit((&app{}).rootCommand())
}
