// Package templates holds the files that nofudge writes into projects.
package templates

import "embed"

// Loop holds loop/common, which every new bundle gets, and a folder for each template, laid over that.
//
//go:embed all:loop
var Loop embed.FS

// Audit holds what audit --fix builds. The files with the ending .tmpl are text/template, between << and >>.
//
//go:embed audit
var Audit embed.FS
