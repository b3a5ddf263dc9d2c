#!/usr/bin/env bash
# Builds the program, the C library and the golden fights for Windows with MinGW, and runs them under
# Wine against their Linux builds.
set -euo pipefail

packages=(wine wine64 gcc-mingw-w64-x86-64-win32 jq)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
fi

# The Rust twin of the C example is built with the tests, so after them this builds nothing.
cargo test --workspace --no-run --quiet

checkout=$PWD
work=$(mktemp -d)
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
unset DISPLAY WAYLAND_DISPLAY
# The wineserver that this ends is the one of this prefix.
trap 'kill $(jobs -p) 2>/dev/null || true; wineserver -k || true; wait; rm -rf "$work"' EXIT

# shellcheck source=.ci/ports.sh
source .ci/ports.sh
target=x86_64-pc-windows-gnu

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
mkdir "$work/bin"
cp "$built"/{retick.exe,retick_capi.dll,examples/golden.exe} "$work/bin"
x86_64-w64-mingw32-gcc -shared -O2 tests/windows/bcryptprimitives.c -o "$work/bin/bcryptprimitives.dll"
for header in battle/capi/examples/c:battle/capi/include:embers tests/formats/c-1:tests/formats/c-1:released; do
    IFS=: read -r source include name <<<"$header"
    x86_64-w64-mingw32-gcc -std=c99 -O2 -Wall -Wextra -Werror -ffp-contract=off -I"$include" \
        "$source/embers.c" "$work/bin/retick_capi.dll" -o "$work/bin/$name.exe"
done

mkdir "$WINEPREFIX"
wineserver --persistent
wine wineboot --init >/dev/null 2>&1
bash tests/windows/checks.sh "$work/bin" "$checkout/target/release/retick" "$checkout/target/debug/examples/embers"
