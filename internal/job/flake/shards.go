package flake

import (
	"slices"

	"github.com/nofudge/nofudge/internal/adapter/shard"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Merge adds up the reports of all the shards of one hunt.
func Merge(files []string) (Report, error) {
	shards, err := shard.ReadAll(files, "flake", "another test, commit, number of runs or number of shards", func(r Report) (*shard.Shard, string) {
		if r.Version != 1 || r.Shard == nil || r.Runs < 1 || r.Failed < 0 || r.Failed > r.Runs {
			return nil, ""
		}
		return r.Shard, text.JSON([]any{r.File, r.Title, r.Shard.Runs, r.Shard.Commit})
	})
	if err != nil {
		return Report{}, err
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

// add counts some more runs under a condition.
func (r *Report) add(c Condition) {
	if i := slices.IndexFunc(r.Conditions, func(other Condition) bool { return other.Name == c.Name }); i >= 0 {
		r.Conditions[i].Count = Count{r.Conditions[i].Runs + c.Runs, r.Conditions[i].Failed + c.Failed}
	} else {
		r.Conditions = append(r.Conditions, c)
	}
}
