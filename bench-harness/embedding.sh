#!/usr/bin/env bash
# The cost of a step through C and through C#, against Rust's. It needs `cc` and `dotnet`.
# The arguments are the units, the threads and the turns. LIBRARIES=target/debug skips the release build.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ -z "${LIBRARIES:-}" ]; then
    cargo build --locked --release -p retick-capi --lib --example step_cost
fi
built=${LIBRARIES:-target/release}
cc -std=c11 -O2 -ffp-contract=off -Ibattle/capi/include battle/capi/examples/c/step_cost.c \
    -o target/step_cost -L"$built/deps" -lretick_capi
dotnet build battle/dotnet/StepCost --configuration Release --verbosity quiet --nologo --disable-build-servers >&2

LD_LIBRARY_PATH=$built/deps${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$built/examples/step_cost" "${1:-10000}" "${2:-1}" "${3:-120}" \
    C target/step_cost "C#" "dotnet target/dotnet/bin/StepCost/release/StepCost.dll"
