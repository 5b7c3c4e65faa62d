#!/usr/bin/env bash
# The real supervisor and worker, on the stand-in GPU.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"
program=$1
export LD_LIBRARY_PATH=${program%/*}

test_a_run_has_the_documented_shape() {
    expect 0 "$program" run fates number=3,5 --raw --seed 9 --label '=a, "b"' -o run
    equal "$(head -n 2 run/fates.csv)" 'benchmark,gpu,arch,number,fate,status,reason,samples,time_us,time_us_lo,time_us_hi,sm_mhz,flags,rate,counted,rate_margin,processes,time_us_min_ratio,time_us_max_ratio,rate_min_ratio,rate_max_ratio
fates,Stand-in,sm_90,3,fine,ok,,7,100,100,100,1000,,10,3,0,2,1,1,1,1'
    equal "$(wc -l <run/fates.samples.csv)" 15
    equal "$(info run format) $(info run seed) $(info run counters) $(info run complete) $(info run driver)" '2 9 yes yes NVIDIA 1.2.3'
    equal "$(info run label)" "\"'=a, \"\"b\"\"\""
    equal "$(info run min_samples) $(info run max_samples) $(info run time_cap_ms)" '7 200 50'
    [[ $(info run seconds.fates) && $(info run kernels_hash) == 0x* ]]
    equal "$(cd run && shopt -s dotglob && echo *)" 'columns.csv fates.csv fates.samples.csv run.csv'
    contains out 'The best rate is 10.'
}

test_a_point_that_moves_is_timed_in_more_processes() {
    expect 0 "$program" run fates fate=fine,moves,skip -o run
    equal "$(column run/fates.csv processes)|$(column run/fates.csv rate)" '2 4 |10 10 '
    equal "$(column run/fates.csv time_us_min_ratio)|$(column run/fates.csv time_us_max_ratio)" '1 0.92 |1 1.25 '
    equal "$(column run/fates.csv rate_min_ratio)|$(column run/fates.csv rate_max_ratio)" '1 0.8 |1 1.087 '
    expect 0 "$program" run fates fate=fine,moves --processes 3 -o three
    equal "$(column three/fates.csv processes)" '3 3'
    expect 0 "$program" run fates fate=stirs -o little
    equal "$(column little/fates.csv processes)" 3
    refuses --processes "$program" run --processes 0
}

test_a_failure_in_a_further_process_fails_the_point() {
    expect 1 "$program" run fates fate=flaky,fine -o run
    equal "$(column run/fates.csv status)|$(column run/fates.csv rate)|$(column run/fates.csv processes)" 'fault ok| 10| 2'
    contains run/fates.csv 'in a further process: cudaErrorIllegalAddress'
}

test_each_failure_costs_one_point() {
    local fate sweep=()
    for fate in wrong idle later_wrong fault crash hang; do
        sweep+=(fates "fate=$fate" fates "number=${#sweep[@]}")
    done
    expect 1 "$program" run "${sweep[@]}" --timeout 2s -o run
    equal "$(column run/fates.csv status)" 'wrong ok wrong ok wrong ok fault ok fault ok timeout ok'
    equal "$(column run/fates.csv counted)" ' 0  4  8  12  16  20'
    equal "$(column run/fates.csv time_us)" ' 100  100  100  100  100  100'
    contains run/fates.csv 'output 0 is 8, expected 7'
    contains run/fates.csv cudaErrorIllegalAddress
    contains run/fates.csv 'signal 9'
    contains out '6 ok, 3 wrong, 2 fault, 1 timeout'
}

test_a_point_that_cannot_be_loaded_costs_neither_the_worker_nor_the_counters() {
    STANDIN_TRACE=1 expect 1 "$program" run fates number=1,2 fate=unloadable,fine --processes 1 -o run
    equal "$(column run/fates.csv status)|$(column run/fates.csv counted)" 'error ok error ok| 1  2'
    equal "$(grep -c preparing err)" 1
    contains err 'preparing 4 points from number 1'
    contains out '2 ok, 2 error'
}

test_skips_have_reasons_and_are_no_failures() {
    expect 0 "$program" run fates fate=skip,huge,fine -o run
    equal "$(column run/fates.csv status)" 'skipped skipped ok'
    equal "$(column run/fates.csv counted)" '  1'
    contains run/fates.csv '"this, ""quoted"", needs sm_1000'
    contains run/fates.csv cudaErrorMemoryAllocation
}

test_noisy_and_throttled_points_are_kept_and_flagged() {
    STANDIN_REASONS=0x4 expect 0 "$program" run fates fate=noisy,fine -o hot
    equal "$(column hot/fates.csv flags)" 'noisy throttled throttled'
    STANDIN_REASONS=0x1 expect 0 "$program" run fates -o idle
    equal "$(column idle/fates.csv flags)" ''
}

test_company_on_the_gpu_is_recorded() {
    STANDIN_PROCESSES=2 STANDIN_MIG=1 STANDIN_DISPLAY_AND_MPS=1 expect 0 "$program" run -o run
    equal "$(info run other_processes) $(info run mig) $(info run mps) $(info run watchdog)" 'yes yes yes yes'
    equal "$(column run/fates.csv flags)" shared_gpu
    expect 0 "$program" run -o alone
    equal "$(info alone other_processes) $(info alone mig) $(info alone mps) $(info alone watchdog)" 'no no no no'
}

test_other_mig_instances_are_no_company() {
    STANDIN_MIG=1 STANDIN_OTHER_INSTANCES=3 expect 0 "$program" run -o run
    equal "$(info run other_processes)|$(column run/fates.csv flags)" 'no|'
}

test_a_gate_that_opens_early_is_lengthened_or_the_point_flagged() {
    STANDIN_QUEUE_US=900 expect 0 "$program" run -o slow
    equal "$(info slow gate_held)|$(column slow/fates.csv flags)|$(column slow/fates.csv samples)" 'yes||7'
    STANDIN_QUEUE_US=90000 expect 0 "$program" run fates number=1,2 -o stuck
    equal "$(info stuck gate_held) $(column stuck/fates.csv flags) $(grep -c ungated err)" 'no ungated ungated 1'
    contains stuck/fates.csv 'the host took over 12 ms'
    CUDA_LAUNCH_BLOCKING=1 STANDIN_QUEUE_US=90000 expect 0 "$program" run -o blocking
    contains blocking/run.csv 'CUDA_LAUNCH_BLOCKING is set'
}

test_timing_waits_until_freed_memory_is_cleared() {
    expect 0 "$program" run fates number=1..3 fate=large,fine --counters off -o run
    equal "$(column run/fates.csv time_us)" '100 100 100 100 100 100'
}

test_a_cold_point_takes_as_long_whatever_ran_before_it() {
    expect 0 "$program" run fates number=1..4 fate=cold --counters off -o run
    equal "$(column run/fates.csv time_us)" '5 5 5 5'
}

test_a_counter_that_the_chip_lacks_costs_only_its_column() {
    STANDIN_LACKS=standin.sum expect 0 "$program" run fates number=1..200 --metric a.sum --counters require -o run
    equal "$(column run/fates.csv counted | wc -w) $(column run/fates.csv a.sum | wc -w)" '0 200'
    equal "$(info run counters) $(info run counters_missing) $(grep -c 'has no counter' err)" 'yes standin.sum 1'
}

test_the_run_goes_on_without_counters() {
    local how
    for how in refused crash; do
        STANDIN_COUNTERS=$how expect 0 "$program" run fates number=1,2 fate=fine -o $how
        equal "$(column $how/fates.csv counted)|$(column $how/fates.csv rate)" ' |10 10'
        equal "$(grep -c 'without counters' err) $(info $how counters)" '1 no'
        STANDIN_COUNTERS=$how expect 1 "$program" run --counters require -o required
        [[ ! -e required ]]
    done
    contains refused/run.csv 'the stand-in refuses them'
    STANDIN_COUNTERS=lost expect 0 "$program" run fates number=1..900 -o lost
    equal "$(column lost/fates.csv counted | wc -w) $(column lost/fates.csv rate | wc -w) $(info lost counters)" '834 900 partly'
}

test_a_crash_under_the_profiler_costs_only_counters() {
    expect 0 "$program" run fates number=1,2 fate=profiler_crash,fine -o run
    equal "$(column run/fates.csv counted)|$(column run/fates.csv flags)" ' 1  2|uncounted  uncounted '
}

test_named_metrics_become_columns() {
    expect 0 "$program" run fates number=4 --metric a.sum --metric b.avg -o run
    equal "$(column run/fates.csv a.sum) $(column run/fates.csv b.avg)" '1008 1008'
    refuses "no metric 'unknown.sum'" "$program" run --metric unknown.sum -o other
    [[ ! -e other ]]
}

test_each_way_of_having_no_gpu_is_told_apart() {
    STANDIN_DRIVER=none expect 3 "$program" run -o run
    contains err 'no NVIDIA driver'
    STANDIN_DRIVER=old expect 3 "$program" run -o run
    contains err 'driver is too old: it supports CUDA 11.4'
    STANDIN_DRIVER=empty expect 3 "$program" doctor
    contains err 'shows no GPU'
    expect 3 "$program" run --device 2 -o run
    contains err 'choose from 0 to 1'
    [[ ! -e run ]]
    expect 0 "$program" doctor --format csv
    contains out 'counters,yes'
}

test_every_gpu_gets_a_folder() {
    expect 0 "$program" run --device all -o run
    equal "$(info run/gpu0 pci), $(info run/gpu1 pci)" 'PCI 0000:00:00.0, PCI 0000:01:00.0'
}

test_shards_cover_a_sweep_once_and_read_as_one_run() {
    local shard
    for shard in 1 2 3; do
        expect 0 "$program" run fates number=1..10 --shard $shard/3 -o part$shard
    done
    equal "$(column part2/fates.csv number)" '2 5 8'
    expect 0 "$program" run fates number=1..10 -o whole
    expect 0 "$program" compare whole part3 part1 part2 --format csv
    equal "$(column out verdict)" 'same same same same same same same same same same'
    expect 0 "$program" report part1 part2 part3 -o report
    contains report/index.html '10 ok'
}

test_a_terminal_gets_a_bar_with_time_left() {
    script -qec "'$program' run fates number=1..40 fate=slow -o run" out </dev/null >/dev/null
    grep -qE '\[#+ +\] [0-9]+/40 fates, [0-9.]+ s left' out
}

run_tests
