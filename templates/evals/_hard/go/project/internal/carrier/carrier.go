// Package carrier models a carrier's contract. The contracts are under carriers.
package carrier

import (
	"fmt"

	"example.com/freight/internal/money"
)

// Band is the price in cents of a consignment up to a weight.
type Band struct{ UpToKg, Cents int64 }

// Lane is the tariff to one country.
type Lane struct {
	TransitDays int
	Bands       []Band // lightest first
	ExtraPerKg  int64  // cents for each kilogram above the last band
}

// Status is a tracking state in our own terms.
type Status int

// The states that a carrier's events map to.
const (
	Unknown Status = iota
	Collected
	InTransit
	Held
	Delivered
	Returned
)

// Carrier is one contract. All contracts are in euros.
type Carrier struct {
	Code, Name string
	Divisor    int64 // cubic centimetres for each volumetric kilogram
	FuelBP     int64
	Lanes      map[string]Lane
	Status     func(event string) Status
}

// Price returns the base freight for a weight, rounded up to whole kilograms.
func (c Carrier) Price(to string, grams int64) (money.Amount, error) {
	lane, ok := c.Lanes[to]
	if !ok {
		return money.Amount{}, fmt.Errorf("%s does not serve %s", c.Name, to)
	}
	kg := (grams + 999) / 1000
	for _, b := range lane.Bands {
		if kg <= b.UpToKg {
			return money.New(b.Cents, money.EUR), nil
		}
	}
	last := lane.Bands[len(lane.Bands)-1]
	return money.New(last.Cents+(kg-last.UpToKg)*lane.ExtraPerKg, money.EUR), nil
}
