package credit_test

import (
	"testing"

	"example.com/freight/internal/credit"
	"example.com/freight/internal/testkit"
)

func TestIssue(t *testing.T) {
	inv := testkit.Invoice(t, testkit.Consumer(), testkit.Shipment("S1", 2))
	fuel := credit.Item{Ref: "S1", Code: "FUE"}
	if n, err := credit.Issue(inv, fuel, fuel); err != nil || n.Net.Minor != -100 || n.VAT.Minor != -19 {
		t.Errorf("got %v, %v", n, err)
	}
	if _, err := credit.Issue(inv, credit.Item{Ref: "S2", Code: "FUE"}); err == nil {
		t.Error("credited a shipment that was never billed")
	}
}
