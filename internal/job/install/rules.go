package install

import (
	_ "embed"
	"errors"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/edit"
)

//go:embed rules.md
var rulesBlock string

// Rules is what init adds to a project's rules.
func Rules() string { return rulesBlock }

const blockStart, blockEnd = "<!-- nofudge:start -->", "<!-- nofudge:end -->"

// rulesFiles are all the files that may hold the block.
func rulesFiles() []string {
	return []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"}
}

// withBlock returns a rules file with the block brought up to date, or taken out. hidesClaude is true
// for a file that some hosts read in place of the project's CLAUDE.md.
func withBlock(text, rules string, wanted, hidesClaude bool) (string, error) {
	from, to := strings.Index("\n"+text, "\n"+blockStart), strings.Index(text, "\n"+blockEnd)
	block := blockStart + "\n" + rules + blockEnd
	if hidesClaude && (text == "" || from == 0 && strings.HasSuffix(text, blockEnd+"\n")) {
		block = blockStart + "\nThis project's own rules are in CLAUDE.md. Read that file, and follow it.\n\n" + rules + blockEnd
	}
	switch {
	case from < 0 && to < 0 && !wanted:
		return text, nil
	case from < 0 && to < 0:
		return edit.Appended(text, block+"\n"), nil
	case from < 0 || to < from:
		return "", errors.New("its nofudge:start and nofudge:end marks do not pair up")
	}
	before, after := text[:from], text[to+1+len(blockEnd):]
	if wanted {
		return before + block + after, nil
	}
	if after = strings.TrimPrefix(after, "\n"); strings.HasSuffix(before, "\n\n") {
		before = before[:len(before)-1]
	}
	return before + after, nil
}

// chooseRules picks the fewest files that give every host the block. It makes no file that would
// hide another from a host, as a new CLAUDE.md would hide AGENTS.md from Claude Code.
func chooseRules(hosts []host.Host, read func(name string) (text string, exists bool)) (chosen []string) {
	hosts = slices.Clone(hosts)
	slices.SortStableFunc(hosts, func(a, b host.Host) int { return len(a.Setup.Rules) - len(b.Setup.Rules) })
	for _, h := range hosts {
		present := slices.DeleteFunc(slices.Clone(h.Setup.Rules), func(name string) bool {
			_, exists := read(name)
			return !exists && !slices.Contains(chosen, name)
		})
		if h.Setup.ReadsAllRules && slices.ContainsFunc(present, func(name string) bool { return slices.Contains(chosen, name) }) {
			continue
		}
		name := append(present, h.Setup.Rules[0])[0]
		if text, _ := read(name); strings.Contains(text, "@AGENTS.md") || strings.Contains(text, "@./AGENTS.md") {
			name = "AGENTS.md"
		}
		if !slices.Contains(chosen, name) {
			chosen = append(chosen, name)
		}
	}
	return chosen
}
