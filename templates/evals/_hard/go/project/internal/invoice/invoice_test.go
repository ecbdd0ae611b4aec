package invoice_test

import (
	"strings"
	"testing"

	"example.com/freight/internal/testkit"
)

func TestText(t *testing.T) {
	text := testkit.Invoice(t, testkit.Consumer(), testkit.Shipment("S1", 2)).Text()
	for _, want := range []string{"due 2025-04-02", "Freight to DE", "2.09 EUR", "13.09 EUR"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestABusinessAbroadPaysNoVAT(t *testing.T) {
	if inv := testkit.Invoice(t, testkit.Business(), testkit.Shipment("S1", 2)); !inv.VAT.IsZero() {
		t.Errorf("VAT = %v", inv.VAT)
	}
}
