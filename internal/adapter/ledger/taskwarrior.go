package ledger

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"time"

	"github.com/nofudge/nofudge/internal/base/text"
)

// CompleteTask marks a Taskwarrior task as done.
func CompleteTask(uuid string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if out, err := exec.CommandContext(ctx, "task", "rc.confirmation=off", "rc.verbose=nothing", "uuid:"+uuid, "done").CombinedOutput(); err != nil {
		return fmt.Errorf("the task was not marked done (%s); run: task uuid:%s done", text.Line(cmp.Or(string(out), err.Error()), 200), uuid)
	}
	return nil
}
