package flake

import (
	"fmt"
	"math"
	"slices"

	"github.com/nofudge/nofudge/internal/adapter/shard"
	"github.com/nofudge/nofudge/internal/base/redact"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/cause"
)

// The verdicts.
const (
	// CIOnly is for a test that never failed alone.
	CIOnly result.Verdict = "ci-only"
	// Flaky is for a test that failed in fewer than 40% of its runs alone.
	Flaky result.Verdict = "flaky"
	// Broken is for a test that failed more often.
	Broken result.Verdict = "broken"
)

// reportVersion is the version of the format of a Report.
const reportVersion = 1

// Count is how often a test failed.
type Count struct {
	Runs   int `json:"runs"`
	Failed int `json:"failed"`
}

// record counts one more run.
func (c *Count) record(failed bool) {
	c.Runs++
	if failed {
		c.Failed++
	}
}

// add counts the runs of another count too.
func (c *Count) add(other Count) {
	c.Runs += other.Runs
	c.Failed += other.Failed
}

// failsOften reports whether at least 40% of the runs failed.
func (c Count) failsOften() bool { return c.Failed*10 >= c.Runs*4 }

// Condition is a count that was taken in some other way than alone.
type Condition struct {
	Name string `json:"name"`
	Count
}

func (c Condition) sawFailure() bool { return c.Failed > 0 }

// Report is what a hunt found.
type Report struct {
	Version int      `json:"version"`
	Title   []string `json:"title"`
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Runner  string   `json:"runner"`
	// Count is that of the runs alone.
	Count
	Verdict result.Verdict `json:"verdict"`
	// Meaning says what the count can and cannot show.
	Meaning    string       `json:"meaning"`
	Conditions []Condition  `json:"conditions"`
	Cause      result.Cause `json:"cause,omitempty"`
	// Polluter names the test that leaves behind the state on which this one fails.
	Polluter string   `json:"polluter,omitempty"`
	Evidence []string `json:"evidence"`
	Remedy   string   `json:"remedy,omitempty"`
	// Parting is where the trace of a failure first differs from that of a pass.
	Parting *cause.Divergence `json:"parting,omitempty"`
	// Failure is the first one seen, and PassingTrace the trace of the first pass.
	Failure      *result.Failure `json:"failure,omitempty"`
	PassingTrace string          `json:"passingTrace,omitempty"`
	Shard        *shard.Shard    `json:"shard,omitempty"`
}

// newReport returns the report before any run. Its lists are empty and not nil, for JSON.
func newReport(subject Subject, part *shard.Shard) Report {
	return Report{
		Version:    reportVersion,
		Title:      subject.Title,
		File:       subject.File,
		Line:       subject.Line,
		Runner:     subject.Runner,
		Conditions: []Condition{},
		Evidence:   []string{},
		Shard:      part,
	}
}

// SawFailure reports whether the test failed in any run.
func (r Report) SawFailure() bool {
	return r.Failed > 0 || slices.ContainsFunc(r.Conditions, Condition.sawFailure)
}

// addCondition counts some more runs under a condition.
func (r *Report) addCondition(c Condition) {
	at := slices.IndexFunc(r.Conditions, func(other Condition) bool { return other.Name == c.Name })
	if at < 0 {
		r.Conditions = append(r.Conditions, c)
		return
	}
	r.Conditions[at].add(c.Count)
}

// masked hides the secrets that the titles of tests may hold.
func (r Report) masked(mask *redact.Masker) Report {
	r.Title = mask.Title(r.Title)
	r.Polluter = mask.MaskDistinctive(r.Polluter)
	for i, line := range r.Evidence {
		r.Evidence[i] = mask.MaskDistinctive(line)
	}
	return r
}

// conclude gives the report its verdict, its meaning and its remedy. The meanings speak of first attempts,
// since a run that passes only on a retry counts as failed.
func (r *Report) conclude() {
	r.Remedy = cause.Remedy(r.Cause)
	switch {
	case r.Failed == 0:
		r.Verdict = CIOnly
		r.Meaning = r.meaningOfNoFailureAlone()
	case !r.failsOften():
		r.Verdict = Flaky
		r.Meaning = "The same files both pass and fail. Retries would hide that, and not cure it."
	case r.Failed < r.Runs:
		r.Verdict = Broken
		r.Meaning = "At that rate, treat it as a plain bug."
	case r.Cause != "":
		r.Verdict = Broken
		r.Meaning = "Alone, no first attempt passed."
	default:
		r.Verdict = Broken
		r.Meaning = "No first attempt passed, so doubt the set-up as well as the code."
	}
}

func (r *Report) meaningOfNoFailureAlone() string {
	if r.Polluter != "" {
		return "It does fail here, once " + text.Code(r.Polluter) + " has run."
	}
	if at := slices.IndexFunc(r.Conditions, Condition.sawFailure); at >= 0 {
		return "It does fail here, " + r.Conditions[at].Name + "."
	}
	// A test that fails at this rate would pass all the runs only 5% of the time.
	highestRate := 1 - math.Pow(0.05, 1/float64(r.Runs))
	return fmt.Sprintf("If it fails elsewhere, such as in CI, look for what differs there. "+
		"None in %d only shows that it fails "+
		"in under %.2g%% of runs alone, with 95%% confidence.", r.Runs, 100*highestRate)
}
