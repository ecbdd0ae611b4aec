package harness

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"
)

// steps WORKFLOW JOB runs the shell steps of a GitHub job as its runner would, and with ! wants the
// job to fail. Actions and installs are left out. A variable that an expression gives is the script's own.
func steps(ts *testscript.TestScript, negated bool, args []string) {
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Run, If string
				Env     map[string]string
			}
		}
	}
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(args[0])), &workflow))
	work := ts.Getenv("WORK")
	script := fmt.Sprintf("export RUNNER_TEMP='%s' GITHUB_OUTPUT='%[1]s/output' GITHUB_PATH='%[1]s/path'\n: > \"$GITHUB_PATH\"\nstatus=0\n", work)
	for i, step := range workflow.Jobs[args[1]].Steps {
		if step.Run == "" || strings.Contains(step.Run, " install") {
			continue
		}
		for name, value := range step.Env {
			if !strings.Contains(value, "${{") {
				ts.Setenv(name, value)
			}
		}
		file := fmt.Sprintf("%s/step-%d", work, i)
		ts.Check(os.WriteFile(file, []byte(step.Run), 0o644))
		script += fmt.Sprintf("if [ $status %s 0 ]; then PATH=$(cat \"$GITHUB_PATH\"):$PATH bash -eo pipefail '%s' || status=1; fi\n", cmp.Or(map[string]string{"failure()": "!="}[step.If], "="), file)
	}
	if err := ts.Exec("sh", "-c", script+"exit $status"); (err != nil) != negated || len(workflow.Jobs[args[1]].Steps) == 0 {
		ts.Fatalf("the job %s: %v", args[1], err)
	}
}
