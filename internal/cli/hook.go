package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/job/hook"
)

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook HOST [EVENT]",
		Short: "Answer an agent host's hook; nofudge init installs it",
		Long: "Reads a hook's payload on standard input, and answers in the host's own\n" +
			"protocol. It always exits 0, and prints nothing when it has no opinion.",
		Example:            "  nofudge hook claude < payload.json",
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

// runHook reads its own arguments, since a host takes the exit code of bad usage for a refusal.
func runHook(dir string, args []string, stdin io.Reader, stdout, stderr io.Writer) {
	var words []string
	for i := 0; i < len(args); i++ {
		if (args[i] == "-C" || args[i] == "--directory") && i+1 < len(args) {
			i, dir = i+1, args[i+1]
		} else if !strings.HasPrefix(args[i], "-") {
			words = append(words, args[i])
		}
	}
	words = append(words, "", "")
	hook.Run(dir, words[0], words[1], stdin, closable{stdout}, closable{stderr})
}

// closable pays for a signal handler only when there is something to say, which is seldom.
type closable struct{ io.Writer }

func (w closable) Write(p []byte) (int, error) {
	outliveReader()
	return w.Writer.Write(p)
}
