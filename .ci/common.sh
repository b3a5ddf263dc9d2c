# shellcheck shell=bash
# Sourced by .ci/run, .ci/run-data and their steps, from the root of the checkout.

export CARGO_TERM_COLOR=never DEBIAN_FRONTEND=noninteractive
# These save processor time and change no check: nothing is built twice or debugged here, and the
# lanes of .ci/run keep the cores busy while a crate is compiled in one piece.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
export CARGO_PROFILE_DEV_CODEGEN_UNITS=1 CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1

# Steps in different lanes take turns to install.
alone() {
    mkdir -p target
    (flock 9 && "$@" 9>&-) 9>target/install.lock
}

debian() { # packages
    if ! dpkg -s "$@" >/dev/null 2>&1; then
        alone apt-get update -qq
        alone apt-get install -y -qq --no-install-recommends "$@" >/dev/null
    fi
}

# An installation that was interrupted leaves its mark beside the folder, and the next one replaces it.
conda_forge() { # a folder, and what to install there
    mkdir -p "$(dirname "$1")"
    touch "${1%/}.unfinished"
    alone micromamba create -y -q --override-channels -c conda-forge -p "$@" || return
    rm -f "${1%/}.unfinished"
}

installed() { # a folder, and a path that it must hold
    [ -e "$1/$2" ] && [ ! -e "${1%/}.unfinished" ]
}
