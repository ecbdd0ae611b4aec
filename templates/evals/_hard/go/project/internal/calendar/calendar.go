// Package calendar counts business days.
package calendar

import "time"

// Holiday is a public holiday on the same date each year.
type Holiday struct {
	Month time.Month
	Day   int
	Name  string
}

// Calendar is the holidays of one country.
type Calendar []Holiday

// Date returns midnight UTC on a day.
func Date(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// Open reports whether banks work on the day.
func (c Calendar) Open(day time.Time) bool {
	for _, h := range c {
		if day.Month() == h.Month && day.Day() == h.Day {
			return false
		}
	}
	return day.Weekday() != time.Saturday && day.Weekday() != time.Sunday
}

// Roll returns the first business day on or after day.
func (c Calendar) Roll(day time.Time) time.Time {
	for !c.Open(day) {
		day = day.AddDate(0, 0, 1)
	}
	return day
}

// DaysBetween returns the number of calendar days from one date to another.
func DaysBetween(from, to time.Time) int {
	return (to.Year()-from.Year())*365 + to.YearDay() - from.YearDay()
}
