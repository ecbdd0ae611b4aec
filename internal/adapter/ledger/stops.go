package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// Stop is an entry of verification-failures.json.
type Stop struct {
	ID              string    `json:"id"`
	Feature         string    `json:"feature"`
	TestFile        string    `json:"testFile"`
	StartedAt       time.Time `json:"startedAt"`
	StoppedAt       time.Time `json:"stoppedAt"`
	Reason          string    `json:"stopReason"`
	TotalIterations int       `json:"totalIterations"`
	Component       Component `json:"failedComponent"`
	Attempts        []Attempt `json:"attempts"`
	// Resolution is "pending", "auto_fixed", "manual", "skipped" or "abandoned".
	Resolution string `json:"resolution"`
	Details    string `json:"resolutionDetails"`
}

// RecordStop adds a stop, or replaces the one with its id. One with no Reason only resolves that, if it is there.
func RecordStop(file string, stop Stop) error {
	d, err := open(file, `{"schemaVersion": 1, "failures": []}`)
	if err != nil {
		return err
	}
	type brief struct{ ID, Resolution string }
	var known struct{ Failures []brief }
	if json.Unmarshal(d.Pack(), &known) != nil || known.Failures == nil {
		return fmt.Errorf("%s has no list of failures; repair it, or remove it", file)
	}
	i := slices.IndexFunc(known.Failures, func(old brief) bool { return old.ID == stop.ID })
	switch at := "/failures/" + strconv.Itoa(i); {
	case i < 0 && stop.Reason == "":
		return nil
	case i < 0:
		i, known.Failures, err = len(known.Failures), append(known.Failures, brief{}), d.patch("add", "/failures/-", stop)
	case stop.Reason == "":
		err = errors.Join(d.patch("add", at+"/resolution", stop.Resolution), d.patch("add", at+"/resolutionDetails", stop.Details))
	default:
		err = d.patch("replace", at, stop)
	}
	known.Failures[i].Resolution = stop.Resolution
	count := map[string]int{}
	for _, each := range known.Failures {
		count[each.Resolution]++
	}
	if err = errors.Join(err, d.patch("add", "/stats", map[string]any{
		"totalFailures": len(known.Failures), "autoFixed": count["auto_fixed"], "manuallyFixed": count["manual"], "skipped": count["skipped"],
		"abandoned": count["abandoned"], "autoFixRate": float64(count["auto_fixed"]) / float64(len(known.Failures)), "lastUpdated": stop.StoppedAt,
	})); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return d.save(file)
}
