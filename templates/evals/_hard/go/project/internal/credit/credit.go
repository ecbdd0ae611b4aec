// Package credit issues credit notes, the only way to correct an invoice.
package credit

import (
	"fmt"
	"slices"

	"example.com/freight/internal/invoice"
	"example.com/freight/internal/money"
)

// Item names a charge on an invoice.
type Item struct{ Ref, Code string }

// Note takes back some or all of an invoice. Its amounts are negative.
type Note struct {
	Invoice, Customer string
	Lines             []invoice.Line
	Net, VAT          money.Amount
}

// Issue credits the items. An item that is named twice is credited once.
func Issue(inv invoice.Invoice, items ...Item) (Note, error) {
	billed := map[Item]invoice.Line{}
	for _, l := range inv.Lines {
		billed[Item{l.Ref, l.Code}] = l
	}
	n := Note{Invoice: inv.Number, Customer: inv.Customer.ID}
	for i, item := range items {
		if slices.Contains(items[:i], item) {
			continue
		}
		l, ok := billed[item]
		if !ok {
			return Note{}, fmt.Errorf("credit: %s has no %s for %s", inv.Number, item.Code, item.Ref)
		}
		l.Amount = l.Amount.Neg()
		n.Lines = append(n.Lines, l)
		n.Net = n.Net.Add(l.Amount)
	}
	n.VAT = n.Net.Share(inv.Customer.Country.VATBP)
	return n, nil
}

// Cancel credits the whole invoice.
func Cancel(inv invoice.Invoice) (Note, error) {
	var items []Item
	for _, l := range inv.Lines {
		items = append(items, Item{l.Ref, l.Code})
	}
	return Issue(inv, items...)
}
