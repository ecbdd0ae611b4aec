package export_test

import (
	"strings"
	"testing"

	"example.com/freight/internal/export"
	"example.com/freight/internal/ledger"
	"example.com/freight/internal/money"
)

func TestJournal(t *testing.T) {
	books := ledger.Ledger{Entries: []ledger.Entry{{Document: "F-1", Account: "revenue", Amount: money.New(-250000, money.EUR)}}}
	var b strings.Builder
	if err := export.Journal(&b, &books); err != nil {
		t.Fatal(err)
	}
	if want := "document,account,amount,currency\nF-1,revenue,-2500.00,EUR\n"; b.String() != want {
		t.Errorf("got %q, want %q", b.String(), want)
	}
}
