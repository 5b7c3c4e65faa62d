#!/usr/bin/env bash
# report, through the real gnuplot.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"
program=$1
h100=$project/tests/data/format1/h100 h200=$project/tests/data/format1/h200

small_run() {
    mkdir -p "$1"
    cp "$h100"/{run,init}.csv "$1"
}

test_every_benchmark_has_figures_in_every_format() {
    local name script
    expect 0 "$program" report "$h100" "$h200" --published -o report
    for name in $("$program" list --format csv | tail -n +2 | cut -d, -f1); do
        compgen -G "report/$name-*.gp" >/dev/null || fail "no figure of $name"
        contains report/index.html "<h2 id=\"$name\">"
    done
    for script in report/*.gp; do
        xmllint --noout --nonet "${script%.gp}.svg"
        equal "$(head -c 4 "${script%.gp}.pdf") $(head -c 4 "${script%.gp}.png" | tail -c 3)" '%PDF PNG'
    done
    contains report/banks-stride.svg H200
    contains report/banks-stride.svg predicted
    contains report/index.html 'github.com/caps-tum/mt4g'
    contains report/banks-published1.svg 'published by others'
    lacks report/index.html 'src="http'
}

test_the_data_is_the_measurement_and_the_script_redraws_it() {
    small_run run
    expect 0 "$program" report run -o report --size column
    contains report/init-value.dat "32 $(column run/init.csv cycles | cut -d' ' -f1) "
    contains report/init-value.svg 'width="336"'
    lacks report/index.html published
    mv report/init-value.svg drawn.svg
    (cd report && gnuplot init-value.gp)
    cmp drawn.svg report/init-value.svg
}

test_a_sweep_outside_the_usual_figures_still_gets_one() {
    small_run run
    sed -i -n '1p; /,256,ok/p' run/init.csv
    expect 0 "$program" report run -o report
    contains report/init-sweep.svg clear_words
}

test_labels_and_paths_stay_text() {
    local label number=0 runs=()
    # shellcheck disable=SC2016
    for label in '`touch ran`' $'\';system("touch ran")#' '<script>&]]>%s\134' $'\001\377 é@x_1^2' "$(printf 'é`%.0s' {1..600})"; do
        number=$((number + 1))
        runs+=("|touch ran $number")
        mkdir "${runs[-1]}"
        cp "$h100"/{run,transpose}.csv "${runs[-1]}"
        { grep -v '^label,' "$h100/run.csv" && printf 'label,"%s"\n' "${label//\"/\"\"}"; } >"${runs[-1]}/run.csv"
    done
    echo 'system "touch ran"' >.gnuplot
    HOME=$PWD expect 0 "$program" report "${runs[@]}" -o '<touch ran'
    equal "$(find . -name ran)" ''
    mv '<touch ran' report
    xmllint --noout --nonet report/*.svg
    # shellcheck disable=SC2016
    contains report/transpose-square.svg '`touch ran`'
    lacks report/index.html '<script>'
    awk 'length > 1000 { exit 1 }' report/*.gp
}

test_a_figure_that_cannot_be_written_fails_the_report() {
    small_run run
    mkdir -p report/init-value.png
    expect 1 "$program" report run -o report
    contains err 'cannot write report/init-value.png'
    equal "$(find report -name '*.part')" ''
}

run_tests
