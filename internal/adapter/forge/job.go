package forge

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
)

// InGitLabJob reports whether this process is part of a GitLab pipeline.
func InGitLabJob() bool { return os.Getenv("GITLAB_CI") == "true" }

// InGitHubJob reports whether this process is part of a GitHub workflow.
func InGitHubJob() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// WorkflowCommands returns the lines that make GitHub show the annotations.
func WorkflowCommands(annotations []Annotation) string {
	var b strings.Builder
	for _, each := range annotations {
		b.WriteString(each.GitHub())
	}
	return b.String()
}

// Inert returns the lines between which GitHub takes no text for a workflow command.
func Inert() (begin, end string) {
	token := rand.Text()
	return "::stop-commands::" + token + "\n", "::" + token + "::\n"
}

// AddToSummary adds a command's output to the summary page of the GitHub job, under its last line.
func AddToSummary(output string) error {
	name := os.Getenv("GITHUB_STEP_SUMMARY")
	if name == "" {
		return nil
	}
	summary, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	output = strings.TrimSpace(output)
	_, err = fmt.Fprintf(summary, "### nofudge: %s\n\n%s\n", text.Prose(output[strings.LastIndexByte(output, '\n')+1:]), text.Fence("text", text.Clip(output, 60_000)))
	return errors.Join(err, summary.Close())
}
