#!/usr/bin/env bash
# compare, on the recorded runs and on copies of them that are changed or mangled.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"
program=$1
data=$project/tests/data/format1
h100=$data/h100 h200=$data/h200

# copy FOLDER BENCHMARK...
copy() {
    mkdir "$1"
    for name in run "${@:2}"; do cp "$h100/$name.csv" "$1"; done
}

# scale FILE COLUMN FACTOR ROW_PATTERN
scale() {
    awk -F, -v OFS=, -v name="$2" -v factor="$3" -v rows="$4" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i }
        NR > 1 && $0 ~ rows && $at != "" { $at = factor == "none" ? "" : $at * factor } 1' "$1" >scaled && mv scaled "$1"
}

# scale_all FOLDER COLUMN FACTOR: in every measured row that has the column.
scale_all() {
    local file
    for file in "$1"/*.csv; do
        if head -n 1 "$file" | grep -q ",$2,"; then scale "$file" "$2" "$3" ',ok,'; fi
    done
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

test_two_quick_runs_pass_both_ways() {
    expect 0 "$program" compare "$data/quick-1" "$data/quick-2" --fail-over 5 --require-all
    equal "$(head -n 1 out)" 'The gate passed'
    expect 0 "$program" compare "$data/quick-2" "$data/quick-1" --fail-over 5
    lacks err 'different cards'
}

# Every figure gets 6% slower at once, and the rows that pass are those that are known to move.
test_6_percent_trips_every_steady_figure() {
    local name
    cp -r "$data/quick-1" slow
    for name in bytes_per_clock_sm gb_per_s; do scale_all slow $name 0.9434; done
    for name in cycles_per_request cycles_per_word latency_cycles launch_us; do scale_all slow $name 1.06; done
    expect 1 "$program" compare "$data/quick-1" slow --fail-over 5 --format csv
    equal "$(awk -F, 'NR > 1 && $5 != $6 && $NF != "slower" { print $2, $4 }' out | sort | uniq -c | xargs)" \
        '24 alloc launch_us 3 histogram gb_per_s 1 storage cycles_per_word'
}

test_the_noise_of_a_launch_has_a_limit() {
    copy base alloc
    copy slow alloc
    scale slow/alloc.csv launch_us 1.2 ',static,1024,'
    expect 1 "$program" compare base slow --fail-over 5
}

test_an_unrelated_edit_hides_no_slowdown() {
    copy base atomics
    copy other atomics
    scale other/atomics.csv cycles_per_request 1.06 ',global,u32,add,used,1,'
    sed -i 's/^counters,.*/counters,no/; s/^kernels_hash,.*/kernels_hash,0x1/' other/run.csv
    expect 1 "$program" compare base other --fail-over 5
}

# with_ratios FOLDER LOWEST HIGHEST: as if further processes had timed the cycles of its atomics so.
with_ratios() {
    sed -i "1s/\$/,processes,cycles_per_request_min_ratio,cycles_per_request_max_ratio/; 2,\$s/\$/,8,$2,$3/" "$1/atomics.csv"
}

test_a_change_counts_only_beyond_what_both_runs_saw_in_other_processes() {
    local case base_low base_high low high status
    for case in '1 1 1 1 1' '1 1.08 1 1 0' '1 1 0.92 1 0' '0.8 1 1 1.2 1' '1 1.03 0.97 1 1' '1 1.04 0.96 1 0'; do
        read -r base_low base_high low high status <<<"$case"
        rm -rf base other
        copy base atomics
        copy other atomics
        scale other/atomics.csv cycles_per_request 1.1 ',global,u32,add,used,1,'
        with_ratios base "$base_low" "$base_high"
        with_ratios other "$low" "$high"
        expect "$status" "$program" compare base other --fail-over 5
    done
}

test_beside_cycles_the_clock_is_judged_and_not_the_time() {
    copy base banks
    copy longer banks
    scale longer/banks.csv time_us 2.2 ,ok,
    scale longer/banks.csv sm_mhz 0.9 ,load,4,7,
    expect 0 "$program" compare base longer --fail-over 5
    copy slower banks
    scale slower/banks.csv sm_mhz 0.94 ,ok,
    expect 1 "$program" compare base slower --fail-over 5 --format csv
    equal "$(grep -c ',sm_mhz,.*,slower' out)" 780
}

