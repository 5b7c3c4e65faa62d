#!/usr/bin/env bash
# The real program on a machine that shows it no GPU.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"
program=$1
export CUDA_VISIBLE_DEVICES=

test_run_exits_3_and_leaves_nothing() {
    expect 3 "$program" run -o run
    contains err 'no usable GPU'
    [[ ! -e run ]]
}

test_doctor_still_describes_the_build() {
    expect 3 "$program" doctor --format csv
    grep -qE '^toolkit,(CUDA 1|none)' out
    contains out 'gpu,'
}

test_report_says_that_gnuplot_is_missing() {
    PATH=/nonexistent expect 1 "$program" report "$project/results/h100" -o report
    contains err 'gnuplot is not installed'
    contains report/index.html 'Headline figures'
}

run_tests
