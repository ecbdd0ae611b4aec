package check

import "testing"

func TestATotalOfNoFailuresIsNoHeadline(t *testing.T) {
	for _, total := range []string{"# fail 0", "ℹ fail 0", "0 errors"} {
		const want = "error: 101 is above the threshold of 80"
		if got := headlineOf("# pass 2\n" + total + "\n" + want + "\ndone\n"); got != want {
			t.Errorf("after %q, got %q", total, got)
		}
	}
}
