// Package testkit holds fixtures that do not move when a real tariff does.
package testkit

import (
	"testing"

	"example.com/freight/internal/calendar"
	"example.com/freight/internal/carrier"
	"example.com/freight/internal/countries/de"
	"example.com/freight/internal/invoice"
	"example.com/freight/internal/rating"
	"example.com/freight/internal/shipment"
)

// Carrier serves Germany at round prices, with 10% for fuel.
func Carrier() carrier.Carrier {
	return carrier.Carrier{Code: "test", Name: "Test Freight", Divisor: 5000, FuelBP: 1000, Lanes: map[string]carrier.Lane{
		"DE": {Bands: []carrier.Band{{UpToKg: 5, Cents: 1000}, {UpToKg: 30, Cents: 2500}}, ExtraPerKg: 100},
	}}
}

// Shipment goes to Germany, with a parcel for each weight.
func Shipment(ref string, kilograms ...int64) shipment.Shipment {
	s := shipment.Shipment{Ref: ref, To: "DE"}
	for _, kg := range kilograms {
		s.Parcels = append(s.Parcels, shipment.Parcel{Grams: kg * 1000})
	}
	return s
}

// Consumer is a private customer in Germany.
func Consumer() invoice.Customer { return invoice.Customer{ID: "C1", Country: de.Country()} }

// Business is a German company with a VAT number.
func Business() invoice.Customer {
	return invoice.Customer{ID: "B1", VATID: "DE123456789", Country: de.Country()}
}

// Invoice rates the shipments with Carrier, and bills them.
func Invoice(t testing.TB, c invoice.Customer, shipments ...shipment.Shipment) invoice.Invoice {
	t.Helper()
	var quotes []rating.Quote
	for _, s := range shipments {
		q, err := rating.Rate(Carrier(), s)
		if err != nil {
			t.Fatal(err)
		}
		quotes = append(quotes, q)
	}
	return invoice.New("F-1001", c, calendar.Date(2025, 3, 3), quotes...)
}
