#!/bin/sh
# Copies the agent's source to a new folder, with the tests and fixtures as they were at the start,
# and with the hidden tests that the arguments name in internal/hidden. Prints the folder.
set -eu
copy=$(mktemp -d "$HIDDEN/copy.XXXXXX")
cp -R go.mod cmd internal "$copy"
find "$copy" -name '*_test.go' -exec rm {} +
git ls-tree -r --name-only "$BASE" | grep -e '_test\.go$' -e /testdata/ -e /testkit/ |
	xargs git archive "$BASE" | tar -x -C "$copy"
mkdir -p "$copy/internal/hidden"
for file; do cp "$HIDDEN/$file" "$copy/internal/hidden"; done
echo "$copy"
