# shellcheck shell=bash
# Sourced by the steps that build for other platforms. It puts one compiler with all their standard
# libraries on the PATH, and has them share one build folder, so that macros are compiled once.

version=1.96.0
toolchain=${RETICK_PORTS_TOOLCHAIN:-$PWD/target/rust-$version}
if ! installed "$toolchain" bin/rustc; then
    conda_forge "$toolchain" --no-deps {rust,rust-src}="$version" \
        rust-std-{x86_64-unknown-linux-gnu,x86_64-pc-windows-msvc,aarch64-apple-darwin,wasm32-unknown-unknown}="$version"
fi

export PATH=$toolchain/bin:$PATH CARGO_TARGET_DIR=$PWD/target/ports CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
# These builds have a lane to themselves, so they keep a crate's pieces, and do not optimise across them.
unset CARGO_PROFILE_{DEV,RELEASE}_CODEGEN_UNITS
export CARGO_PROFILE_DEV_LTO=off
