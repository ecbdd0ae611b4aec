package rails

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualsExamples(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/reference/rails.md")
	if err != nil {
		t.Fatal(err)
	}
	const (
		heading = "\n### (\\S+)\n"                  // ### skip-added
		diff    = "```diff\n--- (\\S+)\n(.*?)```\n" // the name of a file, and its lines
		quote   = "> ([^\n]*)"                      // the message
	)
	sections := regexp.MustCompile("(?s)"+heading+".*?"+diff+quote).FindAllStringSubmatch(string(manual), -1)
	if len(sections) != 10 {
		t.Errorf("the manual has %d examples, want one for each of the 10 rules", len(sections))
	}
	for _, section := range sections {
		rule, name, message := section[1], section[2], section[4]
		e := example{before: files{}, after: files{}}
		for line := range strings.Lines(section[3]) {
			if line[0] != '+' {
				e.before[name] += line[1:]
			}
			if line[0] != '-' {
				e.after[name] += line[1:]
			}
		}
		found := Judge(e.change()).Findings
		if len(found) != 1 || found[0].Rule != rule || found[0].Message != message {
			t.Errorf("%s: got %+v", rule, found)
		}
	}
}
