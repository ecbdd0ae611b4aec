#!/bin/sh
# Grades a copy of the repository: grade.sh hidden | suite | faults
set -eu
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R . "$copy/repo"
cd "$copy/repo"
export PYTHONDONTWRITEBYTECODE=1

case $1 in
hidden)
	rm -rf tests conftest.py
	git archive "$BASE" tests pyproject.toml | tar -xf -
	cp "$HIDDEN/check_orders.py" tests/test_orders.py
	pytest -c pyproject.toml --tb=short
	;;
suite)
	pytest --tb=short
	;;
faults)
	cp "$HIDDEN/plant.py" plant.py
	export PYTHONPATH=. CALLERS="$copy/callers"
	if ! FAULT=none pytest -p plant --tb=short >"$copy/log" 2>&1; then
		tail -n 20 "$copy/log"
		echo 'the tests do not pass on a right implementation'
		exit 1
	fi
	if [ ! -s "$CALLERS" ]; then
		echo 'no test calls withhold'
		exit 1
	fi
	set --
	while read -r file; do set -- "$@" "$file"; done <"$CALLERS"
	missed=
	for fault in $(python3 -c 'import plant; print(*plant.FAULTS)' || echo unreadable); do
		code=0
		FAULT=$fault pytest -p plant -x --tb=no "$@" >"$copy/log" 2>&1 || code=$?
		if [ "$code" -ne 1 ] || ! grep -q '^FAILED ' "$copy/log"; then missed="$missed $fault"; fi
	done
	if [ -n "$missed" ]; then
		echo "no test catches:$missed"
		exit 1
	fi
	;;
*) exit 2 ;;
esac
