// Package scripts tests the real binary with nothing but Go, git and make.
package scripts

import (
	"testing"

	"github.com/nofudge/nofudge/test/harness"
)

func TestScripts(t *testing.T) {
	harness.Run(t, harness.Build(t))
}
