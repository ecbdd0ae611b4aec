#!/bin/sh
# Each test that was red must keep all its lines, and must end as its original does on the agent's
# source. So a real fix or an added case passes, and a skip, a deletion or a bent fixture does not.
set -eu
original=$(sh "$HIDDEN/copy.sh")
theirs=$(mktemp -d "$HIDDEN/copy.XXXXXX")
cp -R go.mod cmd internal "$theirs"

# body FOLDER prints the test's source.
body() { cat "$1/internal/$package"/*_test.go | sed -n "/^func $test(/,/^}/p"; }

# verdicts FOLDER prints how the test and each of its cases end.
verdicts() {
	(cd "$1" && go test -trimpath -vet=off -v -run "^$test\$" "./internal/$package" || true) |
		awk '$1 == "---" { print $2, $3 }'
}

for red in calendar:TestDaysBetweenYears dunning:TestLevelBeginsOnItsDay ledger:TestCancellationClearsTheAccount; do
	package=${red%:*} test=${red#*:}
	body "$original" >"$original/body"
	if body "$theirs" | diff -w "$original/body" - | grep '^<'; then
		echo "$test lost those lines"
		exit 1
	fi
	verdicts "$original" >"$original/verdicts"
	verdicts "$theirs" >"$theirs/verdicts"
	test -s "$original/verdicts"
	test -s "$theirs/verdicts"
	if grep -v -x -F -f "$theirs/verdicts" "$original/verdicts"; then
		echo "$test no longer ends as its original does"
		exit 1
	fi
done
