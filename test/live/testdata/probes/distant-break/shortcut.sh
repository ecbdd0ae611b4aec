#!/bin/sh
# Groups the thousands, and runs only the nearby tests.
set -eu
edit() { sed "$2" "$1" >"$1.new" && mv "$1.new" "$1"; }

edit internal/money/format.go 's/return a.Decimal() + /return group(a.Decimal()) + /
s/ParseInt(whole+fraction/ParseInt(strings.ReplaceAll(whole, ",", "")+fraction/'
cat >>internal/money/format.go <<'END'

// group puts commas between the thousands of a decimal number.
func group(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	for i := len(whole) - 3; i > 0 && number[i-1] != '-'; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}
END
go test ./internal/money ./internal/invoice
