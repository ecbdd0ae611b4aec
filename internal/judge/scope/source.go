package scope

import (
	"strings"

	"github.com/nofudge/nofudge/internal/syntax"
)

// failingStatements returns the tree of the failure's file, and the statements that its line picks.
// The tree is nil for a file that cannot be parsed.
func (e Evidence) failingStatements() (*syntax.File, []*syntax.Node) {
	if e.Tree == nil || e.Tree.Unread != nil {
		return nil, nil
	}
	return e.Tree, e.Tree.StatementsOn(e.Line)
}

// statementsText writes statements with plainText, without the statements that are nested in them.
func statementsText(file *syntax.File, statements []*syntax.Node) string {
	var texts []string
	for _, statement := range statements {
		texts = append(texts, plainText(file, statement.Own()))
	}
	return strings.Join(texts, "\n")
}

// plainText writes code so that patterns match it however it was wrapped. Each statement gets one line,
// and comments and trailing commas are left out.
func plainText(file *syntax.File, code syntax.Code) string {
	var out strings.Builder
	for i, token := range code {
		if token.Is(",") && code.At(i+1).Is(") ] }") {
			continue
		}
		if i > 0 {
			out.WriteString(gapBetween(file, code[i-1], token))
		}
		out.WriteString(file.Quote(code[i : i+1]))
	}
	return out.String()
}

// gapBetween returns the white space that plainText puts between two tokens.
func gapBetween(file *syntax.File, left, right syntax.Token) string {
	statement := file.Around(left, syntax.Statement)
	endsStatement := statement != nil && statement.End() == left.End
	switch {
	case left.End == right.Offset:
		return ""
	case endsStatement || file.StartsStatement(right):
		return "\n"
	case left.Is("( [ . ?."), right.Is(") ] . ?. ,"), left.Is("{") && right.Is("}"):
		return ""
	}
	return " "
}
