// Package templates holds the files that nofudge writes into projects.
package templates

import "embed"

// Loop holds loop/common, which every new bundle gets, and a folder for each template, laid over that.
//
//go:embed all:loop
var Loop embed.FS
