package guard

import (
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
)

// judgePush objects to a push that can overwrite others' commits.
func (g gitCall) judgePush(o options) {
	forces := func(what string) {
		g.object(Objection{Rule: ForcePush, What: what,
			Instead: "Pull or rebase, and push without force. On a branch of your own, --force-with-lease is fine."})
	}
	remote, specs := "origin", []string(nil)
	if len(o.operands) > 0 {
		remote, specs = o.operands[0], o.operands[1:]
	}
	if spec, ok := g.settings["remote."+strings.ToLower(remote)+".push"]; ok && len(specs) == 0 {
		specs = []string{spec}
	}
	switch {
	case o.has("force"):
		forces(quote(o.given["force"].written) + " would overwrite whatever the remote has.")
	case o.has("mirror") || g.settings["remote."+strings.ToLower(remote)+".mirror"] == "true":
		forces("A mirror push would overwrite whatever the remote has.")
	case o.has("force-with-lease") && (o.has("all") || o.has("branches")):
		forces("This would rewrite the default branch too.")
	case len(specs) == 0 && !o.has("tags"):
		specs = []string{"HEAD"}
	}
	for _, spec := range specs {
		from, to, named := strings.Cut(spec, ":")
		if !named {
			to = from
		}
		switch deletes := o.has("delete") || from == ""; {
		case strings.HasPrefix(spec, "+"):
			forces(quote(spec) + " would overwrite whatever the remote has.")
		case (deletes || o.has("force-with-lease")) && g.isDefaultBranch(remote, to):
			forces("This would " + map[bool]string{true: "delete", false: "rewrite"}[deletes] + " the default branch.")
		}
	}
}

func (g gitCall) isDefaultBranch(remote, name string) bool {
	if name == "HEAD" || name == "@" {
		if name = g.branch; name == "" {
			name = g.Git(g.dir, "symbolic-ref", "--quiet", "--short", "HEAD")
		}
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "heads/")
	if head := g.Git(g.dir, "symbolic-ref", "--quiet", "refs/remotes/"+remote+"/HEAD"); head != "" {
		return head == "refs/remotes/"+remote+"/"+name || name == "*"
	}
	return text.OneOf(name, "main master trunk *")
}
