package host

import (
	"strings"
)

func gemini() Host {
	return Host{
		Name: "gemini", Title: "Gemini CLI", Program: "gemini", Signs: []string{".gemini", "GEMINI.md"},
		Setup: Setup{
			File: ".gemini/settings.json", Entries: geminiEntries, Empty: "{}\n", Rules: []string{"GEMINI.md"},
			Steps: []string{"start it at the repository root, and trust the folder when it asks; headless, set GEMINI_CLI_TRUST_WORKSPACE=true, since --skip-trust loads no hooks"},
		},
		decode: decodeGemini, encode: encodeGemini, launch: launchGemini, read: events(readGemini),
	}
}

func geminiEntries(program string) []Entry {
	const milliseconds = hookSeconds * 1000
	command := hookCommand(program, "gemini")
	return []Entry{
		grouped("BeforeTool", "run_shell_command|write_file|replace", command, milliseconds),
		grouped("AfterTool", "run_shell_command", command, milliseconds),
		grouped("BeforeAgent", "", command, milliseconds),
		grouped("AfterAgent", "", command, milliseconds),
	}
}

func decodeGemini(payload []byte, event string) (Event, error) {
	e, p, err := decodeCommon(payload, event)
	content := strings.TrimPrefix(strings.TrimPrefix(p.inner("tool_response").text("llmContent"), "<untrusted_context>\n"), "Output: ")
	e.Output, _, _ = strings.Cut(content, "\nProcess Group PGID: ")
	if at := strings.LastIndex(e.Output, "\nExit Code: "); at >= 0 {
		e.Output, e.ExitCode = e.Output[:at], numberAfter(e.Output[at:], "Exit Code: ")
	}
	return e, err
}

func encodeGemini(e Event, r Reply) any {
	if r.Deny != "" {
		return object{"decision": "deny", "reason": r.Deny}
	}
	return encodeCommon(e, r)
}

func launchGemini(job Job) (Launch, error) {
	l := Launch{Args: job.arguments("-o stream-json", "--approval-mode default", "--approval-mode auto_edit --allowed-tools run_shell_command"), Env: map[string]string{"GEMINI_CLI_TRUST_WORKSPACE": "true"}}
	if l.option("-m", job.Model); job.Effort != "" {
		l.Caveats = append(l.Caveats, "Gemini CLI has no flag for effort, so that was left out")
	}
	return l, nil
}

func readGemini(s *Stream, event object) {
	switch event.text("type") {
	case "message":
		if event.text("role") == "assistant" { // it comes in pieces
			s.Fault, s.Reply, s.Activity = "", s.Reply[max(0, len(s.Reply)-32<<10):]+event.text("content"), event.text("content")
			s.Answered, s.Retrying = true, false
		}
	case "tool_use":
		s.Reply += "\n"
		s.use(event.text("tool_name"), event["parameters"])
	case "result":
		stats := event.inner("stats")
		if s.Done = true; event.text("status") == "error" {
			s.fail(0, event.inner("error").text("message"))
		} else {
			s.Fault = ""
		}
		s.spend(stats.count("input_tokens") - stats.count("cached") + stats.count("output_tokens"))
	}
}
