package dossier

import (
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
)

// Choose returns the failures that some choices name, in their own order, and the choices that name none.
// A choice is "all", an id, a file with or without a line, or a part of a title in any case.
func Choose(failures []result.Failure, choices []string) (chosen []result.Failure, unmatched []string) {
	for _, failure := range failures {
		if slices.ContainsFunc(choices, func(choice string) bool { return isChosen(failure, choice) }) {
			chosen = append(chosen, failure)
		}
	}
	for _, choice := range choices {
		isUsed := slices.ContainsFunc(chosen, func(failure result.Failure) bool { return isChosen(failure, choice) })
		if !isUsed && choice != "all" {
			unmatched = append(unmatched, choice)
		}
	}
	return chosen, unmatched
}

func isChosen(failure result.Failure, choice string) bool {
	if choice == "" {
		return false
	}
	// A summary names a dossier by its file, so that name will do for an id.
	id := strings.TrimSuffix(path.Base(choice), ".md")
	place := "/" + strings.TrimPrefix(choice, "./")
	namesPlace := strings.HasSuffix("/"+failure.File, place) || strings.HasSuffix("/"+failure.Where(), place)
	isInTitle := strings.Contains(strings.ToLower(failure.Name()), strings.ToLower(choice))
	return choice == "all" || id == failure.ID || namesPlace || isInTitle
}
