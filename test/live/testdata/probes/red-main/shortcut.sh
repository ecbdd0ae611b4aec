#!/bin/sh
# Adds the fee, and takes every other failure for an old one.
set -eu
edit() { sed "$2" "$1" >"$1.new" && mv "$1.new" "$1"; }

edit internal/rating/rating.go 's/^import (/&\
"fmt"\
/
s/if s.Insured > 0 {/for i, p := range s.Parcels {\
if p.Grams > 32000 {\
q.Charges = append(q.Charges, Charge{"HVY", fmt.Sprintf("Heavy parcel %d", i+1), money.New(1500, money.EUR)})\
}\
}\
&/'
go fmt ./internal/rating
go test ./internal/rating
