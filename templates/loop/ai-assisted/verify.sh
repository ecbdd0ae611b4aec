#!/usr/bin/env bash
# The floor, and on top of it the mistakes that models make with secrets and dependencies.
set -euo pipefail
BASE=${BASE:-__COMMIT__} # the change is what differs from this commit

echo '[verify] step 1: the floor'
__VERIFY__
set +o pipefail # from here on, a grep that finds nothing is good news

changed() { git -c core.quotePath=false diff --name-only --diff-filter=d "$BASE" -- "$@" && git -c core.quotePath=false ls-files --others --exclude-standard -- "$@"; }
added() {
	if git cat-file -e "$BASE:$1" 2>/dev/null; then
		git diff --no-ext-diff --no-color -U0 "$BASE" -- "$1" | sed -n '/^+++ /d; s/^+//p'
	else
		cat -- "$1"
	fi
}
# refuse WHAT PATTERN [PATH...] names each file whose added lines match. It never prints the lines.
refuse() {
	what=$1 pattern=$2
	shift 2
	changed "$@" ':!__DIR__' | while IFS= read -r file; do
		if [ -f "$file" ] && added "$file" | grep -IqE -e "$pattern"; then echo "$file:1:1: error: $what"; fi
	done
}
# drift MANIFEST PATTERN LOCK... names each dependency that a manifest gained and its lock file lacks.
drift() {
	manifest=$1 pattern=$2
	shift 2
	changed ":(glob)**/$manifest" | while IFS= read -r file; do
		for lock in "$@"; do
			[ -f "$(dirname "$file")/$lock" ] && lock=$(dirname "$file")/$lock
			[ -f "$lock" ] || continue
			added "$file" | sed -nE "s#$pattern#\\1#p" | while IFS= read -r name; do
				case $name in version | node | npm | python | rust-version | edition) continue ;; esac
				grep -iqF -e "$name" "$lock" || echo "$file:1:1: error: $name is not in $lock; install it, or take it out"
			done
		done
	done
}

git cat-file -e "$BASE" || { echo 'VERIFY_CLASS=env set BASE in __DIR__/verify.sh to a commit' && exit 75; }
echo '[verify] step 2: secrets, lock files, and installs from outside a registry'
found=$(
	refuse 'a secret was added' 'BEGIN[[:upper:][:space:]]+PRIVATE.KEY|AKIA[0-9A-Z]{16}|gh[pousr]_[0-9A-Za-z]{36}|glpat-[0-9A-Za-z_-]{20}|xox[abp]-[0-9A-Za-z-]{20}|sk[-_](live|ant|proj)[-_][0-9A-Za-z_-]{20}'
	drift package.json '^ *"([@a-z0-9][a-z0-9._/-]*)": *"([~^>=]*[0-9]|latest|\*).*' package-lock.json pnpm-lock.yaml yarn.lock bun.lock
	drift go.mod '^[requi]*[[:space:]]+([^ ]+) v[0-9].*' go.sum
	drift Cargo.toml '^([a-z0-9_-]+) *= *("[0-9^~]|\{ *version).*' Cargo.lock
	drift pyproject.toml '^ *"([A-Za-z0-9]+)[A-Za-z0-9._-]* *[=~<>]=.*' uv.lock poetry.lock
	drift Gemfile "^ *gem ['\"]([A-Za-z0-9_-]+).*" Gemfile.lock
	refuse 'a dependency comes from outside a registry' 'git\+|git@|git://|github:|\bgit[[:space:]]*[=:]|https?://[^[:space:]]*\.(tgz|tar\.gz|whl|zip)' \
		':(glob)**/package.json' ':(glob)**/requirements*.txt' ':(glob)**/pyproject.toml' ':(glob)**/Cargo.toml' ':(glob)**/Gemfile'
)
[ -z "$found" ] || { echo "$found" && exit 1; }
