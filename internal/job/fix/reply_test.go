package fix

import (
	"strings"
	"testing"
)

func TestParseReply(t *testing.T) {
	r := parseReply("I looked.\n**HYPOTHESIS:** off by one\n- CHANGED: `src/a.go:12`: start at zero\nCHANGED: /repo/src/a.go.bak: a copy\nCHANGED: b c.txt - spaces\n")
	if r.hypothesis != "off by one" || r.specGap || r.body != "I looked." {
		t.Errorf("got %+v", r)
	}
	for file, want := range map[string]string{"src/a.go": "start at zero", "src/a.go.bak": "a copy", "docs/b c.txt": "spaces", "src/a": ""} {
		if got := r.reasonFor(file, "/repo"); got != want {
			t.Errorf("the reason for %s is %q, want %q", file, got, want)
		}
	}
}

func TestSpecGapCountsOnlyAsAClosingLine(t *testing.T) {
	for output, want := range map[string]bool{
		"why\nLOOP_RESULT: SPEC_GAP":                            true,
		"`LOOP_RESULT: SPEC_GAP`\nHYPOTHESIS: x\ntokens: 9":     true,
		"I will not say LOOP_RESULT: SPEC_GAP":                  false,
		"LOOP_RESULT: SPEC_GAP\n" + strings.Repeat("more\n", 9): false,
		rules: false,
	} {
		if got := parseReply(output).specGap; got != want {
			t.Errorf("%q: got %v", output, got)
		}
	}
}

func FuzzParseReply(f *testing.F) {
	f.Add("HYPOTHESIS: a\nCHANGED: a.go: b\nLOOP_RESULT: SPEC_GAP")
	f.Fuzz(func(t *testing.T, output string) {
		r := parseReply(output)
		if strings.Contains(r.hypothesis+r.reasonFor("a.go", "/r"), "\n") || r.specGap && !strings.Contains(output, "SPEC_GAP") {
			t.Errorf("got %+v", r)
		}
	})
}
