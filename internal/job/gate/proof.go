package gate

import (
	"fmt"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/job/check"
	"github.com/nofudge/nofudge/internal/job/evidence"
	"github.com/nofudge/nofudge/internal/judge/verdict"
)

// Proof says how firmly the tests hold the new code in place.
type Proof struct {
	evidence.LineTally
	evidence.FaultTally
}

func proofOf(found *evidence.Report) Proof {
	proof := Proof{FaultTally: evidence.NoFaults()}
	proof.LinesNotRun = []result.Frame{}
	if found.Lines != nil {
		proof.LineTally = *found.Lines
	}
	if found.Faults != nil {
		proof.FaultTally = *found.Faults
	}
	return proof
}

// summary words the proof for the end of a verdict's reason. It is "" if there is nothing to say.
func (p Proof) summary() string {
	summary := p.summaryOfLines()
	if p.Mutants > 0 {
		noticed := p.Mutants - len(p.Survivors)
		summary += fmt.Sprintf("; the tests noticed %d of %s", noticed, text.Plural(p.Mutants, "planted fault"))
	}
	if len(p.NotTried) > 0 {
		summary += "; " + text.Plural(len(p.NotTried), "planted fault") + " could not be tried"
	}
	if files := len(p.OldSourceOnly); files > 0 {
		summary += "; no faults can be planted in the language of " + text.Plural(files, "changed file") +
			", so there it only saw a test fail on the old source"
	}
	return summary
}

// summaryOfLines claims nothing about the lines that were not measured.
func (p Proof) summaryOfLines() string {
	switch {
	case len(p.LinesNotRun) > 0:
		return "; no test runs " + text.Plural(len(p.LinesNotRun), "new line")
	case p.ChangedLines > 0 && p.LinesNotMeasured == 0:
		return "; the tests run every new line"
	}
	return ""
}

// addGapDossiers gives a dossier to each finding about a missing test.
func addGapDossiers(session *check.Session, findings []result.Finding) (err error) {
	for i, f := range findings {
		if verdict.IsGap(f) {
			if findings[i].Dossier, err = session.WriteGapDossier(f); err != nil {
				return err
			}
		}
	}
	return nil
}
