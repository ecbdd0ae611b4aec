package calendar_test

import (
	"testing"

	"example.com/freight/internal/calendar"
)

func TestDaysBetweenYears(t *testing.T) {
	from := calendar.Date(2024, 12, 20)
	for days := 10; days <= 22; days += 2 {
		to := from.AddDate(0, 0, days)
		if got := calendar.DaysBetween(from, to); got != days {
			t.Errorf("from %v to %v: %d days, want %d", from, to, got, days)
		}
	}
}
