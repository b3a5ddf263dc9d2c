#!/usr/bin/env bash
# Runs a new user's first program, unchanged, in a crate of its own.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/src"
cp "$1/first_program.rs" "$work/src/main.rs"
cp Cargo.lock "$work"
cat >"$work/Cargo.toml" <<TOML
[package]
name = "first-program"
edition = "2024"

[dependencies]
retick = { path = "$PWD/engine" }
retick-rewind = { path = "$PWD/rewind" }
TOML
cargo run --quiet --manifest-path "$work/Cargo.toml" --target-dir target/outside
echo "the first program passed"
