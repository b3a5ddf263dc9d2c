#!/usr/bin/env bash
# Builds the program, the C library and the golden fights for Windows with MinGW, into target/windows.
# Lane: ports
set -euo pipefail
source .ci/common.sh

debian gcc-mingw-w64-x86-64-win32

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

source .ci/ports.sh
target=x86_64-pc-windows-gnu
bin=$PWD/target/windows

# conda-forge has no standard library for this target, so it is built once and put beside the others.
std=$toolchain/lib/rustlib/$target
if [ ! -d "$std" ]; then
    mkdir -p "$work/empty/src" "$work/std/lib"
    printf '[package]\nname = "empty"\nedition = "2024"\n' >"$work/empty/Cargo.toml"
    touch "$work/empty/src/lib.rs"
    RUSTC_BOOTSTRAP=1 CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo build --quiet --release -Zbuild-std=std,panic_unwind \
        --target "$target" --manifest-path "$work/empty/Cargo.toml" --target-dir "$work/empty"
    rm "$work/empty/$target"/release/deps/libempty-*
    cp "$work/empty/$target"/release/deps/*.{rlib,rmeta} "$work/std/lib"
    for object in rsbegin rsend; do
        RUSTC_BOOTSTRAP=1 rustc -O --emit obj --target "$target" -o "$work/std/lib/$object.o" \
            "$toolchain/lib/rustlib/src/rust/library/rtstartup/$object.rs"
    done
    mv "$work/std" "$std"
fi

# The main thread gets 1 MiB of stack, as it does from Microsoft's linker.
CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS=-Clink-arg=-Wl,--stack,1048576 \
    cargo build --locked --target "$target" --no-default-features \
    -p retick-game -p retick-capi -p retick-battle --bins --lib --example golden

built=$CARGO_TARGET_DIR/$target/debug
rm -rf "$bin"
mkdir "$bin"
cp "$built"/{retick.exe,retick_capi.dll,examples/golden.exe} "$bin"
x86_64-w64-mingw32-gcc -shared -O2 tests/windows/bcryptprimitives.c -o "$bin/bcryptprimitives.dll"
for header in battle/capi/examples/c:battle/capi/include:embers tests/formats/c-1:tests/formats/c-1:released; do
    IFS=: read -r source include name <<<"$header"
    x86_64-w64-mingw32-gcc -std=c99 -O2 -Wall -Wextra -Werror -ffp-contract=off -I"$include" \
        "$source/embers.c" "$bin/retick_capi.dll" -o "$bin/$name.exe"
done
