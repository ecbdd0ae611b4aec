package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Issue is an issue, or a work item.
type Issue struct {
	Number    int      `json:"number"`
	Title     string   `json:"title"`
	Body      string   `json:"body"`
	URL       string   `json:"url"`
	Closed    bool     `json:"-"`
	Assignees []string `json:"-"`
	Labels    []string `json:"-"`
}

// tracker is a code host's issues, through its own command.
type tracker interface {
	me() (string, error)
	view(number int) (Issue, error)
	assign(number int, user string, on bool) error
	// relabel adds one label, unless it is "", and removes others.
	relabel(issue Issue, add string, remove []string) error
	// ReviewComments returns the latest comments on changes, for ReadComments.
	ReviewComments() ([]byte, error)
}

// Tracker is the issues of one repository.
type Tracker struct{ tracker }

// OpenTracker goes by the address of the remote, or else by the one variable that names a program.
func OpenTracker(ctx context.Context, repo git.Repo) (Tracker, error) {
	remote, _ := repo.Output("config", "remote.origin.url") // there may be none
	hosts := []struct {
		program string
		signs   []string
		open    func(program) tracker
	}{
		{"az", []string{"dev.azure.com", "visualstudio.com"}, func(p program) tracker { return azure{p} }},
		{"glab", []string{"gitlab"}, func(p program) tracker { return gitlab{p} }},
		{"gh", []string{"github", ".ghe.com"}, func(p program) tracker { return github{p} }},
	}
	_, address, _ := strings.Cut(remote, "://")
	address = cmp.Or(address, remote) + "/"
	address = strings.ToLower(address[:strings.IndexByte(address, '/')])
	if !strings.Contains(remote, "://") {
		address, _, _ = strings.Cut(address, ":")
	}
	for _, byAddress := range []bool{true, false} {
		for _, h := range hosts {
			named := os.Getenv("NOFUDGE_" + strings.ToUpper(h.program))
			if byAddress && slices.ContainsFunc(h.signs, func(sign string) bool { return strings.Contains(address, sign) }) || !byAddress && named != "" {
				return Tracker{h.open(program{ctx, repo.Root, cmp.Or(named, h.program)})}, nil
			}
		}
	}
	if remote == "" {
		return Tracker{}, errors.New("there is no remote origin, so no code host is known; add one, or set NOFUDGE_GH=gh, NOFUDGE_GLAB=glab or NOFUDGE_AZ=az")
	}
	return Tracker{}, errors.New("the remote origin does not show which code host this is; set NOFUDGE_GH=gh, NOFUDGE_GLAB=glab or NOFUDGE_AZ=az")
}

// The label of an issue that is being worked on. An issue has one label with this prefix.
const (
	stagePrefix = "stage::"
	buildStage  = stagePrefix + "build"
)

// Claim takes an issue, unless someone else has it. The assignment is the lock.
func (t Tracker) Claim(number int) (issue Issue, warnings []string, err error) {
	me, err := t.me()
	if err == nil {
		issue, err = t.view(number)
	}
	isMe := func(user string) bool { return strings.EqualFold(user, me) }
	taken := func() error {
		if others := slices.DeleteFunc(slices.Clone(issue.Assignees), isMe); len(others) > 0 {
			return fmt.Errorf("issue %d is assigned to %s, so nofudge leaves it alone; take another, or have it handed over", number, text.Line(strings.Join(others, ", "), 100))
		}
		return nil
	}
	if err == nil && issue.Closed {
		err = fmt.Errorf("issue %d is closed; reopen it, or take another", number)
	}
	if err = cmp.Or(err, taken()); err != nil {
		return issue, nil, err
	}
	if len(issue.Assignees) == 0 {
		if err = t.assign(number, me, true); err == nil {
			issue, err = t.view(number) // another may have been as quick
		}
		switch mine := slices.ContainsFunc(issue.Assignees, isMe); {
		case err == nil && mine && taken() != nil:
			return issue, nil, errors.Join(taken(), t.assign(number, me, false))
		case err != nil || !mine:
			return issue, nil, cmp.Or(err, taken(), fmt.Errorf("issue %d could not be assigned to %s; see that this account may be given issues", number, me))
		}
	}
	if err = t.relabel(issue, buildStage, otherStages(issue)); err != nil {
		warnings = []string{"the issue's stage was not set: " + err.Error()}
	} else if now, err := t.view(number); err == nil && len(otherStages(now)) > 0 {
		warnings = []string{"the code host did not take " + strings.Join(otherStages(now), ", ") + " off the issue; remove it there"}
	}
	return issue, warnings, nil
}

func otherStages(issue Issue) []string {
	return slices.DeleteFunc(slices.Clone(issue.Labels), func(label string) bool { return !strings.HasPrefix(label, stagePrefix) || label == buildStage })
}

// Release gives up a claim.
func (t Tracker) Release(number int) error {
	me, err := t.me()
	if err != nil {
		return err
	}
	issue, err := t.view(number)
	if err != nil || !slices.ContainsFunc(issue.Assignees, func(user string) bool { return strings.EqualFold(user, me) }) {
		return err
	}
	return errors.Join(t.assign(number, me, false), t.relabel(issue, "", []string{buildStage}))
}

// program is a code host's command, in a repository.
type program struct {
	ctx        context.Context
	root, name string
}

// call runs the program, and decodes its JSON into answer unless that is nil.
func (p program) call(answer any, args ...string) error {
	ctx, cancel := context.WithTimeout(p.ctx, 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, p.name, args...)
	var complaints bytes.Buffer
	cmd.Dir, cmd.Stderr = p.root, &complaints
	out, err := cmd.Output()
	switch command := p.name + " " + strings.Join(args[:2], " "); {
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("%s is not installed; install it, and sign in with it", p.name)
	case err != nil:
		return fmt.Errorf("%s failed: %s", command, text.Line(cmp.Or(complaints.String(), err.Error()), 300))
	case answer != nil && json.Unmarshal(out, answer) != nil:
		return fmt.Errorf("%s did not print the JSON that it should; see whether it needs an upgrade", command)
	}
	return nil
}
