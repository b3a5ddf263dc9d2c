#!/usr/bin/env bash
# Checks the golden checksums on AArch64 under qemu, with the oldest supported compiler.
# Lane: other
set -euo pipefail
source .ci/common.sh

debian qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross

target=aarch64-unknown-linux-gnu
version=1.94.0
toolchain=${RETICK_CROSS_TOOLCHAIN:-$PWD/target/rust-$version}
if ! installed "$toolchain" "lib/rustlib/$target"; then
    conda_forge "$toolchain" "rust=$version" \
        "rust-std-x86_64-unknown-linux-gnu=$version" "rust-std-$target=$version"
fi

# A folder of its own, because this compiler would otherwise rebuild the other's macros in place.
# Emulation is slow, so it runs on one thread and on three only.
PATH=$toolchain/bin:$PATH \
CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc \
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu' \
    cargo test --locked --target "$target" --target-dir target/cross -p retick-battle --test golden \
    -- --skip two_threads --skip eight_threads
