package payable_test

import (
	"testing"

	"example.com/freight/internal/payable"
	"example.com/freight/internal/testkit"
)

func TestInsuranceIsNotPassedOn(t *testing.T) {
	s := testkit.Shipment("S1", 2)
	s.Insured = 50000
	got := payable.For("2025-03", testkit.Invoice(t, testkit.Consumer(), s))
	if len(got) != 1 || got[0].Owed.Minor != 935 {
		t.Errorf("got %v", got)
	}
}
