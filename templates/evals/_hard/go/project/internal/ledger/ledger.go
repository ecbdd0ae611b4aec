// Package ledger keeps the double-entry books.
package ledger

import (
	"example.com/freight/internal/credit"
	"example.com/freight/internal/invoice"
	"example.com/freight/internal/money"
)

// Entry is one side of a posting. A debit is positive.
type Entry struct {
	Document, Account string
	Amount            money.Amount
}

// Ledger is a journal to which entries are only added.
type Ledger struct{ Entries []Entry }

// Receivable returns the name of a customer's account.
func Receivable(customer string) string { return "receivable:" + customer }

// PostInvoice books an invoice.
func (l *Ledger) PostInvoice(inv invoice.Invoice) {
	l.post(inv.Number, inv.Customer.ID, inv.Net, inv.VAT)
}

// PostCredit books a credit note.
func (l *Ledger) PostCredit(n credit.Note) { l.post("C/"+n.Invoice, n.Customer, n.Net, n.VAT) }

func (l *Ledger) post(document, customer string, net, vat money.Amount) {
	l.Entries = append(l.Entries,
		Entry{document, Receivable(customer), net.Add(vat)},
		Entry{document, "revenue", net.Neg()},
		Entry{document, "vat", vat.Neg()},
	)
}

// Balance returns the sum of an account's entries.
func (l *Ledger) Balance(account string) money.Amount {
	var sum money.Amount
	for _, e := range l.Entries {
		if e.Account == account {
			sum = sum.Add(e.Amount)
		}
	}
	return sum
}
