// Package shard splits runs among CI jobs, and reads their reports back.
package shard

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/nofudge/nofudge/internal/base/limit"
	"github.com/nofudge/nofudge/internal/base/text"
)

// Shard is one job's part of the runs.
type Shard struct {
	Index int `json:"index"`
	Of    int `json:"of"`
	// Runs is that of all shards together.
	Runs   int    `json:"runs"`
	Commit string `json:"commit"`
}

// Parse reads I/N, for some runs.
func Parse(written string, runs int) (*Shard, error) {
	s := Shard{Runs: runs}
	if _, err := fmt.Sscanf(written+"\n", "%d/%d\n", &s.Index, &s.Of); err != nil || s.Index < 1 || s.Index > s.Of {
		return nil, fmt.Errorf("--shard %q is not I/N with I from 1 to N, as in 2/4", written)
	} else if s.Of > runs {
		return nil, fmt.Errorf("%d shards cannot share %s; raise --runs, which counts those of all shards", s.Of, text.Plural(runs, "run"))
	}
	return &s, nil
}

// Share is how many of the runs fall to the shard.
func (s *Shard) Share(runs int) int {
	if s == nil {
		return runs
	}
	return (runs + s.Of - s.Index) / s.Of
}

// ReadAll returns the reports of all the shards of one command, in order. of gives a report's shard,
// or nil if it is not whole, and a key that is the same for the reports of one set.
func ReadAll[Report any](files []string, command, differences string, of func(Report) (*Shard, string)) ([]Report, error) {
	var first Shard
	var firstKey string
	byIndex := map[int]Report{}
	for i, name := range files {
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("%s: it cannot be opened; pass what nofudge %s --shard I/N --json printed", name, command)
		}
		var r Report
		err = json.NewDecoder(text.Decode(limit.Reader(file, limit.Report))).Decode(&r)
		_ = file.Close()
		s, key := of(r)
		if err != nil || s == nil || s.Index < 1 || s.Index > s.Of {
			return nil, fmt.Errorf("%s: this is not the whole output of nofudge %s --shard I/N --json; look at the log of that job", name, command)
		} else if i == 0 {
			first, firstKey = *s, key
		}
		if key != firstKey || s.Of != first.Of {
			return nil, fmt.Errorf("%s is of %s than %s", name, differences, files[0])
		} else if _, again := byIndex[s.Index]; again {
			return nil, fmt.Errorf("%s is shard %d again; pass each one once", name, s.Index)
		}
		byIndex[s.Index] = r
	}
	var all []Report
	for index := 1; index <= first.Of; index++ {
		r, ok := byIndex[index]
		if !ok {
			return nil, fmt.Errorf("shard %d of %d is missing, so the count would be wrong; run that job again", index, first.Of)
		}
		all = append(all, r)
	}
	return all, nil
}
