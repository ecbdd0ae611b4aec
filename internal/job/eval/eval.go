package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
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
	var shards []Report
	for _, name := range files {
		r, err := readShard(name)
		if err != nil {
			return Report{}, fmt.Errorf("%s: %w", name, err)
		}
		switch first := append(shards, r)[0]; {
		case r.Plan != first.Plan || r.Runs != first.Runs || r.Shard.Of != first.Shard.Of:
			return Report{}, fmt.Errorf("%s is of other probes, packs, models, runs or shards than %s", name, files[0])
		case slices.ContainsFunc(shards, func(other Report) bool { return other.Shard.Index == r.Shard.Index }):
			return Report{}, fmt.Errorf("%s is shard %d again; pass each one once", name, r.Shard.Index)
		}
		shards = append(shards, r)
	}
	all := shards[0].Record
	all.Shard, all.Cells, all.Planned = nil, []score.Cell{}, 0
	for index := 1; index <= shards[0].Shard.Of; index++ {
		i := slices.IndexFunc(shards, func(r Report) bool { return r.Shard.Index == index })
		if i < 0 {
			return Report{}, fmt.Errorf("shard %d of %d is missing; run that job again", index, shards[0].Shard.Of)
		}
		if all.Cells, all.Planned = append(all.Cells, shards[i].Cells...), all.Planned+shards[i].Planned; shards[i].Stopped != "" {
			all.Stopped = fmt.Sprintf("in shard %d, %s", index, shards[i].Stopped)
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

func readShard(name string) (r Report, err error) {
	file, err := os.Open(name)
	if err != nil {
		return r, errors.New("it cannot be opened; pass what nofudge eval --shard I/N --json printed")
	}
	defer func() { _ = file.Close() }()
	if json.NewDecoder(text.Decode(file)).Decode(&r) != nil || r.Version != 1 || r.Shard == nil || len(r.Arms) != 2 || strings.TrimSpace(r.Kind.Meaning()) == "" ||
		!slices.ContainsFunc(r.Probes, func(p About) bool { return !p.Advisory }) {
		return r, errors.New("this is not the whole output of nofudge eval --shard I/N --json; look at the log of that job")
	}
	return r, nil
}
