#!/usr/bin/env bash
# Runs the golden fights as WebAssembly under Node, and checks that the headless program and the C
# library compile for Windows with MSVC and for macOS. Nothing is linked or run for those two.
# Lane: ports
set -euo pipefail
source .ci/common.sh

command -v node >/dev/null || debian nodejs

source .ci/ports.sh

cp Cargo.lock tests/wasm
cargo build --manifest-path tests/wasm/Cargo.toml --target wasm32-unknown-unknown
node tests/wasm/run.mjs "$CARGO_TARGET_DIR/wasm32-unknown-unknown/debug/retick_wasm.wasm"

# This target is neither x86-64 nor AArch64, so it compiles the C library's way for other processors.
rustc --edition 2024 --crate-type lib --emit metadata -A dead_code --target wasm32-unknown-unknown \
    --out-dir "$CARGO_TARGET_DIR" battle/capi/src/float_mode.rs

cargo check --locked --target x86_64-pc-windows-msvc --target aarch64-apple-darwin \
    --no-default-features -p retick-game -p retick-capi
