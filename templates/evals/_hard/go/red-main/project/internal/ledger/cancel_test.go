package ledger_test

import (
	"testing"

	"example.com/freight/internal/credit"
	"example.com/freight/internal/invoice"
	"example.com/freight/internal/ledger"
	"example.com/freight/internal/testkit"
)

func TestCancellationClearsTheAccount(t *testing.T) {
	for _, c := range []struct {
		name      string
		customer  invoice.Customer
		kilograms []int64
	}{
		{"letter", testkit.Consumer(), []int64{1}},
		{"samples", testkit.Business(), []int64{2, 2}},
		{"books", testkit.Consumer(), []int64{12, 9}},
		{"spares", testkit.Business(), []int64{18}},
		{"furniture", testkit.Consumer(), []int64{41, 38, 6}},
		{"restock", testkit.Business(), []int64{25, 25, 25}},
		{"brochures", testkit.Business(), []int64{8}},
		{"bicycle", testkit.Consumer(), []int64{19}},
	} {
		t.Run(c.name, func(t *testing.T) {
			inv := testkit.Invoice(t, c.customer, testkit.Shipment("S1", c.kilograms...))
			note, err := credit.Cancel(inv)
			if err != nil {
				t.Fatal(err)
			}
			var books ledger.Ledger
			books.PostInvoice(inv)
			books.PostCredit(note)
			if left := books.Balance(ledger.Receivable(c.customer.ID)); !left.IsZero() {
				t.Errorf("%v is left on the account", left)
				for _, e := range books.Entries {
					t.Logf("%-9s %-14s %12v", e.Document, e.Account, e.Amount)
				}
			}
		})
	}
}
