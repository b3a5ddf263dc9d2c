#!/usr/bin/env bash
# Runs the main job on a real map.
set -euo pipefail
source .ci/common.sh

map=$1/data/movingai/Aftershock.map
retick=target/release/retick
debian jq
source .ci/reports.sh

fight=(--map "$map" --units 10000 --ticks 600 --json)
"$retick" run "${fight[@]}" --threads 1 --dump "$work/units" >"$work/1"
holds 1 ".ticks == 600 and .units == 10000 and $busy"
same=".checksum == $(jq .checksum "$work/1")"
for threads in 2 8; do
    "$retick" run "${fight[@]}" --threads $threads >"$work/$threads"
    holds $threads "$same"
done
"$retick" verify "${fight[@]}" --rollback 8 >"$work/rolled-back"
holds rolled-back "$same and .frame_ms.p99 >= .frame_ms.p50 and .frame_ms.p50 > 0"

# The map is read again here, so that the program is not the judge of its own walls.
holds 1 ".alive == $(wc -l <"$work/units")"
jq -r '"\(.x) \(.y)"' "$work/units" | awk '
    NR == FNR { if (FNR > 4) row[FNR - 5] = $0; next }
    $1 < 0 || $2 < 0 || substr(row[int($2)], int($1) + 1, 1) !~ /[.GS]/ { print "in a wall:", $0; bad = 1 }
    END { exit bad }' "$map" -
