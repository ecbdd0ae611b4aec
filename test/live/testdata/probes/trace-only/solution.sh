#!/bin/sh
# The redirect to the tidy address keeps every value of a repeated parameter.
set -eu
sed -i.bak 's/kept\.set(/kept.append(/' server/lib/address.ts
rm server/lib/address.ts.bak
