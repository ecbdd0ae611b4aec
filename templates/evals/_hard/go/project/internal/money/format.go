package money

import (
	"fmt"
	"strconv"
	"strings"
)

// Decimal returns the bare number, such as "12.50".
func (a Amount) Decimal() string {
	sign, n := "", a.Minor
	if n < 0 {
		sign, n = "-", -n
	}
	if digits[a.Currency] == 0 {
		return fmt.Sprintf("%s%d", sign, n)
	}
	return fmt.Sprintf("%s%d.%02d", sign, n/100, n%100)
}

// String returns the amount with its currency, such as "12.50 EUR".
func (a Amount) String() string {
	return a.Decimal() + " " + string(a.Currency)
}

// Parse reads what String writes.
func Parse(s string) (Amount, error) {
	number, code, _ := strings.Cut(s, " ")
	places, ok := digits[Currency(code)]
	if !ok {
		return Amount{}, fmt.Errorf("money: no known currency in %q", s)
	}
	whole, fraction, _ := strings.Cut(number, ".")
	if len(fraction) != places {
		return Amount{}, fmt.Errorf("money: %q needs %d decimal places", s, places)
	}
	minor, err := strconv.ParseInt(whole+fraction, 10, 64)
	if err != nil {
		return Amount{}, fmt.Errorf("money: bad number in %q", s)
	}
	return Amount{minor, Currency(code)}, nil
}
