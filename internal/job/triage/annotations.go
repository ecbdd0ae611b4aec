package triage

import (
	"cmp"
	"slices"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/judge/triage"
)

// Annotate returns an annotation for each finding, failure, item for review and note, in that order. If the
// input has annotations of its own, it returns only those.
func (in Input) Annotate() []forge.Annotation {
	annotations := slices.Clone(in.Annotations)
	if len(annotations) > 0 {
		return annotations
	}
	for _, finding := range in.Findings {
		annotations = append(annotations, annotateFinding(finding))
	}
	for _, failure := range in.Failures {
		annotations = append(annotations, annotateFailure(failure))
	}
	for _, item := range in.Items {
		annotations = append(annotations, annotateItem(item))
	}
	var otherNotes []forge.Annotation
	for _, note := range in.Notes {
		annotation := annotateNote(note)
		isNote := func(item result.Finding) bool { return item.ID == note.ID }
		annotation.ForReview = slices.ContainsFunc(in.Review, isNote)
		if annotation.ForReview {
			annotations = append(annotations, annotation)
		} else {
			otherNotes = append(otherNotes, annotation)
		}
	}
	return append(annotations, otherNotes...)
}

func annotateFinding(finding result.Finding) forge.Annotation {
	return forge.Annotation{
		Level:   forge.Error,
		Title:   finding.Rule + " [" + finding.ID + "]",
		File:    finding.File,
		Line:    finding.Line,
		Message: finding.Message + ".\nInstead, " + finding.Instead + ".",
	}
}

func annotateFailure(failure result.Failure) forge.Annotation {
	annotation := forge.Annotation{
		Level:   forge.Error,
		Title:   text.Line(failure.Name(), 200),
		File:    failure.File,
		Line:    failure.Line,
		Message: text.Clip(failure.Message, 2000),
	}
	if failure.Cause != "" {
		annotation.Message += "\n\nCause: " + string(failure.Cause) + ": " + failure.Evidence
	}
	if failure.Reproduce != "" {
		annotation.Message += "\n\nReproduce: " + cmp.Or(failure.PlainReproduce, failure.Reproduce)
	}
	if failure.Quarantine != "" {
		annotation.Level = forge.Warning
	}
	return annotation
}

func annotateItem(item triage.Item) forge.Annotation {
	annotation := forge.Annotation{
		Level:   forge.Error,
		Title:   item.Test,
		File:    item.File,
		Line:    item.Line,
		Message: item.RootCause + "\n" + item.Fix,
	}
	if item.Confidence == triage.Low {
		annotation.Level = forge.Warning
	}
	return annotation
}

func annotateNote(note result.Finding) forge.Annotation {
	annotation := forge.Annotation{
		Level:   forge.Notice,
		Title:   note.Rule,
		File:    note.File,
		Line:    note.Line,
		Message: note.Message,
	}
	if note.Waiver != nil {
		annotation.Message += "\nWaived by " + note.Waiver.By + ": " + note.Waiver.Reason
	}
	return annotation
}
