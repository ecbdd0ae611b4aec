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

// Evals holds evals/probes, on which eval compares two packs, and evals/scenarios, which parity runs.
//
//go:embed all:evals
var Evals embed.FS

// Report is the page of both, as an html/template.
//
//go:embed report.html.tmpl
var Report string
