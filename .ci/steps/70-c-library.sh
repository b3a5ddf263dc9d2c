#!/usr/bin/env bash
# Builds C and C++ against the C library. `cargo test` has checked the header against the code.
set -euo pipefail
source .ci/common.sh

debian cmake make g++ valgrind

# The tests' own build holds both libraries and the Rust twin, so after them this builds nothing.
cargo test --workspace --no-run --quiet
libraries=$PWD/target/debug/deps
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
strict="-Wall -Wextra -Wpedantic -Wconversion -Werror"

echo "The shared library exports just what the header declares."
diff <(grep -v '^ *//' battle/capi/include/retick.h | grep -o '\bretick_[a-z_]*' | sort) \
    <(nm -D --defined-only "$libraries/libretick_capi.so" | awk '{ print $3 }' | sort)

echo "The C example prints what its Rust twin does, linked either way."
cmake -S battle/capi/examples/c -B "$build" -DRETICK_LIBRARY_DIR="$libraries" \
    -DCMAKE_C_STANDARD=99 -DCMAKE_C_FLAGS="-O2 -g $strict" >/dev/null
cmake --build "$build" >/dev/null
target/debug/examples/embers | tee "$build/twin.txt"
grep -q '^played: [1-9][0-9]* scorched' "$build/twin.txt"
"$build/embers" | diff "$build/twin.txt" -
"$build/embers_shared" | diff "$build/twin.txt" -

echo "It leaks nothing, and touches no memory that it should not."
valgrind --quiet --error-exitcode=1 --fair-sched=yes --leak-check=full \
    --errors-for-leak-kinds=definite,indirect,possible "$build/embers_shared" |
    diff "$build/twin.txt" -

echo "The header serves C++."
# shellcheck disable=SC2086
g++ -std=c++11 $strict -Ibattle/capi/include battle/capi/tests/abi.cpp -o "$build/abi" \
    -L"$libraries" -Wl,-rpath,"$libraries" -lretick_capi
"$build/abi"

echo "A program that is built on the first release's header runs with this library."
cc -std=c99 -O2 -ffp-contract=off -Itests/formats/c-1 tests/formats/c-1/embers.c -o "$build/released" \
    -L"$libraries" -Wl,-rpath,"$libraries" -lretick_capi -lm
"$build/released" | tee "$build/released.txt"
played=$(sed -n 's/^played: \([1-9][0-9]* scorched.*\)/\1/p' "$build/released.txt")
grep -qxF "loaded and played on: $played" "$build/released.txt"
