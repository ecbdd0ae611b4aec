// Package review learns from review bots, and writes their settings.
package review

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/base/edit"
	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/audit"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/recurring"
)

// Recurring is what the bots keep finding.
type Recurring struct {
	// Comments counts those that were grouped, and Ignored those of people and the replies.
	Comments int                 `json:"comments"`
	Ignored  int                 `json:"ignored"`
	Promote  []recurring.Finding `json:"promote"`
	Watch    []recurring.Finding `json:"watch"`
}

// Read groups the comments in a file, on standard input for "-", or with no name on the code host. authors count as bots too.
func Read(ctx context.Context, workspace check.Workspace, name string, stdin io.Reader, authors []string) (r Recurring, err error) {
	var data []byte
	switch name {
	case "":
		data, err = fetch(ctx, workspace)
	case "-":
		data, err = io.ReadAll(limit.Reader(stdin, limit.Report))
	default:
		data, err = limit.ReadFile(name, limit.Report)
	}
	if err != nil {
		return r, fmt.Errorf("cannot read the comments: %w", err)
	}
	comments, err := forge.ReadComments(bytes.NewReader(data))
	if err != nil {
		return r, fmt.Errorf("%s: %w", name, err)
	}
	var findings []recurring.Comment
	var mask redact.Masker
	for _, c := range comments {
		if c.PullRequest > 0 && !c.Reply && (c.Bot || slices.ContainsFunc(authors, func(author string) bool { return strings.EqualFold(author, c.Author) })) {
			findings = append(findings, recurring.Comment{PullRequest: c.PullRequest, File: c.File, Body: mask.Text(c.Body)})
		}
	}
	r.Comments, r.Ignored = len(findings), len(comments)-len(findings)
	r.Promote, r.Watch = recurring.Group(findings)
	return r, nil
}

func fetch(ctx context.Context, workspace check.Workspace) ([]byte, error) {
	repo, err := workspace.Repo("without a file the comments come from the code host")
	if err != nil {
		return nil, err
	}
	tracker, err := forge.OpenTracker(ctx, repo)
	if err != nil {
		return nil, err
	}
	return tracker.ReviewComments()
}

const heading = "# Reviewing a change"

// Config adds a reviewer's settings to a file, which is "" for that of the bot that the project seems to use.
func Config(workspace check.Workspace, file string) (edit.Edit, error) {
	p := audit.Open(workspace)
	if file == "" {
		file = map[bool]string{true: ".cursor/BUGBOT.md", false: ".github/copilot-instructions.md"}[len(p.Find(`^\.cursor/`)) > 0]
	}
	// folders lists the outermost folders, or else the files, whose names match.
	places := func(pattern string) string {
		var found []string
		for _, name := range p.Find(pattern) {
			if dir := path.Dir(name); dir != "." {
				name = dir + "/"
			}
			if len(found) < 4 && !slices.ContainsFunc(found, func(old string) bool { return strings.HasPrefix("`"+name, strings.TrimSuffix(old, "`")) }) {
				found = append(found, text.Code(name))
			}
		}
		return strings.Join(found, ", ")
	}
	var stacks, commands []string
	for _, stack := range p.Stacks {
		stacks = append(stacks, stack.Name+" in "+text.Code(stack.Dir))
	}
	for _, c := range p.Working() {
		commands = append(commands, text.Code(c.FromRoot()))
	}
	said := heading + "\n\n## Context\n\nThe stack: " + strings.Join(append(stacks, "see the README for what the product does"), "; ") + ".\n"
	if len(commands) > 0 {
		said += "These checks run by themselves, so leave to them what they find: " + strings.Join(commands, ", ") + ".\n"
	}
	said += "\n## What to flag, and where\n\n- Anywhere: an error that is dropped, a secret, or new behaviour without a test.\n"
	for _, each := range [][2]string{
		{`(?i)(?:^|/)(?:auth\w*|sessions?|permissions?|security)[/.]`, "a check of identity or of a role that became weaker"},
		{`(?i)(?:^|/)(?:api|routes|controllers|handlers)/`, "a handler that trusts its input, or does not check who is asking"},
		{`(?i)(?:^|/)(?:migrations?|db|prisma)/`, "a query built from strings, or a migration that loses data"},
		{`(?i)(?:^|/)(?:billing|payments?|checkout)[/.]`, "money in floating point, or a charge that a retry would repeat"},
		{`(?:^|/)(?:tests?|spec|e2e|__tests__)/|_test\.go$`, "a skip, a weaker assertion, a sleep or a retry"},
		{`^\.github/workflows/|^\.gitlab-ci|^azure-pipelines|^\.husky/|^\.githooks/`, "a check that was removed, narrowed or allowed to fail"},
	} {
		if where := places(each[0]); where != "" {
			said += "- In " + where + ": " + each[1] + ".\n"
		}
	}
	said += "\n## What to ignore\n\n- Formatting, and matters of taste.\n"
	if where := places(`(?:\.lock|-lock\.\w+|go\.sum|\.snap|\.min\.js|\.pb\.go)$|(?:^|/)(?:vendor|dist|generated|fixtures|testdata)/`); where != "" {
		said += "- The contents of generated files, lock files and fixtures: " + where + ".\n"
	}
	said += "\n## Voice\n\nName the line. Say what goes wrong, and for which input. Give the specific fix, so that an agent can make it from the comment alone. " +
		"Use plain words, with no hedging, praise or summary. When there is nothing to flag, say nothing.\n"
	e, err := edit.Plan(workspace.Root, file, func(old string) (string, error) {
		if strings.Contains(old, heading) {
			return "", errors.New("it has the reviewer's settings already; edit them there")
		}
		return edit.Appended(old, said), nil
	})
	if err == nil {
		err = e.Apply(workspace.Root)
	}
	if err != nil {
		return e, fmt.Errorf("%s: %w", file, err)
	}
	return e, nil
}