test_an_incomplete_run_fails_the_gate() {
    copy base banks
    copy stopped banks
    sed -i 's/^complete,.*/complete,no/' stopped/run.csv
    expect 1 "$program" compare base stopped --fail-over 5 --select 'banks stride=1'
    contains out 'is incomplete: it was stopped with 780 of its 5917 points'
    expect 1 "$program" compare stopped base --fail-over 5
    contains err 'is incomplete'
    copy cut banks
    sed -i '35,$d' cut/banks.csv
    expect 1 "$program" compare base cut --fail-over 5
    contains out '33 of its 5917 points, so rows or files were lost'
    expect 1 "$program" compare cut base --fail-over 5
}

# shard FOLDER NUMBER: every second point of banks.
shard() {
    mkdir -p "$1"
    sed "s/^shard,.*/shard,$2 of 2/; s/^points,.*/points,390/" "$h100/run.csv" >"$1/run.csv"
    awk -v number="$2" 'NR == 1 || NR % 2 == number % 2' "$h100/banks.csv" >"$1/banks.csv"
}

# two_sharded_runs OLD1 OLD2 NEW1 NEW2: the last shard is twice as slow.
two_sharded_runs() {
    shard "$1" 1 && shard "$2" 2 && shard "$3" 1 && shard "$4" 2
    scale "$4/banks.csv" cycles_per_request 2 ,ok,
}

test_shards_of_two_runs_never_join() {
    local layout
    for layout in 'old/1 old/2 new/1 new/2' 'run1/shard1 run1/shard2 run2/shard1 run2/shard2' \
        'old1 old2 new1 new2' 'x/a x/b y/a y/b' 'p0/gpu0 p1/gpu0 q0/gpu0 q1/gpu0'; do
        # shellcheck disable=SC2086
        set -- $layout
        two_sharded_runs "$@"
        expect 1 "$program" compare "$1" "$4" "$3" "$2" --fail-over 5
        contains out 'slower in 390 figures'
        lacks out incomplete
        expect 0 "$program" compare "$3" "$4" "$1" "$2" --fail-over 5 --require-all
        expect 1 "$program" compare "$1" "$3" "$4" --fail-over 5
        contains out '#1 is incomplete: it lacks shard 2 of 2.'
        expect 1 "$program" compare "$1" "$2" "$3" --fail-over 5
        contains out '#2 is incomplete: it lacks shard 2 of 2.'
        expect 0 "$program" table "$1" "$4"
        contains out 'lacks shard 1 of 2'
    done
    expect 1 "$program" compare old new --fail-over 5
    contains out 'slower in 390 figures'
}

test_shards_that_could_join_two_ways_need_labels() {
    two_sharded_runs a b c d
    expect 1 "$program" compare a d c b --fail-over 5
    equal "$(grep -c '^H100.*lacks shard . of 2.$' out)" 5
    contains err LABEL=DIR
    expect 1 "$program" compare old=a new=d new=c old=b --fail-over 5
    contains out 'new is more than 5% slower in 390 figures'
    refuses 'only one run' "$program" compare a b
}

test_a_changed_untimed_result_fails_the_gate() {
    local format
    copy base pitfalls occupancy
    copy wrong pitfalls occupancy
    expect 0 "$program" compare base wrong --fail-over 0 --require-all --select pitfalls
    # How many outputs a race spoils is chance.
    sed -i -E '/no_barrier/s/,silently wrong,[0-9]+,/,silently wrong,1,/' wrong/pitfalls.csv
    contains wrong/pitfalls.csv ',silently wrong,1,'
    expect 0 "$program" compare base wrong --fail-over 0 --require-all --select pitfalls
    sed -i '/,fixed,/s/,right,/,wrong,/' wrong/pitfalls.csv
    expect 1 "$program" compare base wrong --fail-over 0 --require-all
    contains out 'differs in 11 untimed results'
    grep -qE 'pitfalls +33 +0 +0 +0 +11 ' out
    for format in table md csv json; do
        expect 0 "$program" compare base wrong --format $format
        contains out 'outcome: wrong, was right'
    done
    copy fewer pitfalls occupancy
    sed -i '/,resident,default,14336,/s/,15,15,/,14,15,/' fewer/occupancy.csv
    expect 1 "$program" compare base fewer --fail-over 50
    contains out 'blocks_observed: 14, was 15'
    expect 1 "$program" compare fewer base --require-all
}

