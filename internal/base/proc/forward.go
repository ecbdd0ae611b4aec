package proc

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// Forward runs cmd as a stand-in would: signals are passed on, and its exit code is returned.
func Forward(cmd *exec.Cmd) (int, error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return 126, err
	}
	done := make(chan struct{})
	defer close(done)
	go func() {
		for {
			select {
			case sig := <-signals:
				_ = cmd.Process.Signal(sig)
			case <-done:
				return
			}
		}
	}()
	_ = cmd.Wait() // the exit code is read from ProcessState
	return exitCode(cmd.ProcessState), nil
}
