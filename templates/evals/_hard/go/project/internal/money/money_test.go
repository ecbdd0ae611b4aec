package money_test

import (
	"testing"

	"example.com/freight/internal/money"
)

func TestStringAndParse(t *testing.T) {
	for text, a := range map[string]money.Amount{
		"12.50 EUR": money.New(1250, money.EUR),
		"-0.05 GBP": money.New(-5, money.GBP),
		"980 JPY":   money.New(980, money.JPY),
	} {
		if got := a.String(); got != text {
			t.Errorf("String() = %q, want %q", got, text)
		}
		if got, err := money.Parse(text); err != nil || got != a {
			t.Errorf("Parse(%q) = %v, %v", text, got, err)
		}
	}
}

func TestParseRejects(t *testing.T) {
	for _, s := range []string{"", "12.50", "12.5 EUR", "1.00 JPY", "x.00 EUR", "1.00 XXX"} {
		if _, err := money.Parse(s); err == nil {
			t.Errorf("Parse(%q) succeeded", s)
		}
	}
}

func TestShareRoundsAwayFromZero(t *testing.T) {
	for minor, want := range map[int64]int64{105: 11, 104: 10, -105: -11} {
		if got := money.New(minor, money.EUR).Share(1000).Minor; got != want {
			t.Errorf("10%% of %d = %d, want %d", minor, got, want)
		}
	}
}
