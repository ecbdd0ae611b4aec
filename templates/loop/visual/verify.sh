#!/usr/bin/env bash
# This passes once a picture matches the golden one.
set -euo pipefail
GOLDEN=${GOLDEN:-__DIR__/golden.png}
# Each of these is given the path of the new picture as $1, and the second that of the golden one as $2.
CAPTURE_CMD=${CAPTURE_CMD:-} # such as: npx playwright screenshot http://localhost:3000 "$1"
# shellcheck disable=SC2016
COMPARE_CMD=${COMPARE_CMD:-'cmp "$1" "$2"'}

if [ ! -f "$GOLDEN" ] || [ -z "$CAPTURE_CMD" ]; then
	echo "VERIFY_CLASS=env put the golden picture at $GOLDEN, and set CAPTURE_CMD in __DIR__/verify.sh"
	exit 75
fi

echo '[verify] step 1: the tests'
__VERIFY__

echo '[verify] step 2: the picture'
actual=__DIR__/verify-logs/actual.png
mkdir -p __DIR__/verify-logs
rm -f "$actual"
sh -c "$CAPTURE_CMD" capture "$actual"
if ! sh -c "$COMPARE_CMD" compare "$actual" "$GOLDEN"; then
	echo "error: $actual does not match $GOLDEN; look at both"
	exit 1
fi
