#!/usr/bin/env bash
# `smembench rule`, on recorded runs and on stand-ins for other GPUs.
# shellcheck disable=SC2016 # the single quotes hold awk programs
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"
program=$1
recorded=$project/tests/data/format1

keys=(min_cycles load_cycles_per_wavefront store_cycles_per_wavefront group_lanes_4 group_lanes_8
    group_lanes_16 pairs_merge inc_merges)
value() { sed -n "s/^$1,//p" out; }

# has_rule 'VALUE...' ARGUMENT...: the values are those of the keys above.
has_rule() {
    expect 0 "$program" rule "${@:2}" --format csv
    equal "$(for key in "${keys[@]}"; do value "$key"; done | xargs)" "$1"
}

# rewrite FOLDER AWK: a quick run's requests on the H100, with each ok row changed by the program.
# It sees op, stride and cycles, and may set cycles and wavefronts.
rewrite() {
    mkdir "$1"
    cp "$recorded/h100/run.csv" "$1"
    for name in banks pattern; do
        awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; print; next }
            $at["status"] != "ok" || (at["random"] ? $at["random"] : $at["stride"] > 33) { next }
            { op = $at["op"]; stride = at["stride"] ? $at["stride"] : -1
              cycles = $at["cycles_per_request"]; wavefronts = $at["wavefronts"]
              '"$2"'
              $at["cycles_per_request"] = cycles; $at["wavefronts"] = wavefronts; print }' \
            "$recorded/h100/$name.csv" >"$1/$name.csv"
    done
}

test_built_in_rules_say_what_they_rest_on() {
    has_rule '1 1 1 32 16 8 yes yes' --arch sm_90
    equal "$(value evidence)" measured
    has_rule '2 1 1 32 16 8 yes yes' --arch 8.9
    equal "$(value evidence)" inferred
    has_rule '1 2 1 32 16 8 yes no' --arch sm_75
    has_rule '1 1 1 32 16 8 yes yes' --arch sm_100
    equal "$(value evidence)" assumed
}

test_the_recorded_runs_follow_the_built_in_rule() {
    for run in "$recorded/h100" "$recorded/h200"; do
        has_rule '1 1 1 32 16 8 yes yes' "$run"
        equal "$(value agreement) $(value differs_from_built_in) $(value rows)" '1 no 2915'
    done
}

test_another_rule_is_learned_without_counters() {
    rewrite run 'cycles = (cycles < 2 ? 2 : cycles) * (0.97 + 0.06 * rand()); wavefronts = ""'
    has_rule '2 1 1 32 16 8 yes yes' run
    equal "$(value agreement) $(value rows_with_counters)" '1 0'
    contains out 'min_cycles is 2, not 1'
}

test_rows_that_no_rule_explains_are_listed() {
    rewrite run 'if (op == "add" && stride == 7) cycles = 9; if (op == "inc" && stride == 3) wavefronts = 2'
    has_rule '1 1 1 32 16 8 yes yes' run
    equal "$(grep -c ^unexplained out)" 2
    contains out 'banks op=add width=4 stride=7: 9.00 cycles, not 1'
    contains out '2.00 wavefronts counted, 1 predicted'
    [[ $(value agreement) == 0.99* ]]
}

test_what_the_rows_leave_open_is_unknown() {
    rewrite run 'if (op != "load" || $at["width"] != 4) next'
    has_rule '1 1 unknown 32 unknown unknown unknown unknown' run
}

test_an_architecture_from_the_future_is_learned() {
    rewrite run 'if (op ~ /^(load|ldmatrix)/) cycles *= 3'
    sed -i 's/^arch,.*/arch,sm_140/' run/run.csv
    has_rule '1 3 1 32 16 8 yes yes' run
    equal "$(value arch)" sm_140
}

test_the_manual_s_recipe_leaves_an_anonymous_run_that_can_be_read() {
    rewrite rtx4090 ''
    contains rtx4090/run.csv GPU-
    bash -ec "$(grep '^sed -i' "$project/docs/bank-rule.md")"
    lacks rtx4090/run.csv GPU-
    lacks rtx4090/run.csv results/h100
    has_rule '1 1 1 32 16 8 yes yes' rtx4090
    expect 0 "$program" compare "$recorded/h100" rtx4090
}

test_bad_input_is_named() {
    refuses 'either --arch sm_NN or a result folder' "$program" rule
    refuses 'not both' "$program" rule --arch sm_90 "$recorded/h100"
    refuses "unknown architecture 'sm_91'" "$program" rule --arch sm_91
    refuses 'not a result folder' "$program" rule .
    rewrite empty next
    refuses "smembench run banks pattern" "$program" rule empty
    rewrite run 'if (at["index"]) sub(/^lane$/, "lane+", $at["index"])'
    refuses 'index=lane+' "$program" rule run
}

run_tests
