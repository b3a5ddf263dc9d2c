#!/usr/bin/env bash
# Packages every published crate, and then uses Retick from outside the checkout, both from those
# packages and from a git URL: installs the program, runs it, and runs the README's example in a new
# crate. It takes what is committed. Arguments go to `cargo install`; `--debug` saves most of the time.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target/outside}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The builds below verify the packages, and share their dependencies.
cargo package --locked --workspace --exclude bench-harness --exclude retick-tests --exclude coins --no-verify
mkdir -p "$work/packages" "$work/from-packages/.cargo" "$work/from-git"
echo '[patch.crates-io]' >"$work/from-packages/.cargo/config.toml"
for package in "$CARGO_TARGET_DIR"/package/*.crate; do
    tar -xzf "$package" -C "$work/packages"
    folder=$(basename "$package" .crate)
    echo "${folder%-*} = { path = \"$work/packages/$folder\" }" >>"$work/from-packages/.cargo/config.toml"
done
cp -r "$work/from-packages/.cargo" "$work/packages"

try() { # how a new crate names its dependencies
    bin/retick run --units 500 --ticks 120 --json | grep -o '"checksum": *"[0-9a-f]*"' >checksum
    mkdir src
    awk '/^```rust/ { on = 1; next } /^```/ { on = 0 } on' "$checkout/README.md" >src/main.rs
    printf '[package]\nname = "newcomer"\nedition = "2024"\n[dependencies]\n' >Cargo.toml
    for crate in retick retick-{rewind,net,ggrs,bevy,streaming,nav,battle{,-model,-load},capi}; do echo "$crate = $1" >>Cargo.toml; done
    cargo run --quiet
}

cd "$work/from-packages"
cargo install --quiet --root . --path "$work"/packages/retick-game-* "$@"
try '"*"'

cd "$work/from-git"
revision=$(git -C "$checkout" rev-parse HEAD)
cargo install --quiet --root . --git "file://$checkout" --rev "$revision" --locked retick-game "$@"
try "{ git = \"file://$checkout\", rev = \"$revision\" }"

cmp checksum ../from-packages/checksum
echo "both installations work, and give $(cat checksum)"
