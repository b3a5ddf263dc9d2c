#!/usr/bin/env bash
# Compares the libraries' public API with that of a release, whose source is in the folder that it is
# given. tests/release.sh calls it.
set -euo pipefail
cd "$(dirname "$0")/../.."
release=$1
target=${CARGO_TARGET_DIR:-$PWD/target/outside}

if ! cargo semver-checks --version >/dev/null 2>&1; then
    export PATH=$target/tools/bin:$PATH
    cargo install --quiet --locked --root "$target/tools" cargo-semver-checks@0.51.0
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Every published library. The C library's promise is its header, which .ci/steps holds it to.
describe() { # a source folder, its build folder, and a new folder for rustdoc's JSON
    local libraries
    mapfile -t libraries < <(cargo metadata --manifest-path "$1/Cargo.toml" --no-deps --format-version 1 |
        jq -r '.packages[] | select(.publish != [] and any(.targets[].kind[]; IN("lib", "proc-macro"))) | .name')
    # These are the flags that cargo-semver-checks gives. Only rustdoc needs to be unstable, and build
    # scripts watch RUSTC_BOOTSTRAP, so it is set in a wrapper.
    printf '#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc "$@"\n' >"$work/rustdoc"
    chmod +x "$work/rustdoc"
    RUSTDOC=$work/rustdoc \
        RUSTDOCFLAGS='-Zunstable-options --document-private-items --document-hidden-items --output-format=json --cap-lints=allow' \
        cargo doc --quiet --locked --manifest-path "$1/Cargo.toml" --target-dir "$2" --no-deps --lib \
        --features retick-net/server "${libraries[@]/#/--package=}"
    mkdir "$3"
    for library in "${libraries[@]//-/_}"; do mv "$2/doc/$library.json" "$3"; done
}

# In a shared build folder, cargo could take a crate of one for the same crate of the other.
describe "$release" "$target/released" "$work/released"
describe . "$target" "$work/current"
python3 tests/release/breaks.py CHANGELOG.md "$work/released" "$work/current"
