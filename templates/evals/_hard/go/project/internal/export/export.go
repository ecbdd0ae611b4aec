// Package export writes the books for the accountants' software.
package export

import (
	"encoding/csv"
	"io"

	"example.com/freight/internal/ledger"
)

// Journal writes the entries as CSV.
func Journal(w io.Writer, l *ledger.Ledger) error {
	rows := [][]string{{"document", "account", "amount", "currency"}}
	for _, e := range l.Entries {
		rows = append(rows, []string{e.Document, e.Account, e.Amount.Decimal(), string(e.Amount.Currency)})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
