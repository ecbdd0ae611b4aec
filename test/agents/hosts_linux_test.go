//go:build live

package agents

import (
	"slices"
	"strings"
)

// hostSetup points a real host at the scripted model. In its texts, URL is the model and REPO the project.
type hostSetup struct {
	name, model string
	env         string
	// home holds the files of its own HOME.
	home map[string]string
	// chat runs one turn with the project's hooks, and with no other limit on what the model may do.
	chat string
	// shell and write give the call of the host's tool that runs a command, or writes a file.
	shell func(command string) (tool string, args any)
	write func(file, content string) (tool string, args any)
}

func shellTool(name string) func(string) (string, any) {
	return func(command string) (string, any) { return name, object{"command": command, "description": "run"} }
}

func writeTool(name, fileKey, contentKey string) func(string, string) (string, any) {
	return func(file, content string) (string, any) { return name, object{fileKey: file, contentKey: content} }
}

// opencodeOffline keeps OpenCode from trying to install its plugin package.
func opencodeOffline(dir string) map[string]string {
	const needs = `{"dependencies": {"@opencode-ai/plugin": "1.19.5"}}`
	return map[string]string{
		dir + "/node_modules/.keep": "",
		dir + "/package.json":       needs,
		dir + "/package-lock.json":  `{"packages": {"": ` + needs + `}}`,
	}
}

func hostNamed(name string) hostSetup {
	all := hosts()
	return all[slices.IndexFunc(all, func(host hostSetup) bool { return host.name == name })]
}

func hosts() []hostSetup {
	opencodeHome := opencodeOffline(".config/opencode")
	opencodeHome[".config/opencode/opencode.json"] = `{"autoupdate": false, "share": "disabled",
		"provider": {"fake": {"npm": "@ai-sdk/openai-compatible",
		"options": {"baseURL": "URL/v1", "apiKey": "dummy"}, "models": {"m": {"cost": {"input": 1, "output": 2}}}}}}`
	return []hostSetup{
		{
			name: "claude", model: "sonnet",
			env: "ANTHROPIC_BASE_URL=URL ANTHROPIC_API_KEY=dummy " +
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_AUTOUPDATER=1 DISABLE_TELEMETRY=1",
			chat:  "claude -p --output-format stream-json --verbose --permission-mode acceptEdits --allowedTools Bash",
			shell: shellTool("Bash"), write: writeTool("Write", "file_path", "content"),
		},
		{
			name: "codex", model: "gpt-5.5", env: "FAKE_KEY=dummy",
			home: map[string]string{".codex/config.toml": "model = 'gpt-5.5'\nmodel_provider = 'fake'\n" +
				"check_for_update_on_startup = false\nanalytics.enabled = false\n" +
				"[model_providers.fake]\nname = 'fake'\nbase_url = 'URL/v1'\n" +
				"env_key = 'FAKE_KEY'\nwire_api = 'responses'\n" +
				"[projects.'REPO']\ntrust_level = 'trusted'\n"},
			chat: "codex exec --json -s danger-full-access --dangerously-bypass-hook-trust -",
			shell: func(command string) (string, any) {
				// By default Codex asks the model again after ten seconds, though the command still runs.
				return "exec_command", object{"cmd": command, "login": false, "yield_time_ms": 30000}
			},
			write: func(file, content string) (string, any) {
				addFile := "*** Add File: " + file + "\n+" + strings.TrimSpace(content)
				return "apply_patch", "*** Begin Patch\n" + addFile + "\n*** End Patch\n"
			},
		},
		{
			name: "gemini", model: "gemini-2.5-pro", env: "GEMINI_API_KEY=dummy GOOGLE_GEMINI_BASE_URL=URL",
			home: map[string]string{".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}},
				"privacy": {"usageStatisticsEnabled": false},
				"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
				"telemetry": {"enabled": false}}`},
			chat:  "GEMINI_CLI_TRUST_WORKSPACE=true gemini -o stream-json -m gemini-2.5-pro --approval-mode yolo",
			shell: shellTool("run_shell_command"), write: writeTool("write_file", "file_path", "content"),
		},
		{
			name: "copilot", model: "fake",
			env: "COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false " +
				"COPILOT_PROVIDER_BASE_URL=URL/v1 COPILOT_PROVIDER_API_KEY=dummy COPILOT_MODEL=fake",
			chat:  "copilot -p go --allow-all-tools --trust-folder --output-format json",
			shell: shellTool("bash"), write: writeTool("create", "path", "file_text"),
		},
		{
			name: "opencode", model: "fake/m", home: opencodeHome,
			env: "OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_LSP_DOWNLOAD=1 " +
				"OPENCODE_DISABLE_DEFAULT_PLUGINS=1 OPENCODE_DISABLE_SHARE=1",
			chat:  "opencode run --format json -m fake/m",
			shell: shellTool("bash"), write: writeTool("write", "filePath", "content"),
		},
	}
}