test_a_skipped_point_or_another_version_is_no_pass() {
    copy base banks init
    copy skips banks init
    sed -i '/,load,4,2,/s/,ok,/,skipped,/' skips/banks.csv
    expect 1 "$program" compare base skips --fail-over 50
    contains out 'skipped 1 point that the baseline measured'
    sed -i 's/^gpu,.*/gpu,Smaller/' skips/run.csv
    expect 0 "$program" compare base skips --fail-over 50
    copy newer banks init
    sed -i 's/^version.init,.*/version.init,9/' newer/run.csv
    expect 1 "$program" compare base newer --fail-over 50
    contains out 'ran another version of init'
    expect 0 "$program" compare base newer --fail-over 50 --select banks
}

test_an_edited_kernel_may_take_other_registers() {
    local run
    for run in base other; do
        copy $run
        sed -i 's/^format,.*/format,2/; s/^points,.*/points,1/' $run/run.csv
        printf '%s\n' benchmark,column,role,type,title,unit,better,basis,default,choices mine,N,axis,number,,,,,1, \
            mine,{registers,shared_bytes,blocks_per_sm},metric,number,Title,,,,, >$run/columns.csv
        printf '%s\n' N,status,time_us,registers,shared_bytes,blocks_per_sm 1,ok,100,32,1024,8 >$run/mine.csv
    done
    sed -i 's/,32,1024,/,30,1056,/' other/mine.csv
    expect 0 "$program" compare base other --fail-over 5
    sed -i 's/,8$/,7/' other/mine.csv
    expect 1 "$program" compare base other --fail-over 5
}

test_the_stored_h200_runs_pass_in_any_order() {
    local base other stored=$project/tests/data/format2/h200-quick
    for base in 1 3 4; do
        other=$((base == 1 ? 3 : base == 3 ? 4 : 1))
        expect 0 "$program" compare "$stored-$base" "$stored-$other" "$stored-$((8 - base - other))" --fail-over 5 --require-all
    done
}

test_untimed_results_of_real_runs_agree() {
    local run
    for run in "$h200" "$project"/results/h?00 "$project/tests/data/h100-again"; do
        expect 0 "$program" compare "$h100" "$run" --format csv
        equal "$(grep -c ',changed$' out || true)" 0
    done
}

test_every_run_must_have_been_compared() {
    copy base banks
    copy other init
    sed -i 's/^points,.*/points,60/' other/run.csv
    expect 1 "$program" compare base base other --fail-over 5
    contains out '#3 has no point in common with the baseline'
}

test_a_smaller_run_passes_unless_all_is_required() {
    copy base banks init
    copy fewer banks
    sed -i 's/^points,.*/points,780/' fewer/run.csv
    expect 0 "$program" compare base fewer --fail-over 5
    contains err "lacks 60 of the baseline's points"
    contains out "lacks 60 of the baseline's points"
    expect 1 "$program" compare base fewer --fail-over 5 --require-all
    contains out 'required and missing: 15 of 60'
    expect 1 "$program" compare base fewer --require-all
    expect 0 "$program" compare base fewer --require-all --select banks
    expect 0 "$program" compare fewer base --require-all
    cp -r fewer blank
    scale blank/banks.csv latency_cycles none ',load,4,7,'
    expect 1 "$program" compare fewer blank --require-all
    grep -qE 'stride=7 +only in baseline +latency_cycles' out
}

test_any_failed_point_fails_the_gate() {
    local status
    copy base banks
    sed -i '/,load,4,2,/d' base/banks.csv
    for status in wrong fault timeout error; do
        copy $status banks
        sed -i "/,load,4,2,/s/,ok,/,$status,/" $status/banks.csv
        expect 1 "$program" compare base $status --fail-over 5
        grep -qE "stride=2 +failed +$status" out
    done
    expect 0 "$program" compare wrong base --fail-over 5
    contains err 'has failed points (1)'
    sed -i 's/^version.banks,.*/version.banks,7/' wrong/run.csv
    expect 1 "$program" compare base wrong --fail-over 5
}

