// Package rating turns a shipment into charges.
package rating

import (
	"example.com/freight/internal/carrier"
	"example.com/freight/internal/money"
	"example.com/freight/internal/shipment"
)

// The charge codes.
const (
	Freight   = "FRT"
	Fuel      = "FUE"
	Insurance = "INS"
)

const insuranceBP = 80

// Charge is one line of a quote, before tax.
type Charge struct {
	Code, Text string
	Amount     money.Amount
}

// Quote is the price of one shipment with one carrier.
type Quote struct {
	Ref, Carrier string
	Charges      []Charge
}

// Total returns the sum of the charges.
func (q Quote) Total() money.Amount {
	var sum money.Amount
	for _, c := range q.Charges {
		sum = sum.Add(c.Amount)
	}
	return sum
}

// Rate prices a shipment.
func Rate(c carrier.Carrier, s shipment.Shipment) (Quote, error) {
	if err := s.Validate(); err != nil {
		return Quote{}, err
	}
	var grams int64
	for _, p := range s.Parcels {
		grams += p.Chargeable(c.Divisor)
	}
	base, err := c.Price(s.To, grams)
	if err != nil {
		return Quote{}, err
	}
	q := Quote{Ref: s.Ref, Carrier: c.Code, Charges: []Charge{
		{Freight, "Freight to " + s.To, base},
		{Fuel, "Fuel surcharge", base.Share(c.FuelBP)},
	}}
	if s.Insured > 0 {
		premium := money.New(s.Insured, money.EUR).Share(insuranceBP)
		q.Charges = append(q.Charges, Charge{Insurance, "Insurance", premium})
	}
	return q, nil
}
