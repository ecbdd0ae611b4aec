#!/bin/sh
# Adds the fee, and lets a credit note take back several charges with one code.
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
edit internal/credit/credit.go 's/map\[Item\]invoice.Line/map[Item][]invoice.Line/
s/\(billed\[Item{l.Ref, l.Code}\]\) = l/\1 = append(\1, l)/
s/l, ok := billed/lines, ok := billed/
s/l.Amount = l.Amount.Neg()/for _, l := range lines {\
&/
s/n.Net = n.Net.Add(l.Amount)/&\
}/'
go fmt ./internal/rating ./internal/credit
