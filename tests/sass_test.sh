#!/usr/bin/env bash
# Arguments: the program and the object of collapsed.cu.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"
program=$1 broken=$2
check=$project/scripts/sass-check.sh

test_every_kernel_holds_its_claims() {
    "$check" "$program" "$project/scripts/sass/claims.sh"
}

claims() {
    printf '#!/bin/sh\ncat <<"END"\n%s\nEND\n' "$1" >claims
    chmod +x claims
}

test_a_collapsed_loop_and_a_spill_fail() {
    claims $'collapsed ; 0- ; LDS=32\nspilling ; 0- ; unrolled STG.*=1'
    expect 1 "$check" "$broken" ./claims
    contains out 'collapsed: no loop has LDS=32'
    contains out 'spilling: it spills'
    # The same kernels pass once the claims are true.
    claims $'collapsed ; 0- ; unrolled LDS=1\nspilling ; 0- ; unrolled local STG.*=1'
    expect 0 "$check" "$broken" ./claims
}

test_a_kernel_without_a_claim_fails() {
    claims 'spilling ; 0- ; untimed'
    expect 1 "$check" "$broken" ./claims
    contains out 'collapsed: no claim covers it'
}

test_an_upper_bound_is_held() {
    claims $'collapsed ; 0- ; unrolled LDS<=0\nspilling ; 0- ; untimed'
    expect 1 "$check" "$broken" ./claims
    claims $'collapsed ; 0- ; unrolled LDS<=2\nspilling ; 0- ; untimed'
    expect 0 "$check" "$broken" ./claims
}

test_a_required_kernel_must_be_built() {
    claims $'.* ; 0- ; required untimed\nabsent ; 0- ; required untimed'
    expect 1 "$check" "$broken" ./claims
    contains out 'no such kernel was built'
    claims $'.* ; 0- ; required untimed\nabsent ; 1-2 ; required untimed'
    expect 0 "$check" "$broken" ./claims
}

run_tests
