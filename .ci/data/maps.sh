#!/usr/bin/env bash
# Matches every optimal length of the Moving AI benchmarks, and loads the Tiled sample maps with
# each of their layers as the walls.
set -euo pipefail

retick=target/release/retick
data=$1/data
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for map in "$data"/movingai/*.map; do
    "$retick" path "$map" "$map.scen" > "$scratch/found"
    awk 'NR > 1 && NF { print $NF + 0 }' OFMT=%.8f "$map.scen" > "$scratch/optimal"
    paste "$scratch/found" "$scratch/optimal" | awk -v map="$map" '
        NF != 2 || $1 == "none" || $1 - $2 > 0.01 || $2 - $1 > 0.01 {
            print map ", row " NR ": found and optimal lengths are " $0
            wrong++
        }
        END {
            print map ": " NR - wrong " of " NR " lengths are optimal"
            exit wrong || !NR
        }'
done

# Asks for the way from each cell to itself, which exists unless the cell is a wall.
expect_walls() {
    local map=$1 width=$2 height=$3 layer=$4 expected=$5 found
    awk -v w="$width" -v h="$height" 'BEGIN {
        print "version 1"
        for (y = 0; y < h; y++) for (x = 0; x < w; x++) print 0, "-", w, h, x, y, x, y, 0
    }' > "$scratch/cells.scen"
    found=$("$retick" path "$data/tiled/$map" "$scratch/cells.scen" --collision-layer "$layer" |
        awk '$0 == "none" { walls++ } END { print walls + 0 }')
    echo "$map, layer $layer: $found walls, expected $expected"
    [ "$found" = "$expected" ]
}

for encoding in csv base64_zlib base64_gzip; do
    expect_walls "tiled_$encoding.tmx" 100 100 "Tile Layer 1" 161
done
expect_walls tiled_flipped.tmx 2 2 "Tile Layer 1" 4
expect_walls tiled_base64_zlib_infinite.tmx 64 64 Background 2304
expect_walls tiled_base64_zlib_infinite.tmx 64 64 Ground 273
expect_walls tiled_base64_zlib_infinite.tmx 64 64 Overlay 3

# The shapes of an object layer make walls too. A rectangle there covers cell (2, 2).
for map in csv:100:2 base64_zlib:100:2 base64_gzip:100:2 base64_zlib_infinite:64:34; do
    IFS=: read -r encoding side column <<< "$map"
    printf '0 - %s %s %s %s %s %s 0\n' "$side" "$side" "$column" 2 "$column" 2 \
        "$side" "$side" 50 50 50 50 > "$scratch/two.scen"
    found=$("$retick" path "$data/tiled/tiled_$encoding.tmx" "$scratch/two.scen" --collision-layer "Object group")
    echo "tiled_$encoding.tmx, layer Object group: ${found//$'\n'/ and }"
    [ "$found" = $'none\n0.000000' ]
done
