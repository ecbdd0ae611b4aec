package host

import (
	"path/filepath"

	"github.com/nofudge/nofudge/internal/base/text"
)

func codex() Host {
	return Host{
		Name: "codex", Title: "Codex", Program: "codex", Signs: []string{".codex"}, BlindToInput: true,
		Setup: Setup{
			File: ".codex/hooks.json", Entries: codexEntries, FromMainCheckout: true, Empty: "{}\n", Rules: []string{"AGENTS.md"},
			Steps: []string{
				"trust the project when it asks, then approve each hook in /hooks; it skips one that is not approved, and says nothing",
				"in a linked worktree it takes the hooks from the main checkout, so they must be there too",
			},
		},
		decode: decodeCodex, encode: encodeCommon, launch: launchCodex, read: events(readCodex),
	}
}

const codexTools = "Bash|Edit|Write|apply_patch"

func codexEntries(program string) []Entry {
	command := hookCommand(program, "codex")
	return []Entry{grouped("PreToolUse", codexTools, command, hookSeconds), grouped("PostToolUse", "Bash", command, hookSeconds), grouped("Stop", "", command, hookSeconds)}
}

func decodeCodex(payload []byte, event string) (Event, error) {
	e, p, err := decodeCommon(payload, event)
	if e.Output = p.text("tool_response"); e.Moment == After && e.Command != "" && p.text("tool_use_id") != "" {
		// The payload has no exit code. The transcript does, in a form that may change.
		entry := lastInTranscript(p.text("transcript_path"), `"exit_code"`, func(entry object) bool { return entry.inner("payload", "item").text("id") == p.text("tool_use_id") })
		e.ExitCode = entry.inner("payload", "item").count("exit_code")
	}
	return e, err
}

func launchCodex(job Job) (Launch, error) {
	l := Launch{Args: job.arguments("exec --json", "-s read-only", "-s workspace-write")}
	if l.option("-m", job.Model); job.Effort != "" {
		l.option("-c", "model_reasoning_effort="+text.JSON(job.Effort))
	}
	if job.Throwaway != "" { // its sandbox keeps .git read-only unless that is named
		l.Args = append(l.Args, "--trust", "--dangerously-bypass-hook-trust", "--add-dir", job.Throwaway, "--add-dir", filepath.Join(job.Root, ".git"))
	}
	l.Args = append(l.Args, "-")
	return l, nil
}

func readCodex(s *Stream, event object) {
	switch item := event.inner("item"); event.text("type") {
	case "item.started", "item.completed":
		switch item.text("type") { // an item of the type "error" is only a warning
		case "agent_message":
			s.say(item.text("text"))
		case "command_execution":
			s.use("shell", map[string]any(item))
		case "file_change":
			s.use("apply_patch", nil)
		}
	case "error":
		s.Activity = event.text("message")
		s.fail(0, event.text("message"))
	case "turn.failed":
		s.Done = true
		s.fail(0, event.inner("error").text("message"))
	case "turn.completed":
		usage := event.inner("usage")
		s.Done, s.Fault = true, ""
		s.spend(usage.count("input_tokens") - usage.count("cached_input_tokens") + usage.count("output_tokens"))
	}
}
