#!/usr/bin/env bash
# An edit changes the hashes of the benchmarks that it touches, and no others.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"

list() { cmake -DROOT="$PWD" -DOUTPUT="$1" -P "$project/cmake/ListBenchmarks.cmake"; }

# changed_by FILE: the benchmarks whose hash an edit of it changes.
changed_by() {
    list before
    echo '// edited' >>"$1"
    list after
    { diff before after || true; } | sed -nE 's/^> *X\(([a-z]+),.*/\1/p' | xargs
}

test_an_edit_reaches_only_its_own_benchmarks() {
    cp -r "$project"/{bench,kernels} .
    equal "$(changed_by kernels/init.cu)" init
    equal "$(changed_by bench/transpose/run.c)" transpose
    equal "$(changed_by kernels/align_dynamic16.cu)" align
    equal "$(changed_by bench/support/run_request.c)" 'banks pattern'
    equal "$(changed_by bench/init/spec.c)" ''
    [[ $(changed_by kernels/common.cuh) == 'alloc banks '* ]]
}

run_tests
