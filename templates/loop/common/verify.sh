#!/usr/bin/env bash
# This decides whether the goal is met. It runs from the repository root.
# Keep it quick, and put slow checks in finalVerify, in loop.json.
# Exit 75 when the environment, and not the code, is at fault.
set -euo pipefail

echo '[verify] step 1: the tests'
__VERIFY__

# Add a step for each thing that the outcome promises, so that this fails until the goal is met.
