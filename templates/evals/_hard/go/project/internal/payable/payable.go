// Package payable works out what we owe each carrier.
package payable

import (
	"sort"

	"example.com/freight/internal/invoice"
	"example.com/freight/internal/money"
	"example.com/freight/internal/rating"
)

// carrierBP is the carrier's part of the freight and fuel that we bill.
const carrierBP = 8500

// Payout is a debt to one carrier for one month.
type Payout struct {
	Carrier, Period string
	Owed            money.Amount
}

// Identity tells one payout from another. A corrected sum is a new payout.
func (p Payout) Identity() []any { return []any{p.Carrier, p.Period, p.Owed} }

// For returns the payouts for a month's invoices, in order of carrier.
func For(period string, invoices ...invoice.Invoice) []Payout {
	billed := map[string]money.Amount{}
	for _, inv := range invoices {
		for _, l := range inv.Lines {
			if l.Code == rating.Freight || l.Code == rating.Fuel {
				billed[l.Carrier] = billed[l.Carrier].Add(l.Amount)
			}
		}
	}
	var out []Payout
	for code, sum := range billed {
		out = append(out, Payout{code, period, sum.Share(carrierBP)})
	}
	sort.Slice(out, func(i, j int) bool { return out[i].Carrier < out[j].Carrier })
	return out
}
