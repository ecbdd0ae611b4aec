package calendar_test

import (
	"testing"

	"example.com/freight/internal/calendar"
)

func TestRollSkipsHolidaysAndWeekends(t *testing.T) {
	c := calendar.Calendar{{Month: 12, Day: 25}, {Month: 12, Day: 26}}
	if got := c.Roll(calendar.Date(2025, 12, 25)); !got.Equal(calendar.Date(2025, 12, 29)) {
		t.Errorf("rolled to %v", got)
	}
}
