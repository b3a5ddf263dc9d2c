#!/usr/bin/env bash
# Lints the engine with none of its features and with all, then runs its tests and the arena's
# under AddressSanitizer. The loom test has already run with the rest.
set -euo pipefail
source .ci/common.sh

# A game turns on glam's `std` by depending on glam itself.
features=tracing
for glam in glam030 glam032 glam033 glam034; do features+=",$glam,$glam/std"; done

cargo clippy --locked -p retick --all-targets --no-default-features -- -D warnings
cargo clippy --locked -p retick --all-targets --features "$features" -- -D warnings

# Some tests make a `Drop` panic, after which the engine leaks by design. Naming the target keeps
# the sanitizer out of the derive macros. It has a folder of its own, because build scripts watch
# RUSTC_BOOTSTRAP, and everything in the usual one would be built again afterwards.
RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zsanitizer=address ASAN_OPTIONS=detect_leaks=0 \
    cargo test --locked --target "$(rustc --print host-tuple)" --target-dir target/sanitized \
    --config profile.dev.package.retick.opt-level=0 \
    -p retick -p retick-rewind --features "$features" --lib --test it --test history \
    -- --skip compile_errors
