package triage

import (
	"slices"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/triage"
)

// Annotate returns an annotation for all that the input holds. One that brings its own gets only those.
func (in Input) Annotate() []forge.Annotation {
	all := slices.Clone(in.Annotations)
	if len(all) > 0 {
		return all
	}
	for _, f := range in.Findings {
		all = append(all, forge.Annotation{Level: forge.Error, Title: f.Rule + " [" + f.ID + "]", File: f.File, Line: f.Line, Message: f.Message + ".\nInstead, " + f.Instead + "."})
	}
	for _, f := range in.Failures {
		a := forge.Annotation{Level: forge.Error, Title: text.Line(f.Name(), 200), File: f.File, Line: f.Line, Message: text.Clip(f.Message, 2000)}
		if f.Cause != "" {
			a.Message += "\n\nCause: " + string(f.Cause) + ": " + f.Evidence
		}
		if f.Reproduce != "" {
			a.Message += "\n\nReproduce: " + f.Reproduce
		}
		if f.Quarantine != "" {
			a.Level = forge.Warning
		}
		all = append(all, a)
	}
	for _, item := range in.Items {
		a := forge.Annotation{Level: forge.Error, Title: item.Test, File: item.File, Line: item.Line, Message: item.RootCause + "\n" + item.Fix}
		if item.Confidence == triage.Low {
			a.Level = forge.Warning
		}
		all = append(all, a)
	}
	for _, f := range in.Notes {
		a := forge.Annotation{Level: forge.Notice, Title: f.Rule, File: f.File, Line: f.Line, Message: f.Message}
		if f.Waiver != nil {
			a.Message += "\nWaived by " + f.Waiver.By + ": " + f.Waiver.Reason
		}
		all = append(all, a)
	}
	return all
}
