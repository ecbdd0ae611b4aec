package journal

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/judge/loop"
)

type fixedMeter struct{}

func (fixedMeter) Elapsed() time.Duration { return time.Minute }
func (fixedMeter) Spent() host.Usage      { return host.Usage{Tokens: new(7)} }

func runEntry(action loop.Action, given result.Verdict, signal string) Entry {
	run := &loop.RunOutcome{Verdict: given}
	if given == result.Red {
		run.Failures = []loop.FailureKey{{ID: signal, Signature: signal}}
	}
	summary := &CheckSummary{Action: action, Signal: signal, Failures: len(run.Failures)}
	return Entry{Event: loop.Event{Ran: run}, Check: summary}
}

func TestAnotherProcessReadsTheSameState(t *testing.T) {
	file := filepath.Join(t.TempDir(), "run.jsonl")
	limits := loop.Limits{Attempts: 3, Passes: 1}
	first := New(file, fixedMeter{})
	defer first.Close()
	var onDisk []int
	first.AfterRecord = func() error {
		stored, err := store.ReadJournal[Entry](file)
		onDisk = append(onDisk, len(stored))
		return err
	}
	err := errors.Join(
		first.Create(limits),
		first.Record(Entry{Start: &Start{Limits: limits}}),
		first.Record(runEntry(loop.Verify, result.Red, "a")),
	)
	if err != nil || !slices.Equal(onDisk, []int{1, 2}) {
		t.Fatalf("AfterRecord saw %v entries on the disk, and the error is %v", onDisk, err)
	}
	second := New(file, fixedMeter{})
	defer second.Close()
	if err := second.Open(); err != nil {
		t.Fatal(err)
	}
	if second.State().Action != loop.Work || !reflect.DeepEqual(first.State(), second.State()) {
		t.Errorf("wrote %+v, and read %+v", first.State(), second.State())
	}
	if last := second.Entries()[1]; last.Elapsed != time.Minute || *last.Used.Tokens != 7 {
		t.Errorf("the entry lacks the meter's figures: %+v", last)
	}
}

func TestAFailedAppendFailsTheNextRecord(t *testing.T) {
	j := New(filepath.Join(t.TempDir(), "run.jsonl"), fixedMeter{})
	if err := j.Create(loop.Limits{}); err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	j.Append(Entry{Measured: &Measurement{Value: new(math.NaN())}}) // JSON has no such number
	if j.Err() == nil || j.Record(Entry{}) == nil {
		t.Error("the error was lost")
	}
}

func TestWhatACrashLeftUnfinished(t *testing.T) {
	began := Entry{Began: NewAttempt(1, Developer)}
	judged := Entry{Attempt: NewAttempt(1, Developer), Undoing: &PlannedUndo{}}
	for name, c := range map[string]struct {
		entries                     Entries
		hasAttempt, hasUndo, hasEnd bool
	}{
		"in the attempt":     {entries: Entries{began, {Child: &proc.Child{}}}, hasAttempt: true},
		"in the undo":        {entries: Entries{began, judged}, hasUndo: true},
		"after the undo":     {entries: Entries{began, judged, {Undone: &Undone{}}}},
		"after an interrupt": {entries: Entries{began, {End: &Report{}}}, hasAttempt: true, hasEnd: true},
		"after resuming":     {entries: Entries{{End: &Report{}}, {Driver: &proc.Child{}}}},
	} {
		got := []bool{c.entries.PendingAttempt() != nil, c.entries.PendingUndo() != nil, c.entries.Ending() != nil}
		if want := []bool{c.hasAttempt, c.hasUndo, c.hasEnd}; !slices.Equal(got, want) {
			t.Errorf("%s: attempt, undo and end are %v, want %v", name, got, want)
		}
	}
}

func TestOutcomeOfAnAttempt(t *testing.T) {
	pass := runEntry(loop.Verify, result.Green, "")
	fail := runEntry(loop.Verify, result.Red, "b")
	for want, after := range map[string]Entries{
		"not verified":                      {runEntry(loop.Rerun, result.Green, "")},
		"passed 2 times":                    {pass, pass, runEntry(loop.Final, result.Green, "")},
		"passed 1 time, then failed: b":     {pass, fail},
		"1 failure left, the first being b": {fail},
		"weakened a check, and was undone":  {{Undone: &Undone{Findings: []result.Finding{{}}}}},
	} {
		entries := Entries{runEntry(loop.Verify, result.Red, "a")}.With(NewAttempt(1, Developer))
		if got := append(entries, after...).Iterations()[0].Outcome(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyWorkersThatStartedMakeIterations(t *testing.T) {
	entries := Entries{}.
		With(&Attempt{Number: 1, ExitCode: 127}).
		With(&Attempt{Number: 2, ExitCode: 127, Changed: []FileChange{{}}}).
		With(&Attempt{Number: 3, Fault: host.Auth, Changed: []FileChange{{}}}).
		With(NewAttempt(4, Verifier))
	if got := entries.Iterations(); len(got) != 1 || got[0].Attempt.Number != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestTheFirstNumberIsTheBaselineUnlessOneIsGiven(t *testing.T) {
	entries := Entries{
		{Measured: &Measurement{Best: true}},
		{Measured: &Measurement{Value: new(9.0), Best: true}},
		{Measured: &Measurement{Value: new(12.0)}},
	}
	if got := entries.Metric(nil).String(); got != "the baseline is 9, and the best is 9" {
		t.Error(got)
	}
	if got := entries.Metric(new(10.0)).String(); got != "the baseline is 10, and the best is 9" {
		t.Error(got)
	}
}

func TestStateOfANewerVersionIsRefused(t *testing.T) {
	dir := StateDir(t.TempDir())
	var value int
	if err := dir.Load("plan", &value); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	if err := os.WriteFile(dir.file("plan"), []byte(`{"version":2,"value":"text"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := dir.Load("plan", &value); err == nil || !strings.Contains(err.Error(), "newer nofudge") {
		t.Errorf("got %v", err)
	}
}
