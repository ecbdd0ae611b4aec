package fix

import (
	"fmt"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/text"
)

// elapsed is how long processes have worked on the run since its budget was granted.
func (d *driver) elapsed() time.Duration { return d.earlier + time.Since(d.began) }

// charged is what counts against the budget, with what a running agent has used so far.
func (d *driver) charged(running host.Usage) host.Usage {
	used := d.spent.Plus(running)
	if used.Tokens != nil && d.forgiven.Tokens != nil {
		used.Tokens = new(*used.Tokens - *d.forgiven.Tokens)
	}
	if used.Cost != nil && d.forgiven.Cost != nil {
		used.Cost = new(*used.Cost - *d.forgiven.Cost)
	}
	return used
}

// timeLeft is how long a worker that starts now may run.
func (d *driver) timeLeft() time.Duration {
	if d.Settings.MaxTime.Duration == 0 {
		return d.Settings.WorkerTimeout.Duration
	}
	return max(time.Millisecond, min(d.Settings.WorkerTimeout.Duration, d.Settings.MaxTime.Duration-d.elapsed()))
}

// overBudget names the budget that is spent, with what a running agent has used so far, or returns "".
func (d *driver) overBudget(running host.Usage) string {
	switch used, limit := d.charged(running), d.Settings; {
	case limit.MaxTokens > 0 && used.Tokens != nil && *used.Tokens >= limit.MaxTokens:
		return text.Plural(limit.MaxTokens, "token")
	case limit.MaxCost > 0 && used.Cost != nil && *used.Cost >= limit.MaxCost:
		return fmt.Sprintf("$%g", limit.MaxCost)
	case limit.MaxTime.Duration > 0 && d.elapsed() >= limit.MaxTime.Duration:
		return limit.MaxTime.String()
	}
	return ""
}
