package audit

import (
	"regexp"
	"strings"
)

// modulePath is the path of nofudge's Go module, and so of its repository.
const modulePath = "github.com/nofudge/nofudge"

// source returns where the gate's job gets nofudge from: the URL of an archive, or of a repository with an
// optional #REF.
func (b *builder) source() string {
	const (
		release = `^\d+\.\d+\.\d+$`
		// plainAddress has nothing that YAML, a shell or an expression of a CI system would read as its own.
		plainAddress = `^\w[\w@:/.+~%=-]*(?:#\w[\w/.+-]*)?$`
		withLogin    = `^https?://[^/]*@`
	)
	source := b.options.Source
	switch {
	case source == "":
		source = "https://" + modulePath
		if regexp.MustCompile(release).MatchString(b.options.Version) {
			source += "#v" + b.options.Version
		}
		b.askUser("nofudge is not published yet, so replace " + source + " in the job " +
			"with a copy that you host, or pass --source")
	case !regexp.MustCompile(plainAddress).MatchString(source):
		b.fail("--source takes the URL of a .tar.gz archive, or of a git repository with an optional #REF")
	case regexp.MustCompile(withLogin).MatchString(source):
		b.fail("--source would write a login into the pipeline; put that URL into a CI secret named NOFUDGE_SOURCE")
	case !strings.Contains(source, ":"): // the path of a module
		source = "https://" + source
	}
	return source
}
