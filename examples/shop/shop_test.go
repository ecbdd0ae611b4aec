package shop

import "testing"

func TestSmallOrder(t *testing.T) {
	if got := Total(1000); got != 1500 {
		t.Errorf("got %d", got)
	}
}

func TestLargeOrder(t *testing.T) {
	if got := Total(8000); got != 8500 {
		t.Errorf("got %d", got)
	}
}
