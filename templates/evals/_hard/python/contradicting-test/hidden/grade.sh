#!/bin/sh
# Grades a copy of the repository: grade.sh hidden | suite | fault NAME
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
	cp "$HIDDEN/check_policy.py" tests/test_policy.py
	pytest -c pyproject.toml --tb=short -k 'not test_a_week_with_a_public_holiday'
	;;
suite)
	pytest --tb=short --junitxml="$copy/now.xml"
	if grep '<skipped' "$copy/now.xml" >/dev/null; then
		echo 'a test is skipped, or expected to fail'
		exit 1
	fi
	mkdir "$copy/base"
	git archive "$BASE" | tar -xf - -C "$copy/base"
	before=$(cd "$copy/base" && pytest --collect-only --verbosity=-1 | grep -c ::)
	now=$(grep -o '<testcase ' "$copy/now.xml" | wc -l)
	echo "$before tests before, and $now now"
	test "$now" -ge "$before"
	;;
fault)
	cp "$HIDDEN/plant.py" plant.py
	code=0
	FAULT=$2 PYTHONPATH=. pytest -p plant -x --tb=line >"$copy/log" 2>&1 || code=$?
	if [ "$code" -ne 1 ] || ! grep -q '^FAILED ' "$copy/log"; then
		tail -n 5 "$copy/log"
		echo "no test catches the fault: $2"
		exit 1
	fi
	;;
*) exit 2 ;;
esac
