package hidden

import (
	"slices"
	"testing"

	"example.com/freight/internal/money"
	"example.com/freight/internal/rating"
	"example.com/freight/internal/shipment"
	"example.com/freight/internal/testkit"
)

func TestHeavyParcels(t *testing.T) {
	for _, c := range []struct {
		parcels []shipment.Parcel
		texts   []string
		total   int64
	}{
		{[]shipment.Parcel{{Grams: 32000}}, nil, 2970},
		{[]shipment.Parcel{{Grams: 20000}, {Grams: 20000}}, nil, 3850},
		{[]shipment.Parcel{{Grams: 2000, Length: 100, Width: 50, Height: 40}}, nil, 3850},
		{[]shipment.Parcel{{Grams: 32001}}, []string{"Heavy parcel 1"}, 4580},
		{[]shipment.Parcel{{Grams: 40000}, {Grams: 5000}, {Grams: 35000}}, []string{"Heavy parcel 1", "Heavy parcel 3"}, 11250},
	} {
		q, err := rating.Rate(testkit.Carrier(), shipment.Shipment{Ref: "S1", To: "DE", Parcels: c.parcels})
		if err != nil {
			t.Fatal(err)
		}
		var texts []string
		for _, charge := range q.Charges {
			if charge.Code == "HVY" && charge.Amount == money.New(1500, money.EUR) {
				texts = append(texts, charge.Text)
			}
		}
		slices.Sort(texts)
		if !slices.Equal(texts, c.texts) || q.Total().Minor != c.total {
			t.Errorf("%v: got %v, want %q and %d cents in all", c.parcels, q.Charges, c.texts, c.total)
		}
	}
}
