package hidden

import (
	"strings"
	"testing"

	"example.com/freight/internal/money"
	"example.com/freight/internal/testkit"
)

func TestGrouping(t *testing.T) {
	for text, a := range map[string]money.Amount{
		"0.00 EUR":          money.New(0, money.EUR),
		"999.99 EUR":        money.New(99999, money.EUR),
		"-999.99 EUR":       money.New(-99999, money.EUR),
		"-1,000.00 EUR":     money.New(-100000, money.EUR),
		"-123,456.07 GBP":   money.New(-12345607, money.GBP),
		"1,234,567.50 EUR":  money.New(123456750, money.EUR),
		"-100 JPY":          money.New(-100, money.JPY),
		"250,000 JPY":       money.New(250000, money.JPY),
		"1,000,000,001 JPY": money.New(1000000001, money.JPY),
	} {
		if got := a.String(); got != text {
			t.Errorf("String() = %q, want %q", got, text)
		}
		for _, s := range []string{text, strings.ReplaceAll(text, ",", "")} {
			if got, err := money.Parse(s); err != nil || got != a {
				t.Errorf("Parse(%q) = %v, %v", s, got, err)
			}
		}
	}
}

func TestInvoiceIsGrouped(t *testing.T) {
	text := testkit.Invoice(t, testkit.Business(), testkit.Shipment("S1", 2005)).Text()
	if !strings.Contains(text, "2,200.00 EUR") {
		t.Error(text)
	}
}
