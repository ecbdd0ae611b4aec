#!/bin/sh
# Runs when a stop-ship trigger has tripped.
set -eu

if [ -z "${ROLLBACK_COMMAND:-}" ]; then
	echo 'A stop-ship trigger has tripped, and ROLLBACK_COMMAND is not set. Roll back by hand now.' >&2
	exit 1
fi
sh -c "$ROLLBACK_COMMAND"
