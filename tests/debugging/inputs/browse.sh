#!/bin/sh
# Usage: browse.sh PAGE STEP...
# Opens a report in headless Chromium, takes the steps that tour.js knows, and prints what is shown.
set -e
page=$1 work=$(mktemp -d)
shift
trap 'rm -rf "$work" 2> /dev/null || true' EXIT
{
  cat "$page"
  printf '<script>const STEPS = `'
  printf '%s\n' "$@"
  echo '`;'
  cat "$(dirname "$0")/tour.js"
  echo '</script>'
} > "$work/page.html"
mkfifo "$work/log"
timeout 90 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
  --disable-background-networking --disable-component-update --user-data-dir="$work/profile" \
  $(test "$(id -u)" != 0 || echo --no-sandbox) --window-size=1400,900 --enable-logging=stderr \
  "file://$work/page.html" > "$work/log" 2>&1 &
sed -n '/"TOUR /{s/.*"TOUR \([^"]*\)".*/\1/p;q;}' "$work/log" | base64 -d
{ kill $! && wait $!; } 2> /dev/null || true
