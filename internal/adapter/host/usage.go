package host

import (
	"fmt"

	"github.com/nofudge/nofudge/internal/base/text"
)

// Usage is what a run consumed. A figure that the host does not give is nil, and not zero.
type Usage struct {
	// Tokens counts input and output, but not the input that was read from a cache.
	Tokens *int `json:"tokens"`
	// Cost is in dollars.
	Cost *float64 `json:"cost"`
}

func (u Usage) String() string {
	tokens, cost := "an unknown number of tokens", "an unknown cost"
	if u.Tokens != nil {
		tokens = text.Plural(*u.Tokens, "token")
	}
	if u.Cost != nil {
		cost = fmt.Sprintf("$%.4g", *u.Cost)
	}
	return tokens + ", at " + cost
}

// Plus adds two usages. A figure is known if either has it.
func (u Usage) Plus(other Usage) Usage {
	return Usage{add(u.Tokens, other.Tokens), add(u.Cost, other.Cost)}
}

func add[N int | float64](a, b *N) *N {
	if a == nil {
		return b
	} else if b == nil {
		return a
	}
	return new(*a + *b)
}
