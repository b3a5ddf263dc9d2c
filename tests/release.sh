#!/usr/bin/env bash
# The checks before a release. It takes what is committed, and needs jq, Python 3 and a C compiler.
#
# It packages every published crate, and then uses Retick from outside the checkout, both from those
# packages and from a git URL: it installs the program, runs it, and runs each library's samples in a
# new crate. It runs the README's first command. Last, it holds the libraries to the release before:
# that release's samples must run, and each break of its API must have an upgrade step.
#
# Arguments go to `cargo install`; `--debug` saves most of the time.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target/outside}
# Release 0.1.0.
released=8aae4cc

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{packages,from-packages/.cargo,from-git,released}
git archive "$released" | tar -x -C "$work/released"

# Cargo would take what it installed from another commit for this one's.
for profile in dev release; do cargo clean --quiet --workspace --profile "$profile"; done

# The builds below verify the packages, and share their dependencies.
rm -f "$CARGO_TARGET_DIR"/package/*.crate
cargo package --locked --workspace --exclude={bench-harness,retick-tests,retick-demo,coins} --no-verify
echo '[patch.crates-io]' >"$work/from-packages/.cargo/config.toml"
for package in "$CARGO_TARGET_DIR"/package/*.crate; do
    tar -xzf "$package" -C "$work/packages"
    folder=$(basename "$package" .crate)
    echo "${folder%-*} = { path = \"$work/packages/$folder\" }" >>"$work/from-packages/.cargo/config.toml"
done
cp -r "$work/from-packages/.cargo" "$work/packages"

run_samples() { # Markdown files, each of which must hold a Rust sample
    local page number=0
    [ $# -gt 0 ] || { echo "no page has a sample" >&2; exit 1; }
    for page; do
        grep -q '^```\(rust\|$\)' "$page" || { echo "$page has no sample" >&2; exit 1; }
        echo "#[doc = include_str!(\"$page\")] mod page_$((++number)) {}"
    done >src/lib.rs
    cargo test --quiet --doc
}

pages_with_samples() { # a source folder
    # The tutorial's samples are parts of one program, which is tests/tutorial.
    grep -l '^```rust' "$1"/README.md "$1"/docs/*.md | grep -v /tutorial.md
}

try() { # how a new crate names its source of Retick
    bin/retick run --units 500 --ticks 120 --json | jq -er .checksum >checksum

    mkdir src
    touch src/lib.rs
    {
        printf '[package]\nname = "newcomer"\nedition = "2024"\n[dependencies]\n'
        for crate in retick retick-{rewind,ggrs,bevy,streaming,nav,battle{,-model,-load},capi}; do echo "$crate = { $1 }"; done
        echo "retick-net = { $1, features = [\"server\"] }"
        # What the samples use beside Retick.
        grep -E '^(serde|tempfile) ' "$checkout/Cargo.toml"
        grep '^bevy_' "$checkout/rewind/bevy/Cargo.toml"
    } >Cargo.toml
    cargo metadata --quiet --format-version 1 >metadata.json
    folder_of() { jq -er ".packages[] | select(.name == \"$1\").manifest_path | rtrimstr(\"/Cargo.toml\")" metadata.json; }

    # The manual reaches these two through retick-battle, so their first examples are in their own docs.
    for crate in retick-battle-{model,load}; do sed -n 's|^//! \?||p' "$(folder_of "$crate")/src/lib.rs" >"$crate.md"; done
    mapfile -t pages < <(pages_with_samples "$checkout")
    run_samples "${pages[@]}" "$PWD"/retick-battle-{model,load}.md

    capi=$(folder_of retick-capi)
    library=$(cargo build --quiet --message-format json | jq -r 'select(.target.name == "retick_capi").filenames[] | select(endswith(".a"))')
    cc -std=c99 -ffp-contract=off -I"$capi/include" "$capi/examples/c/embers.c" "$library" -lm -o embers
    ./embers | tee embers.txt
    grep -q '^played: [1-9][0-9]* scorched' embers.txt
}

echo "=== From packages"
cd "$work/from-packages"
cargo install --quiet --root . --path "$work"/packages/retick-game-* "$@"
try 'version = "*"'

echo "=== The samples of the release before"
mapfile -t pages < <(pages_with_samples "$work/released")
run_samples "${pages[@]}"

echo "=== From a git URL"
cd "$work/from-git"
revision=$(git -C "$checkout" rev-parse HEAD)
cargo install --quiet --root . --git "file://$checkout" --rev "$revision" --locked retick-game "$@"
try "git = \"file://$checkout\", rev = \"$revision\""
cmp checksum ../from-packages/checksum
cmp embers.txt ../from-packages/embers.txt

echo "=== The README's first command"
cd "$checkout"
cargo --quiet demo | tee "$work/demo"
fought=$("$work/from-git/bin/retick" run --json | jq -er .checksum)
grep -q "ended with the checksum $fought" "$work/demo" || { echo "\`retick run\` ends with $fought"; exit 1; }

echo "=== The API against the release before"
tests/release/api.sh "$work/released"
echo "=== All passed"
