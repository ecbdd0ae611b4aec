package verdict

import (
	"testing"

	"github.com/nofudge/nofudge/internal/base/result"
)

func TestOnlyWholeEvidenceIsGreen(t *testing.T) {
	for _, check := range []result.Verdict{result.Green, result.Red, result.Waiting} {
		for bits := range 32 {
			e := GateEvidence{Check: check, Findings: bits & 1, Unproven: bits&2 != 0, Wavered: bits&4 != 0, Passes: 3 - bits>>3&1, Needed: 3, Tolerated: bits&16 != 0}
			got := OfGate(e)
			if (got == result.Green) != (check == result.Green && bits == 0) || (got == result.NoWorse) != (check == result.Green && bits == 16) ||
				(got == result.RailHit) != (e.Findings > 0) {
				t.Errorf("%+v gives %s", e, got)
			}
		}
	}
}
