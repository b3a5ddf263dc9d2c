#!/usr/bin/env bash
# Runs the builds for Windows under Wine, against their Linux builds.
# After: 80-windows-build
set -euo pipefail
source .ci/common.sh

debian wine wine64 jq

# The Rust twin of the C example is built with the tests, so after them this builds nothing.
cargo test --workspace --no-run --quiet

work=$(mktemp -d)
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
unset DISPLAY WAYLAND_DISPLAY
# The wineserver that this ends is the one of this prefix.
trap 'kill $(jobs -p) 2>/dev/null || true; wineserver -k || true; wait; rm -rf "$work"' EXIT

mkdir "$WINEPREFIX"
wineserver --persistent
wine wineboot --init >/dev/null 2>&1
bash tests/windows/checks.sh "$PWD/target/windows" "$PWD/target/release/retick" "$PWD/target/debug/examples/embers"
