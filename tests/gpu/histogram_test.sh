#!/usr/bin/env bash
# Histograms, on the GPU. Run by scripts/gpu-test.sh, with the build folder.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/../helpers.sh"
program=$1/smembench

test_histograms_are_exact_at_any_length_and_skew() {
    expect 0 "$program" run --preset full --counters off -o run \
        histogram key=u8,u16,u32 bins=2,255 bytes=4,15,17,65537 data=uniform,constant \
        histogram bins=70001,1048575 bytes=40000003 data=zipf,sorted
}

test_a_key_file_is_counted() {
    head -c 100003 /dev/urandom >keys.raw
    expect 0 "$program" run histogram key=u8 data=keys.raw strategy=cub,auto -o run
    equal "$(column run/histogram.csv keys)" '100003 100003'
}

run_tests
