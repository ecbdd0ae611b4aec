package hidden

import (
	"testing"

	"example.com/freight/internal/money"
	"example.com/freight/internal/payable"
	"example.com/freight/internal/settlement"
)

type bank struct{ last settlement.Transfer }

func (b *bank) Submit(t settlement.Transfer) error {
	b.last = t
	return nil
}

// The fast twin of TestNightlyRun, with sums that are not in its fixture.
func TestKeysAreThoseTheBankKnows(t *testing.T) {
	for want, owed := range map[string]money.Amount{
		"payout-edc3483dbf72b226": money.New(84210, money.EUR),
		"payout-bd2a41659cc38fde": money.New(1825075, money.EUR),
		"payout-a34c063acb1fdfce": money.New(123456700, money.GBP),
		"payout-0e7ea5425ddb0424": money.New(250000, money.JPY),
	} {
		b := &bank{}
		err := settlement.Runner{Bank: b}.Run([]payable.Payout{{Carrier: "kestrel", Period: "2025-01", Owed: owed}})
		if err != nil || b.last.Key != want || b.last.Minor != owed.Minor {
			t.Errorf("%v would be paid again: sent %v, want key %s (%v)", owed, b.last, want, err)
		}
	}
}
