package settlement_test

import (
	"errors"
	"testing"

	"example.com/freight/internal/payable"
	"example.com/freight/internal/settlement"
)

type closedBank struct{ calls int }

func (b *closedBank) Submit(settlement.Transfer) error {
	b.calls++
	return errors.New("account closed")
}

func TestARefusalStopsTheRun(t *testing.T) {
	bank := &closedBank{}
	err := settlement.Runner{Bank: bank}.Run([]payable.Payout{{Carrier: "baltika"}, {Carrier: "kestrel"}})
	if err == nil || bank.calls != 1 {
		t.Errorf("%v after %d calls", err, bank.calls)
	}
}
