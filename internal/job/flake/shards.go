package flake

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/nofudge/nofudge/internal/base/text"
)

// Shard is one job's part of a hunt.
type Shard struct {
	Index int `json:"index"`
	Of    int `json:"of"`
	// Runs is that of all shards together.
	Runs   int    `json:"runs"`
	Commit string `json:"commit"`
}

// ParseShard reads I/N, for a hunt of some runs.
func ParseShard(written string, runs int) (*Shard, error) {
	s := Shard{Runs: runs}
	if _, err := fmt.Sscanf(written+"\n", "%d/%d\n", &s.Index, &s.Of); err != nil || s.Index < 1 || s.Index > s.Of {
		return nil, fmt.Errorf("--shard %q is not I/N with I from 1 to N, as in 2/4", written)
	} else if s.Of > runs {
		return nil, fmt.Errorf("%d shards cannot share %s; raise --runs, which counts those of all shards", s.Of, text.Plural(runs, "run"))
	}
	return &s, nil
}

// share is how many of a hunt's runs fall to the shard.
func (s *Shard) share(runs int) int {
	if s == nil {
		return runs
	}
	return (runs + s.Of - s.Index) / s.Of
}

// Merge adds up the reports of all the shards of one hunt.
func Merge(files []string) (Report, error) {
	var shards []Report
	for _, name := range files {
		r, err := readShard(name)
		if err != nil {
			return Report{}, fmt.Errorf("%s: %w", name, err)
		}
		switch first := append(shards, r)[0]; {
		case r.File != first.File || !slices.Equal(r.Title, first.Title) || r.Shard.Of != first.Shard.Of || r.Shard.Runs != first.Shard.Runs || r.Shard.Commit != first.Shard.Commit:
			return Report{}, fmt.Errorf("%s is of another test, commit, number of runs or number of shards than %s", name, files[0])
		case slices.ContainsFunc(shards, func(other Report) bool { return other.Shard.Index == r.Shard.Index }):
			return Report{}, fmt.Errorf("%s is shard %d again; pass each one once", name, r.Shard.Index)
		}
		shards = append(shards, r)
	}
	slices.SortFunc(shards, func(a, b Report) int { return a.Shard.Index - b.Shard.Index })
	for i := range shards[0].Shard.Of {
		if i >= len(shards) || shards[i].Shard.Index != i+1 {
			return Report{}, fmt.Errorf("shard %d of %d is missing, so the count would be wrong; run that job again", i+1, shards[0].Shard.Of)
		}
	}
	// The evidence is that of the shard which shows most. What one saw of a test that never failed alone is void once another saw it fail.
	weight := func(r Report) int {
		return min(r.Failed, 1)*4 + min(len(r.Cause), 1)*2 + map[bool]int{true: 1}[r.Parting != nil]
	}
	merged := slices.MaxFunc(shards, func(a, b Report) int { return weight(a) - weight(b) })
	merged.Count, merged.Shard, merged.Conditions = Count{}, nil, []Condition{}
	for _, r := range shards {
		merged.Runs, merged.Failed = merged.Runs+r.Runs, merged.Failed+r.Failed
		for _, c := range r.Conditions {
			merged.add(c)
		}
	}
	merged.conclude()
	return merged, nil
}

func readShard(name string) (r Report, err error) {
	file, err := os.Open(name)
	if err != nil {
		return r, fmt.Errorf("it cannot be opened; pass what nofudge flake --shard I/N --json printed")
	}
	defer func() { _ = file.Close() }()
	if json.NewDecoder(text.Decode(file)).Decode(&r) != nil || r.Version != 1 || r.Shard == nil || r.Runs < 1 || r.Failed < 0 || r.Failed > r.Runs {
		return r, fmt.Errorf("this is not the whole output of nofudge flake --shard I/N --json; look at the log of that job")
	}
	return r, nil
}

// add counts some more runs under a condition.
func (r *Report) add(c Condition) {
	if i := slices.IndexFunc(r.Conditions, func(other Condition) bool { return other.Name == c.Name }); i >= 0 {
		r.Conditions[i].Count = Count{r.Conditions[i].Runs + c.Runs, r.Conditions[i].Failed + c.Failed}
	} else {
		r.Conditions = append(r.Conditions, c)
	}
}
