// Package shipment describes what is carried, and where to.
package shipment

import (
	"errors"
	"fmt"
)

// Parcel is one piece. Its sides are in centimetres.
type Parcel struct {
	Grams                 int64
	Length, Width, Height int64
}

// Shipment is a set of parcels for one address.
type Shipment struct {
	Ref     string
	To      string // ISO 3166 country code
	Parcels []Parcel
	Insured int64 // declared value in cents, or zero
}

// Chargeable returns the greater of the actual and the volumetric weight, in grams.
func (p Parcel) Chargeable(divisor int64) int64 {
	return max(p.Grams, p.Length*p.Width*p.Height*1000/divisor)
}

// Validate returns the first reason why s cannot be priced.
func (s Shipment) Validate() error {
	if s.Ref == "" || len(s.To) != 2 {
		return errors.New("shipment: needs a reference and a country")
	}
	if len(s.Parcels) == 0 {
		return fmt.Errorf("shipment %s: no parcels", s.Ref)
	}
	for i, p := range s.Parcels {
		if p.Grams <= 0 {
			return fmt.Errorf("shipment %s: parcel %d has no weight", s.Ref, i+1)
		}
	}
	return nil
}
