#!/usr/bin/env bash
# Lints Bevy's drawn example. Its code is the same without its feature `draw`, so Bevy's renderer is
# not built.
# Lane: other
set -euo pipefail
source .ci/common.sh

example=rewind/bevy/example
[ "$(wc -l <"$example/src/main.rs")" -lt 200 ] || { echo "the example has grown past 199 lines"; exit 1; }
cp Cargo.lock "$example"
rustfmt --check --edition 2024 "$example/src/main.rs"
cargo clippy --manifest-path "$example/Cargo.toml" --target-dir target/bevy --no-default-features -- -D warnings
