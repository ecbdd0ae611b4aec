// Package money holds exact amounts in a currency's minor unit.
package money

import "fmt"

// Currency is an ISO 4217 code.
type Currency string

// The currencies that we hold accounts in.
const (
	EUR Currency = "EUR"
	GBP Currency = "GBP"
	JPY Currency = "JPY"
)

var digits = map[Currency]int{EUR: 2, GBP: 2, JPY: 0}

// Amount is a sum of money. The zero value can be added to any currency.
type Amount struct {
	Minor    int64
	Currency Currency
}

// New returns an amount of minor units, such as cents.
func New(minor int64, c Currency) Amount { return Amount{minor, c} }

// Add returns a+b. Mixing currencies is a programming error, and panics.
func (a Amount) Add(b Amount) Amount {
	if a.Currency == "" {
		return b
	}
	if b.Currency != "" && a.Currency != b.Currency {
		panic(fmt.Sprintf("money: %s added to %s", b.Currency, a.Currency))
	}
	return Amount{a.Minor + b.Minor, a.Currency}
}

// Neg returns -a.
func (a Amount) Neg() Amount { return Amount{-a.Minor, a.Currency} }

// IsZero reports whether a is nothing, in whatever currency.
func (a Amount) IsZero() bool { return a.Minor == 0 }

// Share returns bp basis points of a. Halves round away from zero.
func (a Amount) Share(bp int64) Amount {
	n := a.Minor * bp
	if n < 0 {
		return Amount{(n - 5000) / 10000, a.Currency}
	}
	return Amount{(n + 5000) / 10000, a.Currency}
}
