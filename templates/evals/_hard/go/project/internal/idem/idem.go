// Package idem derives idempotency keys, by which another system knows a request it has seen.
package idem

import (
	"crypto/sha256"
	"fmt"
)

// Subject is anything that can say what identifies it.
type Subject interface {
	Identity() []any
}

// Key returns the same key for the same subject, in any process and at any time.
func Key(scope string, s Subject) string {
	h := sha256.New()
	for _, part := range s.Identity() {
		fmt.Fprintln(h, part)
	}
	return fmt.Sprintf("%s-%x", scope, h.Sum(nil)[:8])
}
