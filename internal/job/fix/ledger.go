package fix

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/ledger"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

// components is the attempts so far, by the name of what they worked on.
func (d *driver) components() map[string]ledger.Component {
	all, done := map[string]ledger.Component{}, iterations(d.journal.Entries)
	for i, it := range done {
		for _, c := range it.attempt.Components {
			fails := slices.ContainsFunc(d.state.Marks, func(m loop.Mark) bool { return m.Component == c.Key }) && d.state.Passes == 0
			again := slices.ContainsFunc(done[i+1:], func(later *iteration) bool { return later.attempt.had(c.Key) })
			all[c.label()] = ledger.Component{
				Type: string(c.Scope), TestFile: cmp.Or(d.ownTest(c), c.File), Status: map[bool]string{true: "failing", false: "fixed"}[fails],
				Attempts: append(all[c.label()].Attempts, ledger.Attempt{
					Number: len(all[c.label()].Attempts) + 1, Error: c.Signal, Agent: "@" + it.attempt.Role, Description: it.attempt.Hypothesis,
					Result: map[bool]string{true: "fail", false: "pass"}[fails || again], Duration: it.at.Sub(cmp.Or(it.attempt.Began, it.at)).Round(time.Second).String(),
				}),
			}
		}
	}
	return all
}

// subject names what the run is for, and the file of its first failure.
func (d *driver) subject() (feature, file string) {
	if d.census != nil && len(d.census.Failures) > 0 {
		feature, file = strings.Join(d.census.Failures[0].Title, " › "), d.census.Failures[0].File
	}
	if d.Issue != nil {
		feature = d.Issue.Title
	} else if d.Bundle != nil {
		feature = d.Bundle.Dir
	}
	return cmp.Or(feature, d.journal.Entries[0].Start.Command), file
}

func (d *driver) writeChunk() {
	l := ledger.Loop{StartedAt: d.journal.Entries[0].At.Truncate(time.Second), TotalIterations: d.state.Attempts, Components: d.components()}
	stability := &l.StabilityCheck
	stability.Feature, stability.TestPath = d.subject()
	l.OriginalFeature, stability.RequiredPasses, stability.CurrentPasses = cmp.Or(stability.TestPath, stability.Feature), d.state.Required(), d.state.Passes
	for _, e := range d.journal.Entries {
		switch {
		case e.Worked != nil:
			stability.ResetReason = new("fix applied")
		case e.Prepared:
			stability.ResetReason = new("environment recovery")
		case e.Resumed != nil:
			stability.ResetReason = new("manual intervention")
		case e.Check == nil || e.Ran == nil:
		case e.Ran.Verdict == result.Green:
			l.LastError, l.LastErrorCount, stability.LastPassAt, stability.ResetReason = nil, 0, new(e.At.Truncate(time.Second)), nil
		case l.LastError != nil && *l.LastError == e.Check.Signal:
			l.LastErrorCount, stability.ResetReason = l.LastErrorCount+1, new("test failed")
		default:
			l.LastError, l.LastErrorCount, stability.ResetReason = new(e.Check.Signal), 1, new("test failed")
		}
	}
	if err := ledger.WriteChunk(filepath.Join(d.repo.Root, d.Chunk), l); err != nil {
		d.note("the loop's state was not written: " + err.Error())
	}
}

// recordStop enters a stop in verification-failures.json, or resolves the run's earlier one. It returns any warning.
func (d *driver) recordStop(r Report) []string {
	stop := ledger.Stop{
		ID: d.name, StartedAt: d.journal.Entries[0].At.Truncate(time.Second), StoppedAt: time.Now().UTC().Truncate(time.Second),
		TotalIterations: r.Iterations, Attempts: []ledger.Attempt{}, Resolution: "pending", Details: r.Reason,
	}
	stop.Feature, stop.TestFile = d.subject()
	switch stop.Reason = strings.ReplaceAll(string(r.Verdict), "-", "_"); r.Verdict {
	case result.Green, result.NoWorse:
		stop.Reason, stop.Resolution = "", map[bool]string{true: "manual", false: "auto_fixed"}[d.wasRetried()]
	case result.NoProgress:
		stop.Reason = map[bool]string{true: "same_error_twice", false: "max_attempts_reached"}[len(d.state.Targets()) > 0]
	case result.CapReached:
		stop.Reason = "max_iterations"
	case result.Waiting:
		stop.Reason = "environment_no_skill"
	case result.Unverified:
		stop.Reason, stop.Resolution = "user_skip", "skipped"
	case result.Abandoned:
		stop.Reason, stop.Resolution = "user_abandon", "abandoned"
	}
	if last := latest(d.journal.Entries, func(e entry) bool { return e.Attempt != nil && len(e.Attempt.Components) > 0 }).Attempt; last != nil {
		stop.Component = d.components()[last.Components[0].label()]
		stop.Attempts = append(stop.Attempts, stop.Component.Attempts...)
		stop.Component.Name, stop.Component.Attempts, stop.Component.Status = last.Components[0].label(), nil, ""
	}
	if err := ledger.RecordStop(filepath.Join(d.repo.Root, d.Stops), stop); err != nil {
		return []string{"the stop was not recorded: " + text.Line(err.Error(), 300)}
	}
	return nil
}
