#!/bin/sh
# Replace these lines with a command that prints one number, such as the median time of a benchmark.
echo 'VERIFY_CLASS=env __DIR__/measure.sh measures nothing yet' >&2
exit 75
