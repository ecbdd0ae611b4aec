package scope

import "github.com/nofudge/nofudge/internal/judge/outline"

// Project answers questions about the code and the variables around a failure.
type Project interface {
	// Lines returns the lines of a file, or nil.
	Lines(file string) []string
	// Outline returns the outline of a file, or nil.
	Outline(file string) *outline.File
	// NeedsVariables is the function of that name, for the outline of a file.
	NeedsVariables(file string) bool
	// FilesContaining lists the files of the project's own code that contain some text.
	FilesContaining(text string) []string
	// HasVariable reports whether an environment variable had a value for the run.
	HasVariable(name string) bool
	// CIFiles lists the files that configure CI.
	CIFiles() []string
}
