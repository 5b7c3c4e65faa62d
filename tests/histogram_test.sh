#!/usr/bin/env bash
# What `run histogram` refuses and says before it needs a GPU.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"
program=$1

plan() { "$program" run --dry-run histogram strategy=auto "$@"; }

test_sizes_that_no_gpu_could_run_are_refused() {
    refuses 'less than one u32 key' plan bytes=3
    refuses 'less than one i64 key' plan key=i64 bytes=4
    refuses 'more than 2^32 u8 keys' plan key=u8 bytes=5Gi
    refuses 'u8 keys reach only 256 bins' plan key=u8 bins=257
    refuses 'less than the 48Ki' plan shared=47Ki
    refuses 'lower bound comes first' plan key=f32 range=1..0
    expect 2 plan bins=33554433
    expect 0 plan key=u8 bytes=4Gi
    expect 0 plan bins=32Mi
    expect 0 plan key=u8,u32 bins=256,4Ki
}

test_only_floats_have_a_range() {
    expect 0 plan key=u32,f32 data=uniform range=-1.0..1,0..2
    equal "$(grep -o 'range=[^ ]*' out | xargs)" 'range=0..1 range=-1..1 range=0..2'
}

test_the_run_says_once_how_it_reads_a_raw_file() {
    printf '\7\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0' >keys
    expect 0 plan data=keys bins=8,16
    contains err 'read as 4 raw little-endian u32 keys; it looks like 8-byte integers'
    equal "$(grep -c 'read as' err)" 1
    expect 0 plan data=keys key=i64
    contains err 'read as 2 raw little-endian i64 keys'
}

test_text_is_refused_under_any_name() {
    seq 1000 1999 >keys.bin
    refuses 'numbers as text' plan data=keys.bin key=u8
}

run_tests
