// Package dunning reminds customers of late invoices.
package dunning

import (
	"fmt"
	"time"

	"example.com/freight/internal/calendar"
	"example.com/freight/internal/invoice"
)

// steps are the days overdue on which each level of reminder begins.
var steps = []int{3, 14, 30}

// Level returns 0 when no reminder is due, and up to 3 for the final notice.
func Level(inv invoice.Invoice, today time.Time) int {
	late, level := calendar.DaysBetween(inv.Due, today), 0
	for _, step := range steps {
		if late > step {
			level++
		}
	}
	return level
}

// Letter returns the reminder, or "" when none is due.
func Letter(inv invoice.Invoice, today time.Time) string {
	level := Level(inv, today)
	if level == 0 {
		return ""
	}
	title := []string{"Reminder", "Second reminder", "Final notice"}[level-1]
	return fmt.Sprintf("%s: please pay %v for invoice %s.", title, inv.Total(), inv.Number)
}
