package cli

import (
	"github.com/spf13/cobra"

	"github.com/nofudge/nofudge/internal/base/git"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/fix"
)

func (a *app) restoreCommand() *cobra.Command {
	var list bool
	cmd := &cobra.Command{
		Use:   "restore [NAME]",
		Short: "Bring back edits that fix has undone",
		Long: "Brings back what the last undo removed, or the one with that NAME. It changes\n" +
			"only the files of that undo, and saves them first, so it can be taken back in\n" +
			"turn.",
		Example: examples("nofudge restore", "nofudge restore --list"),
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			repo, err := a.openRepo("undos are kept in the git directory")
			if err != nil {
				return err
			}
			if list {
				return a.listUndos(repo)
			}
			return a.restoreUndo(repo, firstOr(args, ""))
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "list the undos, and change nothing")
	return cmd
}

// restoreUndo brings back the files of the named undo, or of the last one if name is empty.
func (a *app) restoreUndo(repo git.Repo, name string) error {
	restored, reverse, err := fix.Restore(repo, name)
	if err != nil {
		return err
	}
	return a.finish(result.Green, restoreDocument{Restored: restored, Reverse: reverse.Name}, func(p *page) {
		for _, change := range restored.Changes {
			p.line("%s %s", change.How, text.Line(change.Path, 300))
		}
		p.line("to take this back: nofudge restore %s", reverse.Name)
	})
}

func (a *app) listUndos(repo git.Repo) error {
	undos, err := fix.Undos(repo)
	if err != nil {
		return err
	}
	return a.finish(result.Green, undosDocument{Undos: emptyIfNil(undos)}, func(p *page) {
		for _, undo := range undos {
			p.line("%s  %s, %s", undo.Name, undo.Why, text.Plural(len(undo.Changes), "file"))
		}
		if len(undos) == 0 {
			p.line("nothing has been undone in this tree")
		}
	})
}
