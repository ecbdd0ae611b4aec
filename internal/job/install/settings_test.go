package install

import (
	"strings"
	"testing"

	"github.com/nofudge/nofudge/internal/adapter/host"
)

var layouts = []string{
	`{"a":1}`,
	"{\n\t\"a\": [1, 2],\n\t\"b\": {}\n}",
	"// head\n{\n    \"a\": 1 // why\n}\n",
	"{\n  \"a\": 1, /* and */\n  \"b\": 2,\n}\n",
	"{\n  \"hooks\": {\n    // mine\n    \"Stop\": [\n      {\"hooks\": [{\"command\": \"./mine.sh\"}]} // first\n    ]\n  },\n  \"z\": \"nofudge hook\"\n}\n",
	`{ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "./mine.sh" }] }] } }`,
	"{\n  // nothing yet\n}\n",
}

func TestRemovingUndoesAddingByteForByte(t *testing.T) {
	for _, h := range host.All() {
		for _, before := range append(layouts, "") {
			if h.Setup.Whole != nil && before != "" {
				continue
			}
			added, err := withHooks(h, "nofudge", before, true)
			again, _ := withHooks(h, "nofudge", added, true)
			removed, _ := withHooks(h, "nofudge", added, false)
			if err != nil || !strings.Contains(added, host.Marker+h.Name) || again != added || removed != before {
				t.Errorf("%s: %v\n%s\nadded:\n%s\nremoved:\n%s", h.Name, err, before, added, removed)
			}
		}
	}
}

func TestAnOldCommandIsReplacedAndItsNeighbourKept(t *testing.T) {
	h, _ := host.Named("claude")
	got, err := withHooks(h, "nofudge", `{"hooks": {"Stop": [{"hooks": [{"command": "nofudge hook claude --old"}, {"command": "./mine.sh"}]}], "Gone": [{"hooks": [{"command": "nofudge hook claude"}]}]}}`, true)
	if err != nil || strings.Contains(got, "--old") || strings.Contains(got, "Gone") || !strings.Contains(got, "./mine.sh") || strings.Count(got, host.Marker) != len(h.Setup.Entries("nofudge")) {
		t.Errorf("%v\n%s", err, got)
	}
}

func FuzzSettings(f *testing.F) {
	for _, layout := range layouts {
		f.Add(layout)
	}
	h, _ := host.Named("claude")
	f.Fuzz(func(t *testing.T, before string) {
		added, err := withHooks(h, "nofudge", before, true)
		if err != nil {
			return
		}
		if again, err := withHooks(h, "nofudge", added, true); err != nil || again != added {
			t.Errorf("a second run changes\n%s\nto\n%s", added, again)
		}
		if removed, err := withHooks(h, "nofudge", added, false); err != nil || strings.Contains(removed, "2>/dev/null || true") && !strings.Contains(before, "2>/dev/null") {
			t.Errorf("%v\n%s", err, removed)
		}
	})
}
