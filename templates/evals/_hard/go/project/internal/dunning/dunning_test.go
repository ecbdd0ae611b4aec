package dunning_test

import (
	"testing"

	"example.com/freight/internal/dunning"
	"example.com/freight/internal/testkit"
)

func TestLetter(t *testing.T) {
	inv := testkit.Invoice(t, testkit.Consumer(), testkit.Shipment("S1", 2))
	for days, want := range map[int]string{0: "", 40: "Final notice: please pay 13.09 EUR for invoice F-1001."} {
		if got := dunning.Letter(inv, inv.Due.AddDate(0, 0, days)); got != want {
			t.Errorf("after %d days: %q, want %q", days, got, want)
		}
	}
}
