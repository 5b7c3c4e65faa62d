#!/usr/bin/env bash
# compare, on the recorded runs and on copies of them that are changed or mangled.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"
program=$1
h100=$project/tests/data/format1/h100 h200=$project/tests/data/format1/h200

# copy FOLDER BENCHMARK...
copy() {
    mkdir "$1"
    for name in run "${@:2}"; do cp "$h100/$name.csv" "$1"; done
}

# scale FILE COLUMN FACTOR ROW_PATTERN
scale() {
    awk -F, -v OFS=, -v name="$2" -v factor="$3" -v rows="$4" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i }
        NR > 1 && $0 ~ rows { $at *= factor } 1' "$1" >scaled && mv scaled "$1"
}

test_two_real_runs_raise_at_most_1_percent_of_alarms() {
    expect 0 "$program" compare "$h100" "$project/tests/data/h100-again" --format csv
    column out verdict | tr ' ' '\n' | awk '/same/ { same++ } /faster|slower/ { alarms++ }
        END { exit !(same > 1000 && alarms <= same / 100) }'
}

test_a_planted_slowdown_is_found_and_trips_the_gate() {
    copy base banks transpose
    copy slow banks transpose
    scale slow/banks.csv cycles_per_request 1.05 ',load,4,7,'
    scale slow/transpose.csv gb_per_s 0.952 ',4,8192,8192,padded,'
    expect 1 "$program" compare base slow --fail-over 3 --format csv
    equal "$(grep -c ',slower$' out) $(grep -c ',faster$' out || true)" '2 0'
    contains out 'op=load width=4 stride=7,cycles_per_request'
    expect 0 "$program" compare base slow --fail-over 6
    expect 0 "$program" compare slow base --fail-over 0
}

test_clock_and_sm_count_are_told_from_architecture() {
    copy base banks
    copy other banks
    sed -i 's/^sms,.*/sms,66/; s/^gpu,.*/gpu,Half/' other/run.csv
    scale other/banks.csv sm_mhz 0.5 .
    expect 0 "$program" compare base other --format csv
    grep -q 'stride=1,cycles_per_request,.*,0.250,1.000,' out
    grep -q 'stride=1,latency_cycles,.*,0.500,1.000,' out
}

test_lone_and_failed_points_are_listed() {
    copy base banks
    copy other banks
    sed -i '/,load,4,1,/d; /,load,4,2,/s/,ok,/,fault,/' other/banks.csv
    sed -i '/,load,4,3,/d' base/banks.csv
    expect 1 "$program" compare base other --fail-over 50
    grep -qE 'stride=1 +only in baseline' out
    grep -qE 'stride=2 +failed' out
    grep -qE 'stride=3 +only in run' out
}

test_differences_of_build_are_warned_of() {
    copy base banks
    copy other banks
    sed -i 's/^toolkit,.*/toolkit,CUDA 12.9/; s/^kernels_hash,.*/kernels_hash,0x1/; s/^version.banks,.*/version.banks,2/' other/run.csv
    expect 2 "$program" compare base other --fail-over 5 --format csv
    contains err 'toolkits differ'
    contains err 'kernel sources differ'
    contains err 'banks is not compared'
    lacks out banks
    sed -i 's/^format,.*/format,3/' other/run.csv
    refuses 'is in format 3' "$program" compare base other
    refuses 'has no run.csv' "$program" compare base absent
}

test_labels_stay_text_in_every_format() {
    copy base init
    copy other init
    sed -i "s/^label,.*/label,'=1+1 \\\\x \& <b>|_%/" other/run.csv
    expect 0 "$program" compare base other --format csv
    contains out "'=1+1 \\x & <b>|_%,init"
    expect 0 "$program" compare base other --format json
    contains out '"run": "=1+1 \\x & <b>|_%"'
    expect 0 "$program" compare base other --format md
    contains out '| =1+1 \\x \& \<b\>\|\_% | init |'
    expect 0 "$program" compare base other --format latex
    contains out '=1+1 \textbackslash{}x \& \textless{}b\textgreater{}\textbar{}\_\% & init'
}

# mangled COMMAND...: the command rewrites banks.csv, and the comparison must not change.
mangled() {
    "$@" <base/banks.csv >other/banks.csv
    expect 0 "$program" compare base other --format csv
    cmp out clean || fail "another result after: $*"
}

test_spreadsheet_files_give_the_same_result() {
    copy base banks
    copy other banks
    expect 0 "$program" compare base other --format csv
    mv out clean
    mangled sed '1s/^/\xef\xbb\xbf/; s/$/\r/'
    mangled sed 's/,/;/g; s/\./,/g'
    mangled sed 's/,/\t/g'
    mangled sed 's/,4,/,4.0,/'
    mangled tr '[:lower:]' '[:upper:]'
    mangled sed '1i Results, of Tuesday\n
5i ,,,'
    # shellcheck disable=SC2016
    mangled awk -F, -v OFS=, '{ t = $4; $4 = $14; $14 = t; print (NR > 1 ? "x" : "note"), $0 }'
    mangled iconv -t UTF-16
}

test_a_cut_off_row_is_reported_and_left_out() {
    copy base banks
    copy other banks
    truncate -s -3 other/banks.csv
    expect 0 "$program" compare base other --format csv
    contains err 'may be cut off'
    equal "$(grep -c 'only in baseline' out)" 1
}

test_the_recorded_gpus_compare() {
    expect 0 "$program" compare "$h100" "$h200"
    grep -qE '^H200 +banks +[01]\.[0-9]+ +(1\.00|0\.99)' out
}

run_tests
