package verdict

import "github.com/nofudge/nofudge/internal/base/result"

// GateEvidence is all that a gate has found out.
type GateEvidence struct {
	// Check is the verdict of the last run, with tolerated failures left out.
	Check result.Verdict
	// Tolerated is true when failures that the base has too were let through.
	Tolerated bool
	Findings  int
	Unproven  bool
	// Wavered is true when the same files both passed and failed, or kept changing.
	Wavered        bool
	Passes, Needed int
}

// OfGate gives the verdict on a change.
func OfGate(e GateEvidence) result.Verdict {
	switch {
	case e.Findings > 0:
		return result.RailHit
	case e.Check == result.Waiting:
		return result.Waiting
	case e.Wavered:
		return result.Unstable
	case e.Check != result.Green:
		return result.Red
	case e.Unproven:
		return result.Unproven
	case e.Passes < e.Needed:
		return result.Unstable
	case e.Tolerated:
		return result.NoWorse
	}
	return result.Green
}
