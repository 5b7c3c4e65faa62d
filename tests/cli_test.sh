#!/usr/bin/env bash
# Usage, listing and dry runs of the real program.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"
program=$1

points() { "$program" run --dry-run "$@" | grep -v '^#'; }

test_bad_usage_names_the_word_and_the_choices() {
    refuses "unknown command 'rnu'; choose from list, doctor, run" "$program" rnu
    refuses "unknown benchmark 'bank'; choose from alloc, banks" "$program" run bank
    refuses "unknown axis 'strid'; choose from op, width, stride" "$program" run banks strid=1
    refuses "unknown value 'lod'; choose from load, store, add, inc" "$program" run banks op=lod
    refuses "unknown option '--sed' for run; choose from --preset" "$program" run --sed 1
    refuses "'medium'; choose from quick, full" "$program" run --preset medium
    refuses "'2000' is out of range; choose from 0 to 1Ki" "$program" run banks stride=2000
    refuses '1, 2, 4, 8 or 16' "$program" run banks width=3
    refuses "'zipff'; choose from uniform, zipf" "$program" run histogram data=zipff
    refuses 'comes before its axes' "$program" run stride=1
    refuses '--seed needs N' "$program" run --seed
    refuses 'needs --output' "$program" run --resume
    refuses "'5/4' is not I/N" "$program" run --shard 5/4
    refuses 'needs counters' "$program" run --metric a.sum --counters off
    refuses 'lane 3: division by zero' "$program" run pattern 'index=9/(3-lane)'
    [[ ! -e runs ]]
}

test_every_command_has_help() {
    local command
    for command in list doctor run explain fix layout compare report; do
        expect 0 "$program" $command --help
        contains out "usage: smembench $command"
    done
    expect 2 "$program"
}

test_list_describes_axes_and_metrics() {
    expect 0 "$program" list banks
    contains out 'load,store,add,inc'
    expect 0 "$program" list banks --format csv
    equal "$(column out name | cut -d' ' -f1-5)" 'op width stride cycles_per_request bytes_per_clock_sm'
    expect 0 "$program" list --format json
    contains out '{"benchmark": "alloc", "question": "'
}

test_a_dry_run_prints_a_sweep_that_gives_itself() {
    expect 0 "$program" run --dry-run banks op=load stride=1..3 pattern 'index=lane * 2'
    contains out '# 4 points, about'
    mv out plan
    equal "$(points --sweep plan)" "$(grep -v '^#' plan)"
    points --preset full >preset
    points --sweep preset >again
    cmp preset again
    lacks preset pitfalls
}

test_sweep_files_survive_windows() {
    printf '# comment\nbanks op=load stride=1,2 # trailing\n\nalign case=dot\n' >clean
    printf '\xef\xbb\xbfBanks OP = Load\xc2\xa0stride=1, 2\r\n\r\n\talign case="dot"' >messy
    iconv -t UTF-16 clean >wide
    equal "$(points --sweep messy)" "$(points --sweep clean)"
    equal "$(points --sweep wide)" "$(points --sweep clean)"
    printf 'banks\nbanks op=x\n' >bad
    refuses 'bad: line 2: banks: op=x' "$program" run --sweep bad
    refuses 'No such file' "$program" run --sweep absent
    printf '\0\0\0' >binary
    refuses 'binary data' "$program" run --sweep binary
}

test_the_example_sweeps_are_valid() {
    local file
    for file in "$project"/scripts/sweeps/*.sweep "$project"/bench/*/*.sweep; do
        expect 0 "$program" run --dry-run --sweep "$file"
    done
}

test_a_failed_write_to_stdout_is_an_error() {
    local status=0
    "$program" list >/dev/full 2>err || status=$?
    equal $status 1
    contains err 'No space left'
}

run_tests
