#!/usr/bin/env bash
# Runs and verifies every built-in scenario.
set -euo pipefail

retick=target/release/retick
command -v jq >/dev/null || { apt-get update -qq && apt-get install -y -qq jq >/dev/null; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

holds() { # a report, and a jq condition on it
    jq -e "$2" "$work/$1" >/dev/null || { echo "$1 fails: $2"; cat "$work/$1"; exit 1; }
}
busy='.hits > 0 and .kills > 0 and .alive_share.min >= 0.9 and .engaged_share.min >= 1 / 3
    and all(.per_second[]; . > 0)'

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
