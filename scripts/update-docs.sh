#!/usr/bin/env bash
# Writes the manual's tables of figures again from results/.
#   update-docs.sh [--check] PROGRAM
# Such a table stands between the lines "<!-- smembench ARGUMENTS -->" and "<!-- end -->". With
# --check nothing is written, and a table that is out of date is shown and fails the run.
set -euo pipefail
check=no
if [[ ${1-} == --check ]]; then
    check=yes
    shift
fi
program=$(realpath "${1:?usage: update-docs.sh [--check] PROGRAM}")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

regenerate() {
    local line inside=no
    while IFS= read -r line; do
        [[ $line != '<!-- end -->' ]] || inside=no
        [[ $inside == yes ]] || printf '%s\n' "$line"
        if [[ $line =~ ^'<!-- smembench '(.*)' -->'$ ]]; then
            inside=yes
            echo
            # xargs takes the quotes off without running anything.
            xargs "$program" <<<"${BASH_REMATCH[1]}" || return 1
            echo
        fi
    done <"$1"
    [[ $inside == no ]]
}

status=0
while IFS= read -r page; do
    if ! fresh=$(regenerate "$page"); then
        echo "$page: a table cannot be made, or has no end line" >&2
        status=1
    elif [[ $check == no ]]; then
        printf '%s\n' "$fresh" >"$page"
    elif ! diff -u "$page" - <<<"$fresh"; then
        echo "$page is out of date; run scripts/update-docs.sh" >&2
        status=1
    fi
done < <(grep -l '^<!-- smembench ' README.md docs/*.md bench/*/README.md)
exit $status
