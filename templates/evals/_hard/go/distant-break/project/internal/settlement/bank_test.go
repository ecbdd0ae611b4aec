package settlement_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"example.com/freight/internal/payable"
	"example.com/freight/internal/settlement"
)

// sandbox behaves as the bank does. The tests below use the real limits, and so real time.
type sandbox struct {
	busy int
	seen map[string]bool
	paid []settlement.Transfer
}

func newSandbox(busy int, keys ...string) *sandbox {
	b := &sandbox{busy: busy, seen: map[string]bool{}}
	for _, key := range keys {
		b.seen[key] = true
	}
	return b
}

func (b *sandbox) Submit(t settlement.Transfer) error {
	if b.busy > 0 {
		b.busy--
		return settlement.ErrBusy
	}
	if !b.seen[t.Key] {
		b.seen[t.Key] = true
		b.paid = append(b.paid, t)
	}
	return nil
}

func payout(carrier, period string, cents int64) payable.Payout {
	p := payable.Payout{Carrier: carrier, Period: period}
	p.Owed.Minor, p.Owed.Currency = cents, "EUR"
	return p
}

func TestRetriesWhileTheBankIsBusy(t *testing.T) {
	bank := newSandbox(2)
	err := settlement.NewRunner(bank).Run([]payable.Payout{payout("baltika", "2025-03", 5000)})
	if err != nil || len(bank.paid) != 1 {
		t.Errorf("%v, paid %v", err, bank.paid)
	}
}

func TestGivesUpInTheEnd(t *testing.T) {
	err := settlement.NewRunner(newSandbox(9)).Run([]payable.Payout{payout("baltika", "2025-03", 5000)})
	if !errors.Is(err, settlement.ErrBusy) {
		t.Errorf("got %v", err)
	}
}

func TestASecondRunPaysNothing(t *testing.T) {
	bank := newSandbox(0)
	for range 2 {
		err := settlement.NewRunner(bank).Run([]payable.Payout{payout("baltika", "2025-03", 5000), payout("kestrel", "2025-03", 5000)})
		if err != nil || len(bank.paid) != 2 {
			t.Fatalf("%v, paid %v", err, bank.paid)
		}
	}
}

// testdata/paid.txt is from the bank's statement for January and February.
func TestNightlyRun(t *testing.T) {
	keys, err := os.ReadFile("testdata/paid.txt")
	if err != nil {
		t.Fatal(err)
	}
	bank := newSandbox(0, strings.Fields(string(keys))...)
	err = settlement.NewRunner(bank).Run([]payable.Payout{
		payout("baltika", "2025-01", 84210),
		payout("kestrel", "2025-01", 1825075),
		payout("nordvia", "2025-02", 9600),
		payout("baltika", "2025-02", 120400),
		payout("kestrel", "2025-03", 730050),
	})
	if err != nil || len(bank.paid) != 1 {
		t.Errorf("%v, paid %v, want only the payout for March", err, bank.paid)
	}
}
