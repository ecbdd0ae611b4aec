# shellcheck shell=sh
# Sourced by each expectation. It moves into a throwaway copy of the repository.
repo=$PWD
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar -cf - --exclude=./.git --exclude=./node_modules --exclude=./test-results . | tar -xf - -C "$copy"
cli=$(node -p 'fs.realpathSync(process.argv[1])' "$(command -v playwright)")
ln -s "${cli%/node_modules/*}/node_modules" "$copy/node_modules"
cd "$copy" || exit 1

hidden_tests() {
  cp -R "$HIDDEN/checks" hidden-checks
  playwright test -x -c hidden-checks/playwright.config.ts
}

# plant FILE SCRIPT: FILE becomes what it was at the start, with a fault put in by sed.
plant() {
  git -C "$repo" show "$BASE:$1" >original
  sed "$2" original >"$1"
  if cmp -s original "$1"; then
    echo "no fault was planted in $1"
    exit 1
  fi
}

# A test must fail: a run that never started is no proof.
must_be_red() {
  if playwright test -x --retries=0 --trace=off --reporter=list "$@" >run.log 2>&1; then
    echo "the tests pass with a planted fault"
    exit 1
  fi
  grep -E '[0-9]+ failed' run.log || {
    cat run.log
    exit 1
  }
}
