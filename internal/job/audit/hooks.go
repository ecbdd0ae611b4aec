package audit

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/edit"
	"github.com/nofudge/nofudge/internal/base/shell"
	"github.com/nofudge/nofudge/internal/base/text"
)

// gitHooks adds to the hook manager that the project has, or else writes plain hooks.
func (b *builder) gitHooks() {
	lines := b.lines("static", "tests")
	if len(lines) == 0 {
		b.fail("the project shows no command that checks it; add a test or a linter first")
	}
	for i, line := range lines {
		if strings.HasPrefix(line, "cd ") {
			lines[i] = "(" + line + ")"
		}
	}
	all, lefthook := strings.Join(lines, " && "), b.Find(`^\.?lefthook\.ya?ml$`)
	switch {
	case len(lefthook) > 0:
		b.change(lefthook[0], func(old string) (string, error) {
			for _, hook := range []string{"pre-push", "pre-commit"} {
				if !regexp.MustCompile(`(?m)^` + hook + `:`).MatchString(old) {
					return edit.Appended(old, hook+":\n  commands:\n    checks:\n      run: "+yamlText(all)+"\n"), nil
				}
			}
			return "", errors.New("it has both hooks; add a command there that runs " + all)
		})
		b.Steps = append(b.Steps, "run: lefthook install")
	case slices.Contains(b.Files, ".pre-commit-config.yaml"):
		b.change(".pre-commit-config.yaml", func(old string) (string, error) {
			list := regexp.MustCompile(`(?m)^repos:.*\n(?:\s*#.*\n|\s*\n)*( *)-( +)`).FindStringSubmatchIndex(old)
			if list == nil {
				return "", errors.New("its repos are not a plain list; add a local hook that runs " + all)
			}
			indent, inner := old[list[2]:list[3]], strings.Repeat(" ", list[5]-list[2])
			return old[:list[2]] + indent + "-" + old[list[4]:list[5]] + "repo: local\n" + inner + "hooks:\n" + inner + "  - { id: checks, name: checks, language: system, pass_filenames: false, always_run: true, stages: [pre-push], entry: " +
				text.JSON(shell.Join("sh", "-c", all)) + " }\n" + old[list[2]:], nil
		})
		b.Steps = append(b.Steps, "run: pre-commit install -t pre-commit -t pre-push")
	case len(b.Find(`^\.husky/`)) > 0:
		b.hook(".husky/pre-commit", "", b.staged())
		b.hook(".husky/pre-push", "", lines)
	default:
		b.hook(".githooks/pre-commit", "#!/bin/sh\nset -e\n", b.staged())
		b.hook(".githooks/pre-push", "#!/bin/sh\nset -e\n", lines)
		b.Steps = append(b.Steps, "in each clone, run: git config core.hooksPath .githooks")
	}
}

// staged lists quick checks of the staged files alone.
func (b *builder) staged() (lines []string) {
	for _, stack := range b.Stacks {
		if stack.Staged != "" && stack.Dir == "." {
			files := "git diff --cached --diff-filter=d "
			globs := " -- " + shell.Join(strings.Fields(stack.Glob)...)
			lines = append(lines, "if ! "+files+"--quiet"+globs+"; then\n  "+files+"--name-only -z"+globs+" | xargs -0 "+stack.Staged+"\nfi")
		}
	}
	if len(lines) == 0 {
		return []string{"git diff --cached --check"}
	}
	return lines
}

func (b *builder) hook(file, head string, lines []string) {
	b.change(file, func(old string) (string, error) {
		end := regexp.MustCompile(`(?m)^(?:exit|exec) `).FindStringIndex(old)
		switch added := strings.Join(lines, "\n") + "\n"; {
		case old == "":
			return edit.Appended(head, added), nil
		case strings.Contains(old, added):
			return old, nil
		case end != nil:
			return old[:end[0]] + strings.ReplaceAll("set -e\n"+added, "\n", map[bool]string{true: "\r\n", false: "\n"}[strings.Contains(old, "\r\n")]) + old[end[0]:], nil
		default:
			return edit.Appended(old, map[bool]string{false: "set -e\n"}[head == "" || strings.Contains(old, "set -e")]+added), nil
		}
	})
}
