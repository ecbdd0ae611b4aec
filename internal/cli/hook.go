package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/adapter/host"
	"github.com/nofudge/nofudge/internal/job/hook"
)

// hookCommand shows the help of hook, and answers a call such as "nofudge -C dir hook HOST". Main
// answers the usual call before any command is built.
func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook HOST [EVENT]",
		Short: "Answer an agent's hook; nofudge init sets that up",
		Long: "Reads a hook's payload on standard input, and answers in the host's own\n" +
			"protocol. It always exits 0, and prints nothing when it has no opinion.",
		Example:            examples("nofudge hook claude < payload.json"),
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				cmd.SetOut(a.stderr)
				return cmd.Help()
			}
			runHook(a.dir, args, a.stdin, a.stdout, a.stderr)
			return nil
		},
	}
}

// isHookCall reports whether the command line is "nofudge hook HOST ...", and does not ask for help.
func isHookCall(args []string) bool {
	if len(args) <= 2 || args[1] != "hook" {
		return false
	}
	return !slices.Contains(args, "--help") && !slices.Contains(args, "-h")
}

// runHook answers a hook. It reads its own arguments and ignores the flags that it does not know,
// because an agent host would take the exit code of a usage error for a refusal of the tool call.
func runHook(dir string, args []string, stdin io.Reader, stdout, stderr io.Writer) {
	var words []string
	for i := 0; i < len(args); i++ {
		isDirectoryFlag := args[i] == "-C" || args[i] == "--directory"
		switch {
		case isDirectoryFlag && i+1 < len(args):
			i++
			dir = args[i]
		case !strings.HasPrefix(args[i], "-"):
			words = append(words, args[i])
		}
	}
	hostName := firstOr(words, "")
	event := ""
	if len(words) > 1 {
		event = words[1]
	}
	firing := hook.Firing{Dir: dir, Host: hostName, Event: event, ByPlugin: slices.Contains(args, host.PluginFlag)}
	hook.Run(firing, stdin, pipeSafeWriter{stdout}, pipeSafeWriter{stderr})
}

// pipeSafeWriter calls surviveClosedPipes just before it writes. A hook seldom prints anything, so
// most calls save the time that a signal handler takes to install.
type pipeSafeWriter struct {
	io.Writer
}

func (w pipeSafeWriter) Write(p []byte) (int, error) {
	surviveClosedPipes()
	return w.Writer.Write(p)
}
