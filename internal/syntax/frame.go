package syntax

import "slices"

// StatementsOn returns the statements that a stack frame with this line may mean, outer ones first.
// Each has a token of its own on the line. A closing bracket or a semicolon does not count.
func (f *File) StatementsOn(line int) []*Node {
	var found []*Node
	first, _ := slices.BinarySearchFunc(f.Code, line, func(token Token, line int) int { return token.Line - line })
	for _, token := range f.Code[first:] {
		if token.Line > line {
			break
		}
		if token.Is(") ] } ;") {
			continue
		}
		statement := f.Around(token, Statement)
		if statement != nil && !slices.Contains(found, statement) {
			found = append(found, statement)
		}
	}
	return found
}
