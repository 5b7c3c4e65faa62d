#include "harness/report/summary.h"

#include "harness/report/render.h"

#include <string.h>

Tally tally_sheet(const Sheet *sheet) {
    Tally tally = {0};
    for (size_t row = 0; row < table_rows(&sheet->rows); row++) {
        tally.with_status[find_word(status_names, table_text(&sheet->rows, row, "status"))]++;
        tally.flagged += *table_text(&sheet->rows, row, "flags") != '\0';
    }
    return tally;
}

size_t tally_failures(Tally tally) {
    return tally.with_status[STATUS_WRONG] + tally.with_status[STATUS_FAULT] +
           tally.with_status[STATUS_TIMEOUT];
}

void add_tally(Text *out, Tally tally) {
    text_add(out, "%zu ok", tally.with_status[STATUS_OK]);
    for (int status = STATUS_SKIPPED; status < STATUSES; status++)
        if (tally.with_status[status])
            text_add(out, ", %zu %s", tally.with_status[status], status_names[status]);
    if (tally.flagged)
        text_add(out, ", %zu flagged", tally.flagged);
}

static void add_first_skip(Text *lines, const Table *rows) {
    for (size_t row = 0; row < table_rows(rows); row++)
        if (strcmp(table_text(rows, row, "status"), "skipped") == 0) {
            text_add(lines, "First skip: %s.\n", table_text(rows, row, "reason"));
            return;
        }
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
        sheet->benchmark->findings(&sheet->rows, &lines);
        if (!lines.length)
            add_first_skip(&lines, &sheet->rows);
        if (sheet->benchmark->ranking) {
            Table ranking;
            sheet->benchmark->ranking(&sheet->rows, &ranking);
            if (table_rows(&ranking))
                render_table(&lines, &ranking, FORMAT_TABLE);
            table_free(&ranking);
        }
        char *rest = lines.bytes;
        for (const char *line = strsep(&rest, "\n"); line && *line; line = strsep(&rest, "\n"))
            text_add(out, "  %s\n", line);
        text_free(&lines);
    }
    return failures;
}
