#!/usr/bin/env bash
# The manual against the program and the recorded runs.
set -u
# shellcheck source=tests/helpers.sh
source "$(dirname "$0")/helpers.sh"
program=$1

test_the_tables_are_those_of_the_recorded_runs() {
    "$project/scripts/update-docs.sh" --check "$program"
}

test_a_stale_table_is_caught_and_mended() {
    mkdir -p scripts docs bench/x
    cp "$project/scripts/update-docs.sh" scripts
    touch README.md bench/x/README.md
    printf '%s\n' '<!-- smembench list --format md -->' stale '<!-- end -->' after >docs/page.md
    expect 1 scripts/update-docs.sh --check "$program"
    expect 0 scripts/update-docs.sh "$program"
    contains docs/page.md '| banks |'
    contains docs/page.md after
    lacks docs/page.md stale
}

test_links_lead_to_files() {
    local page target
    for page in "$project"/{README,docs/*,bench/*/README,examples/*/README}.md; do
        while IFS= read -r target; do
            [[ -e ${page%/*}/$target ]] || fail "$page links to $target, which does not exist"
        done < <({ grep -oE '\]\([^):#]+[)#]' "$page" || true; } | sed -E 's/^..|.$//g')
    done
}

run_tests
