package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestJournalSurvivesACutLine(t *testing.T) {
	path := JournalPath(t.TempDir(), "run")
	journal, err := NewJournal[string](path)
	if err != nil {
		t.Fatal(err)
	}
	defer journal.Close()
	if journal.Append("one") != nil || journal.Append("two\nlines") != nil {
		t.Fatal("cannot append")
	}
	if _, err := journal.file.WriteString(`"thr`); err != nil {
		t.Fatal(err)
	}
	if got, err := ReadJournal[string](path); err != nil || !slices.Equal(got, []string{"one", "two\nlines"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOldLogsArePruned(t *testing.T) {
	root := t.TempDir()
	runs, err := OpenRuns(root)
	if err != nil {
		t.Fatal(err)
	}
	defer runs.Close()
	var names []string
	for range keptLogs + 10 {
		file, name, err := runs.NewLog("check")
		if err != nil || file.Close() != nil {
			t.Fatal(err)
		}
		names = append(names, name)
	}
	for name, want := range map[string]bool{names[0]: false, names[len(names)-keptLogs]: true} {
		if _, err := runs.Read(name); (err == nil) != want {
			t.Errorf("%s: %v, but kept should be %v", name, err, want)
		}
	}
}

func TestALinkCannotLeadOutside(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	precious := filepath.Join(outside, "runs", "check")
	if os.MkdirAll(precious, 0o755) != nil || os.Symlink(outside, filepath.Join(root, ".nofudge")) != nil {
		t.Fatal("cannot set up")
	}
	runs, err := OpenRuns(root)
	if err != nil {
		t.Fatal(err)
	}
	defer runs.Close()
	_ = runs.Clear(func(string) bool { return true })
	if _, err := os.Stat(precious); err != nil {
		t.Error("Clear removed a folder outside the project")
	}
	if err := runs.Write(RunsDir+"/a.md", strings.NewReader("")); err == nil {
		t.Error("Write went outside the project")
	}
}
