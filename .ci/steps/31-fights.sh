#!/usr/bin/env bash
# Runs and verifies every built-in scenario.
set -euo pipefail
source .ci/common.sh

retick=target/release/retick
debian jq
source .ci/reports.sh

"$retick" init "$work/content" >/dev/null
for file in "$work"/content/scenarios/*.toml; do
    name=$(basename "$file" .toml)
    # The whole of `war` would take many minutes to verify, so that stops once the armies have met.
    length=()
    [ "$name" != war ] || length=(--ticks 900)
    "$retick" run "$name" "${length[@]}" --json >"$work/$name"
    "$retick" verify "$name" "${length[@]}" --drop-caches --json >"$work/$name-verified"
    holds "$name-verified" ".hits > 0 and .checksum == $(jq .checksum "$work/$name")"
done
holds stress "$busy"
holds dungeon '.outcome == "won"'
"$retick" run dungeon --script lose --json >"$work/lost"
holds lost '.outcome == "lost"'
"$retick" run war --json >"$work/war"
holds war '(.outcome == "won" or .outcome == "lost") and .kills > 5000'
