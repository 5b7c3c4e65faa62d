#!/usr/bin/env bash
# Run by scripts/gpu-test.sh, with the build folder.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/../helpers.sh"
program=$1/smembench check=$1/smembench-gpu-check build=$1
every_kernel=$project/tests/gpu/every_kernel.sweep

test_every_kernel_verifies_at_full_size() {
    expect 0 "$program" run --sweep "$every_kernel" --seed 77 -o run
}

test_histograms_are_exact_at_any_length_and_skew() {
    expect 0 "$program" run --preset full --counters off -o run \
        histogram key=u8,u16,u32 bins=2,255 bytes=4,15,17,65537 data=uniform,constant \
        histogram bins=70001,1048575 bytes=40000003 data=zipf,sorted
}

test_time_scales_with_work() {
    expect 0 "$check" scale "$project/tests/gpu/scaling.sweep"
    expect 0 "$program" run histogram bytes=256Mi,512Mi data=uniform strategy=read,lane,packed16 -o run
    column run/histogram.csv time_us |
        awk '{ for (i = 1; i <= 3; i++) if ($(i + 3) < 1.8 * $i || $(i + 3) > 2.2 * $i) exit 1 }'
}

test_memcheck_is_clean() {
    # Finding the largest launch means having launches refused.
    expect 0 compute-sanitizer --error-exitcode 9 --report-api-errors no "$check" verify "$every_kernel"
    contains out 'ERROR SUMMARY: 0 errors'
}

test_racecheck_is_clean() {
    expect 0 compute-sanitizer --error-exitcode 9 --tool racecheck "$check" verify "$every_kernel"
    contains out '0 hazards'
}

test_a_good_point_follows_a_fault_and_a_timeout() {
    expect 1 "$check" run mishap kind=misaligned,none,slow mishap kind=none number=1 --timeout 1s -o run
    equal "$(column run/mishap.csv status)" 'fault ok timeout ok'
    contains run/mishap.csv cudaErrorMisalignedAddress
}

test_a_killed_run_resumes() {
    local rows pid sweep=(run banks 'op=load,store' 'width=4,8' stride=0..99 --resume -o run)
    for rows in 10 150 300; do
        "$program" "${sweep[@]}" &>/dev/null &
        pid=$!
        wait_until has_rows run/banks.csv $rows
        kill -KILL $pid
        wait $pid 2>/dev/null || true
    done
    expect 0 "$program" "${sweep[@]}"
    equal "$(wc -l <run/banks.csv) $(cut -d, -f4-7 run/banks.csv | grep ',ok' | sort -u | wc -l)" '401 400'
}

test_a_neighbour_process_is_noticed() {
    "$program" run banks stride=0..1024 --counters off -o neighbour &>/dev/null &
    wait_until has_rows neighbour/banks.csv 1
    expect 0 "$program" run banks op=load stride=1 --counters off -o run
    kill $!
    wait $! || true
    # Some containers hide other processes from NVML; the run must then not claim that there are none.
    [[ $(info run other_processes) != no ]]
}

test_a_named_metric_becomes_a_column() {
    "$program" doctor --format csv >machine
    grep -qx counters,yes machine || { echo "  not tried: counters cannot be read here" && return; }
    expect 0 "$program" run banks op=load stride=1 --metric sm__warps_launched.sum --counters require -o run
    equal "$(column run/banks.csv sm__warps_launched.sum)" $((32 * $(info run sms)))
    refuses "no metric 'no__such.sum'" "$program" run banks --metric no__such.sum -o other
}

test_a_key_file_is_counted() {
    head -c 100003 /dev/urandom >keys.raw
    expect 0 "$program" run histogram key=u8 data=keys.raw strategy=cub,auto -o run
    equal "$(column run/histogram.csv keys)" '100003 100003'
}

# confirm_fix CYCLES ARGUMENTS...: runs the command that fix prints.
confirm_fix() {
    expect 0 "$program" fix "${@:2}"
    sed -n '/^    smembench run/,$p' out | sed "1s|smembench run|'$program' run -o run|" >measure.sh
    expect 0 bash measure.sh
    equal "$(column run/pattern.csv cycles_per_request | xargs printf '%.0f ')" "$1 "
}

test_the_transpose_fix_holds() {
    confirm_fix '1 1 32 1' --tile 32x32 --element 4 --steps 32 --access store:i,lane --access load:lane,i
}

test_the_ldmatrix_fix_holds() {
    confirm_fix '4 4 32 4' --tile 64x64 --element 2 --steps 16 \
        --access 'store/16:4*i+lane/8,lane%8*8' --access 'ldmatrix.x4:i/4*16+lane%16,i%4*16+lane/16*8'
}

test_the_code_of_layout_runs() {
    local arch
    arch=$("$program" doctor --format csv | sed -n 's/^arch,//p')
    local arguments=(--arch "$arch" --static 3 'a:int[3]' 'b:double[5]' 'c:float4[3800]')
    "$program" layout "${arguments[@]}" --code |
        sed 's|// Your code goes here.|CHECK_ARRAYS(a, b, c)|' >layout.cuh
    nvcc -arch="$arch" -I. "$project/tests/gpu/layout_main.cu" -o main
    expect 0 "$program" layout "${arguments[@]}" --format csv
    equal "$(./main)" "right, blocks $(column out blocks_per_sm | cut -d' ' -f1)"
}

test_the_installed_program_measures() {
    cmake --install "$build" --prefix "$PWD/prefix" >/dev/null
    expect 0 prefix/bin/smembench run --sweep prefix/share/smembench/sweeps/strides.sweep --device all -o run
    contains out 'banks: 67 ok'
    [[ -s run/gpu0/banks.csv ]]
}

run_tests
