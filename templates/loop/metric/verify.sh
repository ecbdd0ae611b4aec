#!/usr/bin/env bash
# This passes once a number has come down. nofudge reads these three lines too: it takes
# back an attempt that is worse than the baseline, and ends on the best result.
set -euo pipefail
MEASURE_CMD=${MEASURE_CMD:-sh __DIR__/measure.sh}
THRESHOLD_MS=${THRESHOLD_MS:-50}
BASELINE_MS=${BASELINE_MS:-} # when empty, it is the first measurement

echo '[verify] step 1: the tests'
__VERIFY__

echo '[verify] step 2: the measurement'
value=$(sh -c "$MEASURE_CMD" | tail -n 1)
case $value in '' | . | *[!0-9.]* | *.*.*)
	echo "error: the measurement is not a number: $value"
	exit 1
	;;
esac
exceeds() { awk -v a="$1" -v b="$2" 'BEGIN { exit !(b != "" && a + 0 > b + 0) }'; }
if exceeds "$value" "$BASELINE_MS"; then
	echo "error: $value is worse than the baseline of $BASELINE_MS"
	exit 1
elif exceeds "$value" "$THRESHOLD_MS"; then
	echo "error: $value is above the threshold of $THRESHOLD_MS"
	exit 1
fi