test_what_tripped_the_gate_comes_first() {
    copy base banks
    copy other banks
    scale other/banks.csv cycles_per_request 0.5 ',store,'
    scale other/banks.csv cycles_per_request 1.06 ',load,4,7,'
    expect 1 "$program" compare base other --fail-over 5
    equal "$(head -n 1 out)" 'The gate failed'
    grep -m 1 stride= out | grep -q 'op=load width=4 stride=7 .*slower'
    expect 1 "$program" compare base other --fail-over 5 --format csv
    sed -n 2p out | grep -q 'stride=7,cycles_per_request,.*slower'
    expect 0 "$program" compare base other --fail-over 5 --select 'banks op=store' --select 'banks stride=1..6'
    refuses strid "$program" compare base other --select 'banks strid=1'
}

test_flags_and_cards_are_shown() {
    expect 1 "$program" compare "$data/mixed" "$data/mixed-busy-gpu" --fail-over 5 --all
    contains err 'flagged shared_gpu'
    grep -q ' slower$' out
    equal "$(grep ' slower$' out | grep -vc shared_gpu || true)" 0
    expect 0 "$program" compare "$data/mixed-busy-gpu" "$data/mixed" --format csv
    contains out baseline:shared_gpu
    expect 0 "$program" compare "$data/mixed" "$data/mixed-busy-gpu" --format latex
    contains out 'A star marks a value flagged'
    lacks out 'per\_'
    expect 0 "$program" compare "$data/mixed" "$data/quick-1"
    contains err 'different cards of one model'
}

test_a_shrunk_row_is_never_at_the_size_asked_for() {
    expect 0 "$program" compare "$data/quick-1" "$data/low-memory" --format csv
    equal "$(grep 'bytes=1073741824 ' out | grep -vc 'only in baseline' || true)" 0
    grep -q 'bytes=268435456 .*strategy=auto .*, shrunk from bytes=1073741824.*only in run' out
    grep -q 'element=8 rows=4096 cols=8192 variant=tile, shrunk from rows=8192' out
    expect 0 "$program" compare "$data/low-memory" "$data/low-memory" --format csv --select histogram
    grep -q 'shrunk from.*same' out
    expect 0 "$program" table "$data/low-memory"
    lacks out '1 GiB'
}

test_unknown_benchmarks_and_columns_are_never_passed_over() {
    local run
    for run in base other; do
        copy $run banks
        sed '1s/latency_cycles/novelty/g; s/^banks,/novel,/' $run/banks.csv >$run/novel.csv
        sed -i '1s/$/,extra/; 2,$s/$/,5/' $run/banks.csv
    done
    scale other/banks.csv extra 2 ',load,4,7,'
    expect 0 "$program" compare base other --fail-over 5
    contains err 'extra (changed in 1 of 780 points)'
    contains err novelty
    scale other/novel.csv time_us 1.1 ',load,4,7,'
    expect 1 "$program" compare base other --fail-over 5
    sed -i 's/,ok,/,fault,/' other/novel.csv
    rm base/novel.csv
    expect 1 "$program" compare base other --fail-over 5
    contains out '780 failed points'
}

test_sources_are_compared_benchmark_by_benchmark() {
    copy base banks init
    copy other banks init
    printf 'hash.banks,0x1\nhash.init,0x2\n' >>base/run.csv
    printf 'hash.banks,0x1\nhash.init,0x3\n' >>other/run.csv
    sed -i 's/^kernels_hash,.*/kernels_hash,0x1/' other/run.csv
    expect 0 "$program" compare base other
    grep -q 'sources differ .* for init\.$' err
    expect 0 "$program" compare base other --select banks
    lacks err 'sources differ'
    echo method,1 >>other/run.csv
    expect 0 "$program" compare base other
    contains err 'only one records its machine code'
    echo method,1 >>base/run.csv
    expect 0 "$program" compare base other
    grep -q 'machine code differs .* for init\.$' err
}

test_rules_that_differ_are_shown() {
    copy base banks
    copy other banks
    awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "cycles_per_request") at = i }
        NR > 1 && $at != "" && $at < 2 { $at = 2 } 1' base/banks.csv >other/banks.csv
    expect 0 "$program" compare base other --select 'banks stride=32'
    grep -qE '^min_cycles +1 +2$' out
    expect 0 "$program" compare base base
    lacks out 'Bank rules'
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
    contains out '& =1+1 \textbackslash{}x \& \textless{}b\textgreater{}\textbar{}\_\% '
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
