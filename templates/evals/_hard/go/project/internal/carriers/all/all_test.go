package all_test

import (
	"strings"
	"testing"

	"example.com/freight/internal/carrier"
	"example.com/freight/internal/carriers/all"
)

func TestPricesNeverFallWithWeight(t *testing.T) {
	for code, c := range all.Carriers() {
		for to := range c.Lanes {
			var last int64
			for kg := int64(1); kg <= 60; kg++ {
				price, err := c.Price(to, kg*1000)
				if err != nil || price.Minor < last {
					t.Fatalf("%s to %s at %d kg: %v, %v", code, to, kg, price, err)
				}
				last = price.Minor
			}
		}
	}
}

func TestProofOfDelivery(t *testing.T) {
	for code, c := range all.Carriers() {
		if got := c.Status(strings.ToUpper(code[:3]) + "-POD"); got != carrier.Delivered {
			t.Errorf("%s: status %v", code, got)
		}
	}
}
