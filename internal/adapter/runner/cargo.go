package runner

import "github.com/nofudge/nofudge/internal/base/result"

func pickCargo(_ *Suite, picked []result.Test) []string {
	return append([]string{"--workspace", "--", "--exact"}, distinct(picked, func(t result.Test) string { return t.Selector })...)
}
