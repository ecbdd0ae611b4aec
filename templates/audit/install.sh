# shellcheck shell=sh
if [ -z "$NOFUDGE_SOURCE" ]; then
  echo "Set the variable NOFUDGE_SOURCE to the URL of a nofudge archive (.tar.gz), or of its git repository." >&2
  exit 1
fi
tools=$(mktemp -d)
case $NOFUDGE_SOURCE in
*.tar.gz) curl --fail --silent --show-error --location "$NOFUDGE_SOURCE" | tar -xz -C "$tools" nofudge ;;
*) git clone --quiet --depth 1 "$NOFUDGE_SOURCE" "$tools/source" && go build -C "$tools/source" -o "$tools/nofudge" ./cmd/nofudge ;;
esac
