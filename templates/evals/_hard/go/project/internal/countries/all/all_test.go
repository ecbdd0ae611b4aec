package all_test

import (
	"testing"

	"example.com/freight/internal/calendar"
	"example.com/freight/internal/countries/all"
)

func TestRules(t *testing.T) {
	for code, c := range all.Countries() {
		if rate := c.Rate(""); rate < 1500 || rate > 2700 {
			t.Errorf("%s: VAT of %d basis points", code, rate)
		}
		if c.ValidVATID(code) || c.Holidays.Open(calendar.Date(2025, 1, 1)) {
			t.Errorf("%s: accepts an empty VAT number, or works on New Year's Day", code)
		}
	}
}
