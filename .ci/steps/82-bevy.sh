#!/usr/bin/env bash
# Runs the Bevy plugin's headless tests, holds it to its five Bevy crates, and lints the drawn example.
# The example's code is the same without its feature `draw`, so Bevy's renderer is not built.
set -euo pipefail

if ! command -v jq >/dev/null; then
    apt-get update -qq
    apt-get install -y -qq jq >/dev/null
fi

# From the workspace's own build, since with `-p` Bevy would be built again with other features.
tests=$(cargo test --workspace --no-run --quiet --message-format json |
    jq -r 'select(.executable and .target.name == "it" and (.manifest_path | endswith("rewind/bevy/Cargo.toml"))).executable')
"$tests" --quiet

diff <(printf 'bevy_%s\n' app ecs math time transform) \
    <(cargo tree --locked -p retick-bevy -e normal --depth 1 --prefix none | grep -o '^bevy\w*')
packages=$(cargo tree --locked --workspace --prefix none)
if grep -E '^bevy_(render|reflect) ' <<<"$packages"; then
    echo "the workspace has come to build more of Bevy than the plugin needs"
    exit 1
fi

example=rewind/bevy/example
[ "$(wc -l <"$example/src/main.rs")" -lt 200 ] || { echo "the example has grown past 199 lines"; exit 1; }
cp Cargo.lock "$example"
rustfmt --check --edition 2024 "$example/src/main.rs"
cargo clippy --manifest-path "$example/Cargo.toml" --target-dir target/bevy --no-default-features -- -D warnings
