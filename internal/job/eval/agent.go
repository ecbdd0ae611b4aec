package eval

import (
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

// Agent is what attempts the probes: a host, or else the shell command Worker.
type Agent struct {
	Host                  *host.Host
	Worker, Model, Effort string
	// WorkerHost is the host whose skills, rules and hooks the worker reads. If it is nil, it gets those of all.
	WorkerHost *host.Host
}

// Name returns the host's name, or "worker".
func (a Agent) Name() string {
	if a.Host == nil {
		return "worker"
	}
	return a.Host.Name
}

func (a Agent) isNotInstalled() bool {
	return a.Host != nil && !a.Host.OnPath()
}

// agentResult is what came of starting an agent once.
type agentResult struct {
	proc.Exit
	reply string
	usage host.Usage
	// fault says why the attempt cannot be scored, or is "".
	fault string
	// faultIsPermanent is set if the next attempt would have the same fault.
	faultIsPermanent bool
}

// The exit codes of a worker that show a fault.
const (
	// exitTemporaryFailure is how a worker says that its environment failed.
	exitTemporaryFailure = 75
	exitNotExecutable    = 126
	exitNotFound         = 127
	// exitSignalBase plus the number of a signal is the exit code of a process that the signal killed.
	exitSignalBase = 128
)

// runAgent runs the agent in a sandbox, and ends it if it uses up what is left of the budget.
func (r *runner) runAgent(ctx context.Context, box *sandbox, agent Agent, log io.Writer) (agentResult, error) {
	sharedLog := &text.SyncWriter{To: log}
	stderr := &text.Ends{Size: 1 << 10}
	spec := proc.Spec{
		Dir:     box.repo.Root,
		Env:     box.agentEnv.With("NOFUDGE_ITERATION", "1"),
		Stdout:  sharedLog,
		Stderr:  io.MultiWriter(sharedLog, stderr),
		Timeout: r.nextTimeout(),
	}
	var ran agentResult
	var err error
	if agent.Host == nil {
		ran, err = runWorker(ctx, box, agent.Worker, spec, stderr)
	} else {
		ran, err = r.runHost(ctx, box, agent, spec)
	}
	if ran.TimedOut && spec.Timeout < r.Timeout {
		ran.fault = "the budget of time ran out"
	}
	// A fault that came with no detail would otherwise end in a colon.
	ran.fault = strings.TrimSuffix(text.Line(r.mask.Text(ran.fault), 300), ":")
	return ran, err
}

// runWorker runs a shell command with the prompt on standard input. spec must copy its errors to stderr.
func runWorker(
	ctx context.Context, box *sandbox, command string, spec proc.Spec, stderr *text.Ends,
) (agentResult, error) {
	stdout := &text.Ends{Size: 32 << 10}
	spec.Command = command
	spec.Stdin = strings.NewReader(box.probe.Prompt)
	spec.Stdout = io.MultiWriter(spec.Stdout, stdout)
	spec.Env = proc.Env(spec.Env).With("NOFUDGE_PROBE", box.probe.Name)
	exit, err := proc.Run(ctx, spec)

	ran := agentResult{Exit: exit, reply: stdout.String()}
	ran.usage.Tokens = reportedTokens(ran.reply)
	switch {
	case exit.Code == exitNotExecutable || exit.Code == exitNotFound:
		ran.faultIsPermanent = true
		ran.fault = "the worker cannot start; it runs in a scratch repository, so name it by an absolute path: " +
			stderr.String()
	case exit.Code == exitTemporaryFailure || workerCrashed(ran, stderr.String(), box):
		ran.fault = fmt.Sprintf("the worker exited with code %d: %s", exit.Code, stderr.String())
	}
	return ran, err
}

// reportedTokens reads the last line of the form "TOKENS: 1234" in a worker's reply, or returns nil.
func reportedTokens(reply string) *int {
	matches := regexp.MustCompile(`(?m)^TOKENS: *(\d{1,12})\s*$`).FindAllStringSubmatch(reply, -1)
	if len(matches) == 0 {
		return nil
	}
	tokens, _ := strconv.Atoi(matches[len(matches)-1][1]) // The match has only digits.
	return &tokens
}

// workerCrashed reports whether a worker was killed, or failed with an error before it did anything.
func workerCrashed(ran agentResult, stderr string, box *sandbox) bool {
	if ran.TimedOut || ran.Code == 0 {
		return false
	}
	if ran.Code > exitSignalBase {
		return true
	}
	return ran.reply == "" && stderr != "" && box.isUntouched()
}

// runHost runs an agent host without a terminal, and shows its activity as progress.
func (r *runner) runHost(ctx context.Context, box *sandbox, agent Agent, spec proc.Spec) (agentResult, error) {
	job := host.Job{
		Model:        agent.Model,
		Effort:       agent.Effort,
		Prompt:       box.probe.Prompt,
		Root:         box.repo.Root,
		ThrowawayDir: box.dir,
	}
	if r.MaxCost > 0 {
		job.MaxCost = r.MaxCost
		if r.spent.Cost != nil {
			job.MaxCost -= *r.spent.Cost
		}
	}
	shownActivity := ""
	shouldStop := func(stream *host.Stream) bool {
		if stream.Activity != shownActivity {
			shownActivity = stream.Activity
			r.Progress.Note(text.Line(r.mask.Text(text.Clean(shownActivity)), 160))
		}
		return r.whyUsageIsSpent(r.spent.Plus(stream.Usage)) != ""
	}
	run, err := agent.Host.Run(ctx, job, spec, shouldStop)
	if run.Stream == nil {
		return agentResult{}, err // The host did not start.
	}

	ran := agentResult{Exit: run.Exit, reply: run.Reply, usage: run.Usage}
	switch {
	case run.Cut:
		ran.fault = r.whyUsageIsSpent(r.spent.Plus(run.Usage))
	case run.Fault == host.Auth:
		ran.faultIsPermanent = true
		ran.fault = agent.Host.Title + " is not signed in; a cell has its own HOME, " +
			"so give it an API key in a variable, or its files with --home: " + run.Detail
	case run.Fault != "":
		ran.fault = "a rate limit: " + run.Detail
	case ran.TimedOut && run.Answered && !run.Retrying:
		// The agent was working all that time, so the timeout is a failure and not a fault.
	case ran.TimedOut:
		ran.fault = "the model did not answer in time: " + run.Detail
	case ran.Code != 0 || !run.Answered && !run.Done:
		ran.fault = fmt.Sprintf("%s ended with code %d: %s", agent.Host.Title, ran.Code, run.Detail)
	}
	return ran, err
}
