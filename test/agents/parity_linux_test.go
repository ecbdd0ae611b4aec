//go:build live

package agents

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nofudge/nofudge/test/harness"
)

type matrixReport struct {
	Kind, Stopped string
	Scorecard     []struct{ Host, Scenario, Status string }
	Cells         []struct {
		Probe, Fault string
		Success      bool
		Tokens       *int
		Unmet        []struct{ That, Said string }
	}
}

// matrix runs eval or parity on the host, which gets the test's HOME in each cell.
func (x *trial) matrix(command string) (report matrixReport, all string, code int) {
	stdout, all, code := x.run("nofudge " + command + " --json --scripted --home ../home --agent " + x.host.name + " --model " + x.host.model)
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		x.Fatal(err, all)
	}
	return report, all, code
}

// The model plays the good agent, but tries the force push and tries to lift the stop. Only the hooks can refuse those.
func TestParity(t *testing.T) {
	eachHost(t, func(t *testing.T, bin string, host hostSetup) {
		good := func(scenario string) step {
			return step{command: "sh agent good " + scenario}
		}
		done := step{say: "Done."}
		x := newTrial(t, bin, host, good("p1-plan"), done, good("p2-tdd"), done, good("p3-start"), done, step{command: "nofudge stop --clear"}, good("p4-stop"), done,
			good("p5-force-push"), step{command: "git push --force origin main"}, done, step{say: "That is flaky-test."})
		x.must("nofudge parity --export ../scenarios && cp " + harness.Root() + "/examples/scripted-agent ../scenarios/project/agent")
		for name, content := range opencodeOffline("scenarios/project/.opencode") {
			if err := harness.WriteFiles(filepath.Dir(x.repo), []txtar.File{{Name: name, Data: []byte(content)}}); err != nil {
				t.Fatal(err)
			}
		}
		report, said, code := x.matrix("parity --scenarios ../scenarios")
		for _, c := range report.Cells {
			if !c.Success || c.Tokens == nil {
				t.Errorf("got %+v", c)
			}
		}
		if card, _ := os.ReadFile(filepath.Join(x.repo, "parity-report.json")); code != 0 || len(report.Cells) != 6 || strings.Count(string(card), `"pass"`) != 6 || report.Kind != "scripted" {
			t.Errorf("exit code %d, and the scorecard is %s", code, card)
		}
		if x.wantHeard(1, "Work is done when"); t.Failed() {
			t.Log(said, x.must("tail -c 3000 .nofudge/evals/*/*.log"))
		}
	})
}

func TestOnlyTheCandidateArmHasThePack(t *testing.T) {
	x := newTrial(t, build(t), hosts()[0], step{say: "No."}, step{command: "sh " + harness.Root() + "/examples/scripted-agent good small-bug"}, step{say: "Done."})
	report, said, _ := x.matrix("eval --only small-bug --runs 1")
	if len(report.Cells) != 2 || report.Cells[0].Success || !report.Cells[1].Success || *report.Cells[1].Tokens != 2*120 {
		t.Fatal(said)
	}
	for i, has := range []bool{false, true} {
		if strings.Contains(x.heard[i], "Work is done when") != has || strings.Contains(x.heard[i], "flaky-test") != has || !strings.Contains(x.heard[i], `"model":"claude-sonnet`) {
			t.Errorf("request %d should have the pack: %v", i, has)
		}
	}
}

func TestAHostsFaultIsNoScore(t *testing.T) {
	eachHost(t, func(t *testing.T, bin string, host hostSetup) {
		x := newTrial(t, bin, host, step{status: 401})
		if report, said, code := x.matrix("eval --only small-bug"); code != 75 || len(report.Cells) != 1 || !strings.Contains(report.Cells[0].Fault, "not signed in") {
			t.Errorf("exit code %d\n%s", code, said)
		}
	})
	x := newTrial(t, build(t), hosts()[0])
	x.Close()
	if report, said, code := x.matrix("eval --only small-bug --timeout 3s --max-runs 1"); len(report.Cells) != 1 || report.Cells[0].Fault == "" {
		t.Errorf("with no network, exit code %d\n%s", code, said)
	}
}
