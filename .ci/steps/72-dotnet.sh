#!/usr/bin/env bash
# Packs the C# package with the C library in it, and runs the C# tests against that package.
# `cargo test` has checked the generated declarations against the code.
set -euo pipefail
source .ci/common.sh

if ! command -v dotnet >/dev/null; then
    sdk=$PWD/target/dotnet-sdk
    if ! installed "$sdk" lib/dotnet/dotnet; then
        command -v micromamba >/dev/null || { echo "dotnet: install the .NET 8 SDK, or micromamba to fetch it"; exit 1; }
        conda_forge "$sdk" dotnet-sdk=8
    fi
    export DOTNET_ROOT=$sdk/lib/dotnet PATH=$sdk/lib/dotnet:$PATH
fi
debian gcc
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false

# The tests' own build holds the library, the program and the Rust twins, so after them this builds nothing.
cargo test --workspace --no-run --quiet
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
quiet=(--configuration Release --verbosity quiet --disable-build-servers)

native=$work/runtimes/linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')/native
mkdir -p "$native"
strip --strip-debug target/debug/deps/libretick_capi.so -o "$native/libretick_capi.so"
dotnet pack battle/dotnet/Retick "${quiet[@]}" -p:Runtimes="$work/runtimes" --output "$work/feed"
dotnet build battle/dotnet/Tests "${quiet[@]}" --source "$work/feed" --packages "$work/packages"
dotnet target/dotnet/bin/Tests/release/Tests.dll target/debug/retick target/debug/examples/embers

echo "The benchmark's three sides compute the same. In this build its times mean nothing."
LIBRARIES=target/debug bench-harness/embedding.sh 200 1 2
