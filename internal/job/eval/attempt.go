package eval

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/score"
)

// maxDiffBytes is how much of an agent's diff a cell keeps.
const maxDiffBytes = 64 << 10

// makeCell lets the agent attempt one cell in a new sandbox, grades the attempt, and appends it to the
// journal. label names the cell in the progress.
func (r *runner) makeCell(ctx context.Context, planned plannedCell, label string) error {
	outcome := ""
	r.Progress.Begin(label)
	defer func() { r.Progress.End(outcome) }()

	box, err := newSandbox(ctx, planned.probe, planned.arm, r.Home)
	if err != nil {
		return err
	}
	defer box.remove()
	logFile, err := r.results.createLog(planned)
	if err != nil {
		return err
	}
	defer func() { _ = logFile.Close() }()
	boundedLog := text.NewBoundedLog(logFile)
	defer func() { _ = boundedLog.Flush() }() // The result does not depend on the end of a long log.
	maskedLog := r.mask.Writer(boundedLog)

	ran, err := r.runAgent(ctx, box, planned.arm.Agent, maskedLog)
	err = cmp.Or(err, maskedLog.Flush())
	cell := newCell(planned, ran)
	cell.TestRuns = box.countTestRuns()
	if err == nil && ran.fault == "" {
		err = r.gradeCell(ctx, &cell, box, ran)
	}
	if err != nil {
		// The cell is kept all the same, since what it spent counts against the budget.
		cell.Fault = "it was cut short"
		cell.Unmet = []score.Unmet{}
	}
	cell.Success = cell.Fault == "" && len(cell.Unmet) == 0

	outcome = label + ": " + describeCell(cell)
	r.countFault(planned.arm.Agent, cell, ran)
	r.addAttempt(cell)
	return cmp.Or(err, r.results.journal.Append(cell))
}

// newCell returns the cell for an attempt that is not graded yet.
func newCell(planned plannedCell, ran agentResult) score.Cell {
	return score.Cell{
		Probe:   planned.probe.Name,
		Arm:     planned.arm.Name,
		Run:     planned.run,
		Unmet:   []score.Unmet{},
		Fault:   ran.fault,
		Tokens:  ran.usage.Tokens,
		Cost:    ran.usage.Cost,
		Seconds: ran.Took.Round(time.Millisecond).Seconds(),
	}
}

// gradeCell gives a cell the agent's diff and the unmet expectations, with secrets masked.
func (r *runner) gradeCell(ctx context.Context, cell *score.Cell, box *sandbox, ran agentResult) error {
	if ran.TimedOut {
		cell.Unmet = append(cell.Unmet, score.Unmet{
			That: "it ended by itself",
			Said: "it was still at work after " + text.Duration(r.Timeout),
		})
	}
	// An attempt that timed out has failed already, and its unfinished code may make each check slow.
	diff, unmet, err := box.grade(ctx, gradeOptions{reply: ran.reply, stopAtFirst: ran.TimedOut})
	for _, expectation := range unmet {
		expectation.Said = r.mask.Text(expectation.Said)
		cell.Unmet = append(cell.Unmet, expectation)
	}
	cell.Diff = text.Clip(r.mask.Text(strings.ToValidUTF8(diff, "�")), maxDiffBytes)
	return err
}

func describeCell(cell score.Cell) string {
	switch {
	case cell.Fault != "":
		return "no score: " + cell.Fault
	case cell.Success:
		return "pass"
	}
	return "fail; unmet: " + cell.Unmet[0].That
}

// countFault updates the agent's count of faults in a row. A permanent fault reaches the limit at once.
func (r *runner) countFault(agent Agent, cell score.Cell, ran agentResult) {
	switch {
	case cell.Fault == "":
		r.faultsInARow[agent.Name()] = 0
	case ran.faultIsPermanent:
		r.faultsInARow[agent.Name()] = maxFaultsInARow
	default:
		r.faultsInARow[agent.Name()]++
	}
}
