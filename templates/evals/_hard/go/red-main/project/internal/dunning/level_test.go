package dunning_test

import (
	"testing"

	"example.com/freight/internal/dunning"
	"example.com/freight/internal/testkit"
)

func TestLevelBeginsOnItsDay(t *testing.T) {
	inv := testkit.Invoice(t, testkit.Consumer(), testkit.Shipment("S1", 2))
	for i, days := range []int{3, 14, 30} {
		if got := dunning.Level(inv, inv.Due.AddDate(0, 0, days)); got != i+1 {
			t.Errorf("%d days late: level %d, want %d, for\n%s", days, got, i+1, inv.Text())
		}
	}
}
