package host

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func recorded(t testing.TB, name string) []txtar.File {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func hostOf(file string) Host {
	dir, _, _ := strings.Cut(file, "/")
	h, _ := Named(strings.Replace(dir, "copilot-via-claude-settings", "claude", 1))
	return h
}

// A recording is named HOST/EVENT.CASE.
func TestRecordedPayloads(t *testing.T) {
	t.Setenv("COPILOT_CLI", "1") // Claude Code may inherit it
	for _, file := range recorded(t, "payloads.txtar") {
		e, err := hostOf(file.Name).Decode(file.Data, "")
		has := func(parts ...string) bool { return containsAny(strings.ToLower(file.Name), parts...) }
		want := map[bool]Moment{true: Before, false: After}[has("/pre", "before")]
		if has("stop", "afteragent", "text.complete") {
			want = Stop
		} else if has("idle") {
			want = Idle
		}
		switch {
		case err != nil, e.Moment != want, e.Session == "", (e.Via == "copilot") != has("via-claude"),
			has(".shell") && e.Command+e.Patch == "",
			has("no-verify") && !strings.Contains(e.Command, "--no-verify"),
			has(".edit", ".write", ".apply_patch") && len(e.Paths) != 1 && !strings.HasPrefix(e.Patch, "*** Begin Patch"),
			want == After && has("shell-failed") && (!strings.Contains(e.Output, "1 test failed") || strings.Contains(strings.ToLower(e.Output), "exit code") || e.ExitCode != 3 && !has("codex")),
			want == After && strings.HasSuffix(file.Name, ".shell") && (e.ExitCode != 0 || !strings.Contains(e.Output, "hello")):
			t.Errorf("%s: %+v, %v", file.Name, e, err)
		}
	}
}

func TestWhatOnlyATranscriptTells(t *testing.T) {
	transcript := filepath.Join(t.TempDir(), "t.jsonl")
	lines := `{"payload": {"item": {"id": "call_3", "exit_code": 3}}}` + "\n" + `{"payload": {"item": {"id": "call_4", "exit_code": 0}}}` + "\n" +
		`{"type": "assistant.message", "data": {"content": "BLOCKED: no key"}}` + "\n{cut"
	if err := os.WriteFile(transcript, []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	e, _ := codex().Decode(fmt.Appendf(nil, `{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "x"}, "tool_use_id": "call_3", "transcript_path": %q}`, transcript), "")
	if e.ExitCode != 3 {
		t.Errorf("Codex: %+v", e)
	}
	if e, _ = copilot().Decode(fmt.Appendf(nil, `{"transcriptPath": %q}`, transcript), "agentStop"); e.Said != "BLOCKED: no key" {
		t.Errorf("Copilot CLI: %+v", e)
	}
}

// A key that a host does not know can void a reply, so each is compared whole.
func TestReplies(t *testing.T) {
	const claudeForm = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"x"}} ` +
		`{"hookSpecificOutput":{"additionalContext":"x","hookEventName":"E"}} {"decision":"block","reason":"x"} {"systemMessage":"x"}`
	for name, want := range map[string]string{
		"claude":   claudeForm,
		"codex":    claudeForm,
		"gemini":   `{"decision":"deny","reason":"x"} ` + claudeForm[strings.Index(claudeForm, " ")+1:],
		"copilot":  `{"permissionDecision":"deny","permissionDecisionReason":"x"} {"additionalContext":"x"} {"decision":"block","reason":"x"}`,
		"opencode": `{"deny":"x"} {"context":"x"} {"block":"x"} {"notice":"x"}`,
		"cursor":   `{"agent_message":"x","permission":"deny","user_message":"x"} {"additional_context":"x"} {"followup_message":"x"}`,
	} {
		h, _ := Named(name)
		got := slices.Concat(h.Encode(Event{Moment: Before}, Reply{Deny: "x"}), h.Encode(Event{Moment: After, name: "E"}, Reply{Context: "x"}),
			h.Encode(Event{Moment: Stop}, Reply{Block: "x"}), h.Encode(Event{Moment: Stop}, Reply{Notice: "x"}), h.Encode(Event{Moment: Before}, Reply{}))
		if strings.Join(strings.Fields(string(got)), " ") != want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestRecordedStreams(t *testing.T) {
	for _, file := range recorded(t, "streams.txtar") {
		s := hostOf(file.Name).NewStream()
		for piece := range slices.Chunk(file.Data, 97) {
			_, _ = s.Write(piece)
		}
		want := map[string]Fault{"401": Auth, "429": RateLimit}[file.Name[len(file.Name)-3:]]
		if s.Fault != want || s.Done == strings.Contains(file.Name, "retrying") || want == "" && (!strings.Contains(s.Reply, "done") || !s.Acted) {
			t.Errorf("%s: %+v", file.Name, s)
		}
		if usage, ok := map[string]string{
			"claude/stream": "1320 tokens, at $0.0044", "codex/stream": "880 tokens, at an unknown cost", "gemini/stream": "1320 tokens, at an unknown cost",
			"copilot/stream": "an unknown number of tokens, at an unknown cost",
		}[file.Name]; ok && s.Usage.String() != usage {
			t.Errorf("%s used %s", file.Name, s.Usage)
		}
	}
}

func FuzzHosts(f *testing.F) {
	for _, file := range recorded(f, "payloads.txtar") {
		f.Add(file.Data)
	}
	f.Add([]byte(`{"type":"assistant","message":{"content":[null,{"type":"tool_use"}]}}` + "\n"))
	f.Fuzz(func(_ *testing.T, data []byte) {
		for _, h := range All() {
			_, _ = h.Decode(data, "")
			_, _ = h.NewStream().Write(data)
		}
	})
}
