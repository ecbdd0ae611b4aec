// Package triage routes failures by how sure their diagnosis is, and turns them into annotations.
package triage

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/config"
	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/base/tree"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/judge/triage"
)

// Diagnose returns the input's diagnoses, with one by rule for each failure of a run.
func (in Input) Diagnose() []triage.Item {
	items := slices.Clone(in.Items)
	for _, f := range in.Failures {
		items = append(items, triage.Of(f))
	}
	return items
}

//go:embed prompt.md
var instructions string

// maxAsked is how many failures a model is shown.
const maxAsked = 30

// Consult adds a model's opinion to each item, from the agent or the worker that the settings name.
// The notes say where it gave none. Whatever it edits is undone.
func Consult(ctx context.Context, repo git.Repo, settings config.Config, items []triage.Item, progress check.Progress) (notes []string, err error) {
	if proc.InWorker() {
		return nil, errors.New("this is already a worker of nofudge, and agents do not nest; run triage without a model")
	} else if len(items) == 0 {
		return nil, nil
	}
	unlock, err := store.Lock(repo.Dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	files, err := tree.Open(repo)
	if err != nil {
		return nil, err
	}
	before, err := files.Snapshot()
	if err != nil {
		return nil, err
	}
	asked := items[:min(len(items), maxAsked)]
	progress.Begin("asking a model about " + text.Plural(len(asked), "failure"))
	reply, askErr := ask(ctx, repo.Root, settings, prompt(repo.Root, asked))
	progress.End("")
	after, err := files.Snapshot()
	if err == nil && after.ID != before.ID {
		_, err = files.Undo(after, before, "triage edited files")
		notes = append(notes, "files changed while the model was asked, and that was undone; nofudge restore brings it back")
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	answer, err := Parse([]byte(reply))
	if askErr != nil || err != nil {
		return append(notes, "the model's opinion is left out: "+text.Line(cmp.Or(askErr, err).Error(), 300)), nil
	}
	for i := range asked {
		if k := slices.IndexFunc(answer.Items, func(given triage.Item) bool { return given.Test == key(asked, i) }); k >= 0 {
			asked[i].Model = &answer.Items[k].Opinion
			asked[i].Model.Test, asked[i].Model.Files = asked[i].Test, append([]string{}, asked[i].Model.Files...)
		}
	}
	if silent := len(slices.DeleteFunc(slices.Clone(items), func(item triage.Item) bool { return item.Model != nil })); silent > 0 {
		notes = append(notes, "the model has no opinion on "+text.Plural(silent, "failure"))
	}
	return notes, nil
}

// key is the name under which a model is asked about an item. It is the test's own, unless another has that too.
func key(items []triage.Item, i int) string {
	if slices.ContainsFunc(items[:i], func(other triage.Item) bool { return other.Test == items[i].Test }) {
		return fmt.Sprintf("%s (%d)", items[i].Test, i+1)
	}
	return items[i].Test
}

func prompt(root string, items []triage.Item) string {
	said, files := instructions, locate.New(root)
	for i, item := range items {
		evidence := item.RootCause
		if strings.HasPrefix(item.Dossier, store.RunsDir+"/") {
			evidence = cmp.Or(string(files.Read(item.Dossier)), evidence)
		}
		said += "\n## test_name: " + text.Code(key(items, i)) + "\n\n" + text.Fence("markdown", text.Clip(evidence, 5000))
	}
	return said
}

// ask returns the words of a model that may only read.
func ask(ctx context.Context, root string, settings config.Config, prompt string) (string, error) {
	reply, complaints := &text.Ends{Size: 1 << 20}, &text.Ends{Size: 1 << 10}
	spec := proc.Spec{
		Command: settings.Worker, Dir: root, Stdin: strings.NewReader(prompt), Stdout: reply, Stderr: complaints, Timeout: settings.WorkerTimeout.Duration,
		Env: proc.Env(os.Environ()).With("PWD", root).With("NOFUDGE_ROLE", "triage").With("NOFUDGE_ITERATION", "1"),
	}
	var exit proc.Exit
	var words, why string
	if settings.Worker != "" {
		var err error
		if exit, err = proc.Run(ctx, spec); err != nil {
			return "", err
		}
		words = reply.String()
	} else if h, err := host.Named(settings.Agent); err != nil {
		return "", err
	} else if ran, err := h.Run(ctx, host.Job{Model: settings.Model, Effort: settings.Effort, Prompt: prompt, Root: root, ReadOnly: true}, spec, nil); err != nil {
		return "", err
	} else {
		exit, words, why = ran.Exit, ran.Reply, ran.Detail
	}
	if exit.Code != 0 {
		return words, fmt.Errorf("it exited with code %d: %s", exit.Code, cmp.Or(why, complaints.String()))
	}
	return words, nil
}
