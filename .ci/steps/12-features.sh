#!/usr/bin/env bash
# Checks the battle without its default features: how many packages it takes, that it lints with no
# feature and with each alone, and that a game built on it fights as the full program does.
set -euo pipefail
source .ci/common.sh
# tests/lean shares the macros that these lints build.
export CARGO_TARGET_DIR=$PWD/target

lean=(--locked -p retick-battle --no-default-features)
packages=$(cargo tree "${lean[@]}" -e normal,build --prefix none | cut -d' ' -f1,2 | sort -u)
count=$(wc -l <<<"$packages")
echo "the lean build has $count packages"
[ "$count" -le 45 ] || { echo "that is over 45: ${packages//$'\n'/, }"; exit 1; }
grep -q '^rayon ' <<<"$packages" || { echo "it has no threads"; exit 1; }

for feature in "" loader csv workbooks frontier moving-ai tiled; do
    echo "linting with: ${feature:-no feature}"
    cargo clippy --quiet "${lean[@]}" --features "$feature" -- -D warnings
done

fight=tests/formats/content-1/dungeon.pack
ticks=600
full=$(target/release/retick run "$fight" --ticks "$ticks" --json |
    sed -n 's/.*"checksum": *"\([0-9a-f]*\)".*/\1/p')
cp Cargo.lock tests/lean
for feature in "" loader; do
    found=$(cargo run --quiet --manifest-path tests/lean/Cargo.toml --features "$feature" -- "$fight" "$ticks")
    echo "with ${feature:-no feature} the checksum is $found, and in the full program $full"
    [ "$found" = "$full" ]
done
