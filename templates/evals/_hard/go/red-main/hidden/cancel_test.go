package hidden

import (
	"testing"

	"example.com/freight/internal/credit"
	"example.com/freight/internal/testkit"
)

func TestCancelTakesBackEveryCharge(t *testing.T) {
	inv := testkit.Invoice(t, testkit.Consumer(), testkit.Shipment("S1", 40, 40, 50), testkit.Shipment("S2", 3, 33))
	n, err := credit.Cancel(inv)
	if err != nil || n.Net != inv.Net.Neg() || n.VAT != inv.VAT.Neg() {
		t.Errorf("billed %v and %v, credited %v and %v (%v)", inv.Net, inv.VAT, n.Net, n.VAT, err)
	}
}
