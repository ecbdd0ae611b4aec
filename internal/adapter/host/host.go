// Package host speaks to the programs that coding agents run in: their hooks, their settings and
// their headless modes. There is one file for each.
package host

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Host is one agent program.
type Host struct {
	// Name is what nofudge calls it, and Program what it is called on PATH.
	Name, Title, Program string
	// Signs are paths that show that a project uses it.
	Signs []string
	Setup Setup
	// KeepsShell is true when its shell lives on between calls, and BlindToInput when it runs no
	// hook for what is typed into a running program.
	KeepsShell, BlindToInput bool
	// RenamesTurns is true when the sequel of a refused stop has a turn id of its own.
	RenamesTurns bool
	// ReportsCost is true when a headless run says what it cost.
	ReportsCost bool

	decode func(payload []byte, event string) (Event, error)
	// encode returns the one document that the host understands, or nil. A foreign key may void it.
	encode func(Event, Reply) any
	launch func(Job) (Launch, error)
	read   func(s *Stream, line []byte)
}

// All lists the hosts, in the order in which one is chosen.
func All() []Host { return []Host{claude(), codex(), gemini(), copilot(), opencode(), cursor()} }

// Named returns a host, or an error that lists them.
func Named(name string) (Host, error) {
	var names []string
	for _, h := range All() {
		if names = append(names, h.Name); h.Name == name {
			return h, nil
		}
	}
	hint := "the hosts are " + strings.Join(names, ", ")
	if near := text.Nearest(name, names); near != "" {
		hint = fmt.Sprintf("did you mean %q?", near)
	}
	return Host{}, fmt.Errorf("there is no host %q; %s", name, hint)
}

// UsedIn reports whether a project shows a sign of the host.
func (h Host) UsedIn(root string) bool {
	return slices.ContainsFunc(h.Signs, func(sign string) bool {
		_, err := os.Stat(filepath.Join(root, sign))
		return err == nil
	})
}

// OnPath reports whether the host can be started.
func (h Host) OnPath() bool { return proc.OnPath(h.Program) }

// InstalledIn reports whether a project gives the host nofudge's hooks.
func (h Host) InstalledIn(root string) bool {
	data, _ := limit.ReadFile(filepath.Join(root, h.Setup.File), limit.Settings) // a file that is not there holds none
	return strings.Contains(string(data), Marker+h.Name)
}

// Setup is how a project gives a host its hooks.
type Setup struct {
	// File holds them. It is all nofudge's own when Whole is not nil, and otherwise shared with the user.
	File  string
	Whole func(program string) string
	// Entries returns, for each event, the entry to add under "hooks". Empty is the file without any.
	Entries func(program string) []Entry
	Empty   string
	// Rules lists its rules files. It reads the first that exists, unless ReadsAllRules is true.
	Rules         []string
	ReadsAllRules bool
	// Skills is its folder for a project's skills, if that is not the shared .agents/skills.
	Skills string
	// FromMainCheckout is true when a linked work tree's own File does not count.
	FromMainCheckout bool
	// Steps are what only the user can do to make the hooks run.
	Steps []string
}

// Entry is one hook in a host's settings, as JSON.
type Entry struct{ Event, JSON string }

// Marker is in every hook command that nofudge installs.
const Marker = "nofudge hook "

// FromNpm is in every program that is a path from the project's root, into an npm package of nofudge.
const FromNpm = "node_modules/nofudge/native/nofudge"

// hookCommand cannot fail: some hosts block every tool, or never stop, when a hook's program is missing.
func hookCommand(program string, args ...string) string {
	if strings.HasSuffix(program, FromNpm) && !filepath.IsAbs(program) { // a hook starts wherever the agent's shell stands. Most hosts name the root.
		program = `"${CLAUDE_PROJECT_DIR:-$(git rev-parse --show-toplevel)}"/` + program
	}
	return text.JSON(program + " hook " + strings.Join(args, " ") + " 2>/dev/null || true")
}

// grouped is an entry in the shape that Claude Code, Codex and Gemini CLI share.
func grouped(event, matcher, command string, timeout int) Entry {
	if matcher != "" {
		matcher = `"matcher": "` + matcher + `", `
	}
	return Entry{event, fmt.Sprintf(`{%s"hooks": [{"type": "command", "command": %s, "timeout": %d}]}`, matcher, command, timeout)}
}

// settingsWith is a whole settings file that holds some entries.
func settingsWith(entries []Entry, more string) string {
	var members []string
	for _, entry := range entries {
		members = append(members, fmt.Sprintf("    %q: [\n      %s\n    ]", entry.Event, entry.JSON))
	}
	return "{\n" + more + "  \"hooks\": {\n" + strings.Join(members, ",\n") + "\n  }\n}\n"
}

// hookSeconds is how long a hook may take. The first call of a turn, and a stop, ask git about the tree.
const hookSeconds = 30
