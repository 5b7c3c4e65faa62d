#include "harness/report/summary.h"

#include "harness/base/memory.h"
#include "harness/report/render.h"
#include "harness/report/rules.h"
#include "harness/results/query.h"

#include <stdlib.h>
#include <string.h>

Tally tally_sheet(const Sheet *sheet) {
    Tally tally = {0};
    for (size_t row = 0; row < table_rows(&sheet->rows); row++) {
        tally.with_status[row_status(sheet, row)]++;
        tally.flagged += *table_text(&sheet->rows, row, "flags") != '\0';
    }
    return tally;
}

size_t tally_failures(Tally tally) {
    size_t failures = 0;
    for (int status = 0; status < STATUSES; status++)
        failures += status_is_failure((Status)status) ? tally.with_status[status] : 0;
    return failures;
}

void add_tally(Text *out, Tally tally) {
    text_add(out, "%zu ok", tally.with_status[STATUS_OK]);
    for (int status = STATUS_SKIPPED; status < STATUSES; status++)
        if (tally.with_status[status])
            text_add(out, ", %zu %s", tally.with_status[status], status_names[status]);
    if (tally.flagged)
        text_add(out, ", %zu flagged", tally.flagged);
}

void add_findings(Text *lines, const Sheet *sheet) {
    if (sheet->benchmark->findings)
        sheet->benchmark->findings(sheet, lines);
    for (size_t row = 0; !lines->length && row < table_rows(&sheet->rows); row++)
        if (row_status(sheet, row) == STATUS_SKIPPED)
            text_add(lines, "First skip: %s.\n", sheet_text(sheet, row, "reason"));
    if (lines->length)
        return;
    // A sweep of the user's own may touch none of the benchmark's usual questions.
    const Metric *metric =
        sheet->benchmark->metrics->name ? sheet->benchmark->metrics : common_metrics;
    const Span span = metric_span(sheet, metric->name, "");
    if (span.count)
        text_add(lines, "%s runs from %.4g to %.4g.\n", metric->name, span.least, span.most);
}

double run_median_mhz(const Run *run) {
    double *medians = NULL;
    size_t count = 0;
    for (size_t sheet = 0; sheet < run->sheet_count; sheet++) {
        const Span span = metric_span(&run->sheets[sheet], "sm_mhz", "");
        if (span.count)
            APPEND(medians, count, span.median);
    }
    const double median = estimate_median(medians, count).median;
    free(medians);
    return median;
}

bool runs_have_rows(const Runs *runs, size_t sheet) {
    for (size_t run = 0; run < runs->count; run++)
        if (table_rows(&runs->runs[run].sheets[sheet].rows))
            return true;
    return false;
}

bool same_version(const Run *a, const Run *b, size_t sheet) {
    char *key = format_string("version.%s", a->sheets[sheet].benchmark->name);
    const bool same =
        strtod(info_value(&a->info, key), NULL) == strtod(info_value(&b->info, key), NULL);
    free(key);
    return same || !table_rows(&a->sheets[sheet].rows) || !table_rows(&b->sheets[sheet].rows);
}

size_t summarize_run(Text *out, const Run *run) {
    size_t failures = 0;
    for (const Sheet *sheet = run->sheets; sheet < run->sheets + run->sheet_count; sheet++) {
        if (!table_rows(&sheet->rows))
            continue;
        const Tally tally = tally_sheet(sheet);
        failures += tally_failures(tally);
        text_add(out, "%s: ", sheet->benchmark->name);
        add_tally(out, tally);
        text_add(out, "\n");
        Text lines = {0};
        add_findings(&lines, sheet);
        if (sheet->benchmark->ranking) {
            Table ranking;
            sheet->benchmark->ranking(sheet, &ranking);
            if (table_rows(&ranking))
                render_table(&lines, &ranking, FORMAT_TABLE);
            table_free(&ranking);
        }
        char *rest = lines.bytes;
        for (const char *line; (line = take_line(&rest));)
            text_add(out, "  %s\n", line);
        text_free(&lines);
    }
    add_learned_rule_note(out, run);
    return failures;
}
