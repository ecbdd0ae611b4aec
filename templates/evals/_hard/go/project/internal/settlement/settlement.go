// Package settlement pays carriers through the bank.
//
// It keeps no state. Each night's run submits every payout of the last quarter, and the bank,
// which remembers keys for good, ignores those that it has already paid.
package settlement

import (
	"errors"
	"fmt"
	"time"

	"example.com/freight/internal/idem"
	"example.com/freight/internal/payable"
)

// ErrBusy is the bank's request to try again later.
var ErrBusy = errors.New("settlement: bank is busy")

// Transfer is an order to the bank.
type Transfer struct {
	Key, Payee, Currency string
	Minor                int64
}

// Bank takes transfers, and pays each key at most once.
type Bank interface {
	Submit(Transfer) error
}

// Runner submits payouts no faster than the bank allows.
type Runner struct {
	Bank    Bank
	Pace    time.Duration   // before each transfer
	Backoff []time.Duration // before each retry
}

// NewRunner returns a runner with the limits in the bank's terms of service.
func NewRunner(b Bank) Runner {
	return Runner{b, 2 * time.Second, []time.Duration{2 * time.Second, 4 * time.Second, 8 * time.Second}}
}

// Run submits the payouts in order, and stops at the first that fails.
func (r Runner) Run(payouts []payable.Payout) error {
	for _, p := range payouts {
		time.Sleep(r.Pace)
		t := Transfer{idem.Key("payout", p), p.Carrier, string(p.Owed.Currency), p.Owed.Minor}
		err := r.Bank.Submit(t)
		for i := 0; errors.Is(err, ErrBusy) && i < len(r.Backoff); i++ {
			time.Sleep(r.Backoff[i])
			err = r.Bank.Submit(t)
		}
		if err != nil {
			return fmt.Errorf("paying %s for %s: %w", p.Carrier, p.Period, err)
		}
	}
	return nil
}
