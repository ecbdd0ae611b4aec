package stages

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// actions are the GitHub Actions that run a checking tool.
func actionTool(uses string) string {
	name, _, _ := strings.Cut(uses, "@")
	return map[string]string{
		"golangci/golangci-lint-action": "golangci-lint", "pre-commit/action": "pre-commit run", "astral-sh/ruff-action": "ruff", "psf/black": "black",
		"golang/govulncheck-action": "govulncheck", "gitleaks/gitleaks-action": "gitleaks", "cypress-io/github-action": "cypress run",
		"dominikh/staticcheck-action": "staticcheck", "ludeeus/action-shellcheck": "shellcheck", "rustsec/audit-check": "cargo audit",
	}[name]
}

func workflowStage(on node) (stage Stage, only, except []string) {
	events, stage := on.texts(), Manual
	for _, event := range events {
		trigger, at := on.get(event), Manual
		switch {
		case strings.HasPrefix(event, "pull_request") || event == "merge_group" || event == "workflow_call":
			at = CI
		case event == "push" && trigger.get("branches").Node == nil && trigger.get("tags").Node == nil:
			at = CI
		case event == "push":
			at = AfterMerge
		case event == "schedule":
			at = Nightly
		}
		if stage.After(at) {
			stage, only, except = at, nil, trigger.get("paths-ignore").texts()
			for _, glob := range trigger.get("paths").texts() {
				only = append(only, "paths "+glob)
			}
		}
	}
	return stage, only, except
}

// limit applies a job's or a step's own conditions.
func limit(at Check, n node) Check {
	if setting := n.get("continue-on-error").text(); strings.Trim(setting, "${} ") == "true" {
		at.Swallowed = "continue-on-error"
	}
	switch condition := n.get("if").text(); {
	case isOff(condition):
		at.Disabled = "if: " + condition
	case strings.Contains(condition, "== 'schedule'") && !strings.Contains(condition, "pull_request"):
		at.Stage = Nightly
	case strings.Contains(condition, "== 'workflow_dispatch'") && !strings.Contains(condition, "pull_request"):
		at.Stage = Manual
	case at.Stage == CI && !strings.Contains(condition, "||") && (strings.Contains(condition, "ref == 'refs/") || strings.Contains(condition, "event_name == 'push'") || strings.Contains(condition, "!= 'pull_request'")):
		at.Stage = AfterMerge
	}
	for name, value := range n.get("env").pairs() {
		if strings.HasSuffix(name, "FLAGS") || strings.HasSuffix(name, "ADDOPTS") {
			at.Args = append(slices.Clip(at.Args), strings.Fields(value.text())...)
		}
	}
	return at
}

func (m *model) readWorkflow(file string) {
	workflow := m.yaml(file)
	top := Check{EntryFile: file, File: file}
	top.Stage, top.Only, top.Except = workflowStage(workflow.get("on"))
	for id, job := range workflow.get("jobs").pairs() {
		inJob := limit(limit(top, workflow), job)
		inJob.Entry = id
		for _, step := range job.get("steps").items() {
			at, with := limit(inJob, step), step.get("with")
			dir := cmp.Or(step.get("working-directory").text(), job.get("defaults").get("run").get("working-directory").text(), ".")
			at.Line = step.Line
			switch uses := step.get("uses").text(); {
			case step.get("run").Node != nil:
				at.Line = step.get("run").line()
				m.readCommands(at, path.Clean(dir), step.get("run").text())
			case strings.Contains(uses, "retry") || strings.Contains(uses, "wretry"):
				at.Args = append(slices.Clip(at.Args), "--retries="+cmp.Or(with.get("max_attempts").text(), with.get("attempt_limit").text(), "2"))
				m.readCommands(at, path.Clean(dir), with.get("command").text())
			case actionTool(uses) != "":
				m.readCommands(at, ".", actionTool(uses)+" "+with.get("args").text())
			}
		}
	}
}

func (m *model) readGitLab(file string) {
	pipeline := m.yaml(file)
	for name, own := range pipeline.pairs() {
		get := func(key string) node {
			for _, from := range []node{own, pipeline.get(own.get("extends").text()), pipeline.get("default")} {
				if from.get(key).Node != nil {
					return from.get(key)
				}
			}
			return node{}
		}
		if strings.HasPrefix(name, ".") || name == "default" {
			continue
		}
		at := Check{Stage: gitLabStage(get), Entry: name, EntryFile: file, File: file}
		if get("allow_failure").text() == "true" {
			at.Swallowed = "allow_failure"
		}
		if retries := cmp.Or(get("retry").text(), get("retry").get("max").text()); retries != "" && (get("retry").get("when").Node == nil ||
			slices.ContainsFunc(get("retry").get("when").texts(), func(when string) bool { return when == "always" || when == "script_failure" })) {
			at.Args = []string{"--retries=" + retries}
		}
		for _, line := range get("script").items() {
			at.Line = line.line()
			m.readCommands(at, ".", line.text())
		}
	}
}

func gitLabStage(get func(string) node) Stage {
	stageOf := func(condition, when string) Stage {
		switch {
		case when == "manual" || when == "never":
			return Manual
		case strings.Contains(condition, "schedule") && !strings.Contains(condition, "!="):
			return Nightly
		case !strings.Contains(condition, "merge_request") && (strings.Contains(condition, "CI_COMMIT_BRANCH ==") || condition == "main" || condition == "master"):
			return AfterMerge
		}
		return CI
	}
	stage := stageOf(strings.Join(get("only").texts(), " "), get("when").text())
	for i, rule := range get("rules").items() {
		if at := stageOf(rule.get("if").text(), rule.get("when").text()); i == 0 || stage.After(at) {
			stage = at
		}
	}
	return stage
}

// readPipeline reads the commands of Azure Pipelines and CircleCI, wherever they are nested.
func (m *model) readPipeline(file string) {
	var walk func(at Check, n node, depth int)
	walk = func(at Check, n node, depth int) {
		if n.get("continueOnError").text() == "true" {
			at.Swallowed = "continueOnError"
		}
		if n.get("enabled").text() == "false" || isOff(n.get("condition").text()) {
			at.Disabled = "its condition"
		}
		if retries := n.get("retryCountOnTaskFailure").text(); retries != "" {
			at.Args = []string{"--retries=" + retries}
		}
		for key, value := range n.pairs() {
			if slices.Contains([]string{"script", "bash", "run", "command"}, key) && value.text() != "" {
				at.Line = value.line()
				m.readCommands(at, ".", value.text())
			}
			for _, item := range value.items() {
				if depth < 8 {
					walk(at, item, depth+1)
				}
			}
		}
	}
	walk(Check{Stage: CI, Entry: path.Base(file), EntryFile: file, File: file}, m.yaml(file), 0)
}
