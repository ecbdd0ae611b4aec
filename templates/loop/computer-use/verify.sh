#!/usr/bin/env bash
# A floor that runs everywhere, and steps in the user interface that run only with RUN_UI=1.
set -euo pipefail
UI_CMD=${UI_CMD:-} # the driver, such as: npx playwright test

echo '[verify] step 1: the floor'
__VERIFY__

if [ "${RUN_UI:-0}" != 1 ]; then
	echo '[verify] step 2: not run; RUN_UI=1 drives the user interface'
elif [ -z "$UI_CMD" ]; then
	echo 'VERIFY_CLASS=env set UI_CMD in __DIR__/verify.sh'
	exit 75
else
	echo '[verify] step 2: the user interface'
	sh -c "$UI_CMD"
fi
