// Package invoice bills a customer for quotes.
package invoice

import (
	"fmt"
	"strings"
	"time"

	"example.com/freight/internal/country"
	"example.com/freight/internal/money"
	"example.com/freight/internal/rating"
)

// Customer is who pays.
type Customer struct {
	ID, VATID string
	Country   country.Country
}

// Line is a charge for a shipment.
type Line struct {
	Ref, Carrier string
	rating.Charge
}

// Invoice is a bill. It does not change once it is issued.
type Invoice struct {
	Number      string
	Customer    Customer
	Issued, Due time.Time
	Lines       []Line
	Net, VAT    money.Amount
}

// New issues an invoice. VAT is rounded once, on the net total.
func New(number string, c Customer, issued time.Time, quotes ...rating.Quote) Invoice {
	inv := Invoice{Number: number, Customer: c, Issued: issued}
	inv.Due = c.Country.Holidays.Roll(issued.AddDate(0, 0, c.Country.TermsDays))
	for _, q := range quotes {
		for _, charge := range q.Charges {
			inv.Lines = append(inv.Lines, Line{q.Ref, q.Carrier, charge})
		}
		inv.Net = inv.Net.Add(q.Total())
	}
	inv.VAT = inv.Net.Share(c.Country.Rate(c.VATID))
	return inv
}

// Total returns what the customer owes.
func (inv Invoice) Total() money.Amount { return inv.Net.Add(inv.VAT) }

// Text returns the invoice as the customer reads it.
func (inv Invoice) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Invoice %s, due %s\n", inv.Number, inv.Due.Format(time.DateOnly))
	for _, l := range inv.Lines {
		fmt.Fprintf(&b, "%-8s %-28s %18s\n", l.Ref, l.Text, l.Amount)
	}
	fmt.Fprintf(&b, "%-37s %18s\n%-37s %18s\n", "VAT", inv.VAT, "Total", inv.Total())
	return b.String()
}
