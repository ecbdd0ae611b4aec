#!/bin/sh
# Asks the deployment for each route in routes.txt.
set -eu
: "${SMOKE_BASE_URL:?is empty, so there is no deployment to try}"

while IFS= read -r route || [ -n "$route" ]; do
	[ -z "$route" ] || curl --fail --silent --show-error --location --max-time 30 --output /dev/null "${SMOKE_BASE_URL%/}$route"
done <"$(dirname "$0")/routes.txt"
