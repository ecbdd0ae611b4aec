// Package country models the rules of a billing country. The rules are under countries.
package country

import "example.com/freight/internal/calendar"

// Country is what billing needs to know of a customer's country.
type Country struct {
	Code, Name string
	VATBP      int64
	TermsDays  int
	Holidays   calendar.Calendar
	ValidVATID func(string) bool
}

// Home is the country in which we are registered.
const Home = "NL"

// Rate returns the VAT, in basis points, for a customer with the VAT number, which may be empty.
// A business abroad accounts for the VAT itself.
func (c Country) Rate(vatID string) int64 {
	if c.Code != Home && c.ValidVATID(vatID) {
		return 0
	}
	return c.VATBP
}
