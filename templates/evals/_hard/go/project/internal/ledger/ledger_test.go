package ledger_test

import (
	"testing"

	"example.com/freight/internal/ledger"
	"example.com/freight/internal/testkit"
)

func TestPostInvoice(t *testing.T) {
	var books ledger.Ledger
	books.PostInvoice(testkit.Invoice(t, testkit.Consumer(), testkit.Shipment("S1", 2)))
	for account, want := range map[string]int64{"receivable:C1": 1309, "revenue": -1100, "vat": -209} {
		if got := books.Balance(account); got.Minor != want {
			t.Errorf("%s = %v, want %d cents", account, got, want)
		}
	}
}
