package eval

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Agent is a host, or else a Worker command.
type Agent struct {
	Host                  *host.Host
	Worker, Model, Effort string
}

// Name is the host's, or "worker".
func (a Agent) Name() string {
	if a.Host == nil {
		return "worker"
	}
	return a.Host.Name
}

// turn is what came of starting an agent.
type turn struct {
	proc.Exit
	reply string
	usage host.Usage
	// fault says why the run is no score, and hopeless that the next would fare no better.
	fault    string
	hopeless bool
}

// work runs the agent in a cell, and ends it once it has used up what is left of the budget.
func (r *runner) work(ctx context.Context, c *cell, a Agent, log io.Writer) (t turn, err error) {
	printed, complaints := &text.Ends{Size: 32 << 10}, &text.Ends{Size: 1 << 10}
	shared := &text.Shared{To: log}
	spec := proc.Spec{Dir: c.repo.Root, Env: c.env, Stdout: shared, Stderr: io.MultiWriter(shared, complaints), Timeout: r.Timeout}
	if left := r.MaxTime - r.elapsed(); r.MaxTime > 0 && left < spec.Timeout {
		spec.Timeout = max(left, 1)
	}
	if a.Host == nil {
		spec.Command, spec.Stdin, spec.Stdout = a.Worker, strings.NewReader(c.Prompt), io.MultiWriter(shared, printed)
		spec.Env = c.env.With("NOFUDGE_PROBE", c.Name).With("NOFUDGE_ITERATION", "1")
		t.Exit, err = proc.Run(ctx, spec)
		t.reply = printed.String()
		if said := regexp.MustCompile(`(?m)^TOKENS: *(\d{1,12})\s*$`).FindAllStringSubmatch(t.reply, -1); said != nil {
			tokens, _ := strconv.Atoi(said[len(said)-1][1]) // it is digits
			t.usage.Tokens = &tokens
		}
		if t.hopeless = t.Code == 126 || t.Code == 127; t.hopeless {
			t.fault = "the worker cannot start; it runs in a scratch repository, so name it by an absolute path: " + complaints.String()
		} else if crashed := t.Code > 128 || t.Code != 0 && t.reply == "" && complaints.String() != "" && c.untouched(); t.Code == 75 || crashed && !t.TimedOut {
			t.fault = fmt.Sprintf("the worker exited with code %d: %s", t.Code, complaints)
		}
	} else {
		t, err = r.runHost(ctx, c, a, spec)
	}
	if t.TimedOut && spec.Timeout < r.Timeout {
		t.fault = "the budget of time ran out"
	}
	t.fault = strings.TrimSuffix(text.Line(r.mask.Text(t.fault), 300), ":")
	return t, err
}

func (r *runner) runHost(ctx context.Context, c *cell, a Agent, spec proc.Spec) (t turn, err error) {
	job := host.Job{Model: a.Model, Effort: a.Effort, Prompt: c.Prompt, Root: c.repo.Root, Throwaway: c.dir}
	if r.MaxCost > 0 {
		job.Cost = r.MaxCost - *cmp.Or(r.spent.Cost, new(0.0))
	}
	shown := ""
	ran, err := a.Host.Run(ctx, job, spec, func(s *host.Stream) bool {
		if s.Activity != shown {
			shown = s.Activity
			r.Progress.Note(text.Line(r.mask.Text(text.Clean(shown)), 160))
		}
		return r.overspent(r.spent.Plus(s.Usage)) != ""
	})
	if ran.Stream == nil {
		return t, err
	}
	t = turn{Exit: ran.Exit, reply: ran.Reply, usage: ran.Usage}
	switch {
	case ran.Cut:
		t.fault = r.overspent(r.spent.Plus(ran.Usage))
	case ran.Fault == host.Auth:
		t.fault, t.hopeless = a.Host.Title+" is not signed in; a cell has its own HOME, so give it an API key in a variable, or its files with --home: "+ran.Detail, true
	case ran.Fault != "":
		t.fault = "a rate limit: " + ran.Detail
	case t.TimedOut && ran.Answered && !ran.Retrying: // it was at work all that time
	case t.TimedOut:
		t.fault = "the model did not answer in time: " + ran.Detail
	case t.Code != 0 || !ran.Answered && !ran.Done:
		t.fault = fmt.Sprintf("%s ended with code %d: %s", a.Host.Title, t.Code, ran.Detail)
	}
	return t, err
}
