package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/adapter/shard"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/judge/score"
)

// Report is an eval.
type Report struct {
	score.Comparison
	Record
}

// Run compares the second arm of a matrix with the first.
func Run(ctx context.Context, m Matrix) (Report, error) {
	switch first := m.Arms[0]; {
	case first.Host != nil && !first.Host.OnPath():
		return Report{}, fmt.Errorf("%s is not on PATH; install %s, or name another agent", first.Host.Program, first.Host.Title)
	case !slices.ContainsFunc(m.newRecord().Probes, func(p About) bool { return !p.Advisory }):
		return Report{}, errors.New("every probe is advisory, so none can decide; add one that is graded on side effects")
	}
	record, results, err := m.run(ctx, "eval")
	if err != nil {
		return Report{}, err
	}
	return conclude(record, m.Arms[0].Name, m.Arms[1].Name, results)
}

func conclude(record Record, current, candidate string, results *folder) (r Report, err error) {
	deciding := slices.DeleteFunc(slices.Clone(record.Probes), func(p About) bool { return p.Advisory })
	r = Report{score.Compare(slices.DeleteFunc(slices.Clone(record.Cells), func(c score.Cell) bool {
		return !slices.ContainsFunc(deciding, func(p About) bool { return p.Name == c.Probe })
	}), current, candidate, len(deciding)), record}
	if r.Shard != nil && r.Shard.Of > 1 {
		r.Verdict, r.Reason = score.Inconclusive, "this is one shard; add them up with nofudge eval --merge"
	}
	if results == nil {
		r.Reason = r.Stopped
		return r, nil
	}
	r.Page, err = results.writePage(page{Record: record, Title: "Eval of two packs: " + current + ", " + candidate, Headline: string(r.Verdict) + ": " + r.Reason, Arms: r.Arms, Allowance: score.TokenAllowance})
	return r, err
}

// Merge adds up the reports of all the shards of one eval.
func Merge(root string, files []string) (Report, error) {
	shards, err := shard.ReadAll(files, "eval", "other probes, packs, models, runs or shards", func(r Report) (*shard.Shard, string) {
		if r.Version != 1 || len(r.Arms) != 2 || strings.TrimSpace(r.Kind.Meaning()) == "" || !slices.ContainsFunc(r.Probes, func(p About) bool { return !p.Advisory }) {
			return nil, ""
		}
		return r.Shard, fmt.Sprint(r.Plan, " ", r.Runs)
	})
	if err != nil {
		return Report{}, err
	}
	all := shards[0].Record
	all.Shard, all.Cells, all.Planned = nil, []score.Cell{}, 0
	for i := range shards {
		if all.Cells, all.Planned = append(all.Cells, shards[i].Cells...), all.Planned+shards[i].Planned; shards[i].Stopped != "" {
			all.Stopped = fmt.Sprintf("in shard %d, %s", i+1, shards[i].Stopped)
		}
		all.Notes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(all.Notes, shards[i].Notes))))
	}
	all.Notes = append([]string{}, all.Notes...)
	results, err := newFolder(root, "merged-"+store.Slug(all.Plan))
	if err != nil {
		return Report{}, err
	}
	return conclude(all, shards[0].Arms[0].Name, shards[0].Arms[1].Name, results)
}
