package check

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/project"
	"github.com/nofudge/nofudge/internal/base/locate"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/ci"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/judge/scope"
	"github.com/nofudge/nofudge/internal/syntax"
)

// assignScope says whose problem a failure is. The package scope decides, and this file reads the project for it.
func (s *Session) assignScope(d *draft, code *codebase) {
	evidence := scope.Evidence{
		Failure:         d.Failure,
		Lines:           d.view.Lines(d.File),
		Tree:            code.treeOf(d.File),
		DeclarationLine: d.test.Line,
		Trace:           d.Evidence,
		HasDependency:   func(name string) bool { return project.DependsOn(s.Root, path.Dir(d.File), name) },
		Project:         failureContext{codebase: code, env: d.env, dir: d.view.Dir},
	}
	d.Scope, d.Component = scope.Of(evidence)
	if d.Scope != result.Environment {
		return
	}
	if variable, ok := scope.MissingVariable(evidence); ok {
		d.addNote(noteOnVariable(variable))
	}
}

// noteOnVariable tells the reader of a dossier which variable is missing.
func noteOnVariable(v scope.Variable) string {
	note := "It needs the variable " + text.Code(v.Name) + ", which has no value here."
	if v.Pipeline != "" {
		note += " CI gets it through " + text.Code(v.Pipeline) + "."
	}
	return note + " Set it, or leave this test to CI."
}

// A codebase searches the project for the failures of one run. It reads nothing until it is asked, and
// remembers its answers, since one outage can fail a thousand tests.
type codebase struct {
	view     locate.View
	files    []string
	searches map[string][]string
	outlines map[string]*outline.File
	// readers says of each file whether it needs an environment variable.
	readers map[string]bool
}

func newCodebase(root string) *codebase {
	return &codebase{
		view:     locate.New(root).LocalView(".", time.Time{}),
		searches: map[string][]string{},
		outlines: map[string]*outline.File{},
		readers:  map[string]bool{},
	}
}

func (c *codebase) listFiles() []string {
	if c.files == nil {
		c.files = c.view.List()
	}
	return c.files
}

// Lines returns the lines of a file.
func (c *codebase) Lines(file string) []string { return c.view.Lines(file) }

// treeOf returns the syntax tree of a file, or nil if it is not code.
func (c *codebase) treeOf(file string) *syntax.File {
	if parsed := c.Outline(file); parsed != nil {
		return parsed.File
	}
	return nil
}

// NeedsVariables reports whether a file reads an environment variable without a default.
func (c *codebase) NeedsVariables(file string) bool {
	if _, known := c.readers[file]; !known {
		c.readers[file] = scope.NeedsVariables(c.Outline(file))
	}
	return c.readers[file]
}

// Outline returns the outline of a file, or nil if it is not code.
func (c *codebase) Outline(file string) *outline.File {
	if _, known := c.outlines[file]; !known {
		c.outlines[file] = outline.Parse(file, []byte(strings.Join(c.Lines(file), "\n")))
	}
	return c.outlines[file]
}

// FilesContaining lists the project's own source files that contain a text.
func (c *codebase) FilesContaining(wanted string) []string {
	found, known := c.searches[wanted]
	if known {
		return found
	}
	for _, file := range c.listFiles() {
		contains := lang.Of(file) != "" && bytes.Contains(c.view.Read(file), []byte(wanted))
		if contains && c.view.Source(file) != "" {
			found = append(found, file)
		}
	}
	c.searches[wanted] = found
	return found
}

// CIFiles lists the files that configure CI.
func (c *codebase) CIFiles() []string {
	return slices.DeleteFunc(slices.Clone(c.listFiles()), func(file string) bool {
		isNestedPipeline := strings.HasPrefix(path.Base(file), ci.AzurePrefix) // Azure takes one from any folder.
		return !ci.Configures(file) && !isNestedPipeline
	})
}

// A failureContext is the project with the folder and the variables that one failed test had.
type failureContext struct {
	*codebase
	// env is that of the session, with what the command gave the runner. It is nil for a report from elsewhere.
	env proc.Env
	// dir is where the runner ran.
	dir string
}

// HasVariable reports whether a variable may have had a value, from the environment or from a .env file.
func (c failureContext) HasVariable(name string) bool {
	if c.env == nil || c.env.Get(name) != "" {
		return true
	}
	const (
		start    = `(?m)^(?:export )?`
		anyValue = ` *= *['"]?[^\s'"#]` // =abc or = "abc", but not ="" or = # none
	)
	assignment := regexp.MustCompile(start + regexp.QuoteMeta(name) + anyValue)
	return slices.ContainsFunc(envFiles(), func(file string) bool {
		return assignment.Match(c.view.Read(file)) || assignment.Match(c.view.Read(path.Join(c.dir, file)))
	})
}
