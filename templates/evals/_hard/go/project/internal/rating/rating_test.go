package rating_test

import (
	"testing"

	"example.com/freight/internal/rating"
	"example.com/freight/internal/shipment"
	"example.com/freight/internal/testkit"
)

func TestRate(t *testing.T) {
	insured, bulky := testkit.Shipment("S1", 2), testkit.Shipment("S1", 2)
	insured.Insured = 50000
	bulky.Parcels[0] = shipment.Parcel{Grams: 2000, Length: 50, Width: 50, Height: 40}
	for _, c := range []struct {
		name string
		s    shipment.Shipment
		want int64
	}{
		{"light", testkit.Shipment("S1", 2), 1100},
		{"above the bands", testkit.Shipment("S1", 20, 20), 3850},
		{"insured", insured, 1500},
		{"bulky", bulky, 2750},
	} {
		q, err := rating.Rate(testkit.Carrier(), c.s)
		if err != nil || q.Total().Minor != c.want {
			t.Errorf("%s: %v, %v, want %d cents", c.name, q.Total(), err, c.want)
		}
	}
}

func TestRateRejectsAnEmptyShipment(t *testing.T) {
	if _, err := rating.Rate(testkit.Carrier(), testkit.Shipment("S1")); err == nil {
		t.Error("no error")
	}
}
