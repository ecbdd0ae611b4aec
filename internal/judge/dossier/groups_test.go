package dossier

import (
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
)

// The headline lacks its first letter. It must stay so, since the ids in users' waivers are made from it.
func TestTheHeadlineOfAnExpectWithoutAMatcherKeepsItsWords(t *testing.T) {
	got := Headline(result.Failure{Message: "expect(locator) failed\nLocator: getByText('Save')"})
	if want := "getByText('Save'): xpect(locator) failed"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNodesAssertionsAreShownPlainly(t *testing.T) {
	const differs = "AssertionError: Expected values to be strictly equal:\n+ actual - expected\n\n" +
		"+ '$3.5'\n- '$3.05'\n   ^"
	const threwNothing = "AssertionError: Missing expected exception.\n\nExpected: undefined\nReceived: undefined"
	for message, want := range map[string]string{
		differs:      "expected '$3.05', received '$3.5'",
		threwNothing: "Missing expected exception.",
	} {
		if got := Groups([]result.Failure{{Message: message}})[0].Headline; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
