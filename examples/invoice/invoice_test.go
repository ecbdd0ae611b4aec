package invoice

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		name          string
		cents, people int
		want          []int
	}{
		{"evenly", 900, 3, []int{300, 300, 300}},
		{"with a cent left over", 1000, 3, []int{334, 333, 333}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := Split(c.cents, c.people); !slices.Equal(got, c.want) {
				t.Errorf("Split(%d, %d) = %v, want %v", c.cents, c.people, got, c.want)
			}
		})
	}
}
