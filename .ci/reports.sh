# shellcheck shell=bash
# Sourced by the checks that judge fights by their JSON reports, which they keep in $work.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

holds() { # a report, and a jq condition on it
    jq -e "$2" "$work/$1" >/dev/null || { echo "$1 fails: $2"; cat "$work/$1"; exit 1; }
}

# The condition that a report's armies stayed up to strength, and kept fighting in every way.
export busy='.hits > 0 and .kills > 0 and .alive_share.min >= 0.9 and .engaged_share.min >= 1 / 3
    and all(.per_second[]; . > 0)'
