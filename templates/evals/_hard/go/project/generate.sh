#!/bin/sh
# Writes go.mod and the per-country and per-carrier packages. The set-up runs it, then deletes it.
set -eu
go mod init example.com/freight 2>/dev/null
go mod edit -go=1.22 -toolchain=none
root=example.com/freight/internal

# Code, name, VAT in basis points, digits in a VAT number and in a postcode, and a national holiday.
countries='at Austria 2000 8 4 10 26
be Belgium 2100 10 4 7 21
bg Bulgaria 2000 9 4 3 3
cz Czechia 2100 8 5 10 28
de Germany 1900 9 5 10 3
dk Denmark 2500 8 4 6 5
ee Estonia 2400 9 5 2 24
es Spain 2100 9 5 10 12
fi Finland 2550 8 5 12 6
fr France 2000 11 5 7 14
hr Croatia 2500 11 5 5 30
hu Hungary 2700 8 4 8 20
it Italy 2200 11 5 6 2
lt Lithuania 2100 9 5 2 16
lu Luxembourg 1700 8 4 6 23
lv Latvia 2100 11 4 11 18
nl Netherlands 2100 12 4 4 27
pl Poland 2300 10 5 11 11
pt Portugal 2300 9 7 6 10
se Sweden 2500 12 5 6 6'
carriers='Alpenweg Baltika Brightline Cargonaut Danubia Eastgate Falkline Greyhaven Hansaway Iberline
Jetstone Kestrel Lowland Meridia Nordvia Oakroad Pontera Quayside Rhenway Solvia Tatrans Umbria
Vistula Westmark Yardley Zephyra Arcova'
codes=$(echo "$countries" | cut -d' ' -f1)
upper() { echo "$1" | tr '[:lower:]' '[:upper:]'; }
lower() { echo "$1" | tr '[:upper:]' '[:lower:]'; }
lanes=$(upper "$codes")

echo "$countries" | while read -r code name vat digits post month day; do
	dir=internal/countries/$code iso=$(upper "$code")
	mkdir -p "$dir"
	cat >"$dir/$code.go" <<END
// Package $code holds the billing rules for $name.
package $code

import (
"time"

"$root/calendar"
"$root/country"
)

var holidays = calendar.Calendar{
{Month: time.January, Day: 1, Name: "New Year's Day"},
{Month: time.May, Day: 1, Name: "Labour Day"},
{Month: $month, Day: $day, Name: "National day"},
{Month: time.December, Day: 25, Name: "Christmas Day"},
}

// Country returns the rules for customers in $name.
func Country() country.Country {
return country.Country{
Code: "$iso",
Name: "$name",
VATBP: $vat,
TermsDays: 30,
Holidays: holidays,
ValidVATID: ValidVATID,
}
}
END
	cat >"$dir/validate.go" <<END
package $code

import "strings"

var separators = strings.NewReplacer(" ", "", ".", "", "-", "")

// ValidVATID reports whether id has the shape of a VAT number from $name.
// It does not ask the tax office whether the number is in use.
func ValidVATID(id string) bool {
rest, ok := strings.CutPrefix(strings.ToUpper(separators.Replace(id)), "$iso")
return ok && len(rest) == $digits
}

// ValidPostcode reports whether a postcode begins with the $post digits used in $name.
func ValidPostcode(postcode string) bool {
postcode = separators.Replace(postcode)
return len(postcode) >= $post && strings.Trim(postcode[:$post], "0123456789") == ""
}
END
done

n=0
for name in $carriers; do
	n=$((n + 1)) code=$(lower "$name") prefix=$(upper "$name" | cut -c1-3)
	dir=internal/carriers/$code
	mkdir -p "$dir"
	cat >"$dir/$code.go" <<END
// Package $code holds our contract with $name.
package $code

import "$root/carrier"

// Carrier returns the contract's current terms.
func Carrier() carrier.Carrier {
return carrier.Carrier{
Code: "$code",
Name: "$name",
Divisor: $((4000 + n % 3 * 1000)),
FuelBP: $((850 + n * 7 % 13 * 50)),
Lanes: lanes,
Status: status,
}
}
END
	cat >"$dir/tracking.go" <<END
package $code

import (
"strings"

"$root/carrier"
)

// status translates an event from the $name tracking feed.
func status(event string) carrier.Status {
switch strings.ToUpper(strings.TrimSpace(event)) {
case "$prefix-PICKUP", "$prefix-$((100 + n))":
return carrier.Collected
case "$prefix-HUB", "$prefix-LINEHAUL", "$prefix-$((200 + n))":
return carrier.InTransit
case "$prefix-CUSTOMS", "$prefix-DAMAGED", "$prefix-$((300 + n))":
return carrier.Held
case "$prefix-POD", "$prefix-$((400 + n))":
return carrier.Delivered
case "$prefix-RTS", "$prefix-$((500 + n))":
return carrier.Returned
}
return carrier.Unknown
}

// ValidTrackingNumber reports whether $name could have issued the number.
func ValidTrackingNumber(number string) bool {
rest, ok := strings.CutPrefix(number, "$prefix")
return ok && len(rest) == $((9 + n % 5)) && strings.Trim(rest, "0123456789") == ""
}
END
	{
		printf 'package %s\n\nimport "%s/carrier"\n\n' "$code" "$root"
		printf '// lanes is the %s rate card, by destination.\nvar lanes = map[string]carrier.Lane{\n' "$name"
		i=0
		for to in $lanes; do
			i=$((i + 1))
			base=$((520 + (n * 37 + i * 53) % 90 * 10)) step=$((35 + (n * 11 + i * 17) % 60))
			printf '"%s": {\nTransitDays: %d,\nExtraPerKg: %d,\nBands: []carrier.Band{\n' "$to" $((1 + (n + i) % 5)) $((step + 10))
			for kg in 1 2 5 10 15 20 30 50; do
				printf '{UpToKg: %d, Cents: %d},\n' "$kg" $((base + kg * step))
			done
			printf '},\n},\n'
		done
		printf '}\n'
	} >"$dir/rates.go"
done

# index FOLDER PACKAGE TYPE FUNCTION MEMBER... writes the package that lists the members.
index() {
	folder=$1 package=$2 type=$3 function=$4
	shift 4
	mkdir -p "internal/$folder/all"
	{
		printf '// Package all lists the %s.\npackage all\n\nimport (\n"%s/%s"\n' "$folder" "$root" "$package"
		for member; do printf '"%s/%s/%s"\n' "$root" "$folder" "$member"; done
		printf ')\n\n// %s returns them by code.\nfunc %s() map[string]%s.%s {\n' "$function" "$function" "$package" "$type"
		printf 'byCode := map[string]%s.%s{}\nfor _, c := range []%s.%s{\n' "$package" "$type" "$package" "$type"
		for member; do printf '%s.%s(),\n' "$member" "$type"; done
		printf '} {\nbyCode[c.Code] = c\n}\nreturn byCode\n}\n'
	} >"internal/$folder/all/all.go"
}
# shellcheck disable=SC2086 # one argument for each code
index countries country Country Countries $codes
# shellcheck disable=SC2046 # one argument for each name
index carriers carrier Carrier Carriers $(lower "$carriers")
go fmt ./... >/dev/null
