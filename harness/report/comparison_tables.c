#include "harness/report/comparison_tables.h"

#include "harness/base/memory.h"
#include "harness/report/summary.h"

#include <math.h>
#include <stdlib.h>

static void add_fixed(Table *table, double value, int decimals) {
    if (isfinite(value))
        table_add(table, "%.*f", decimals, value);
    else
        table_add_blanks(table, 1);
}

static void add_place(Table *table, const Runs *runs, const Change *change) {
    table_add(table, "%s", runs->runs[change->run].name);
    table_add(table, "%s", runs->runs[0].sheets[change->sheet].benchmark->name);
}

static Table list_changes(const Runs *runs, const Change *changes, size_t count, bool with_values) {
    Table table = table_create(with_values ? "run,benchmark,point,metric,#baseline,#value,#speedup,"
                                             "#per_clock_sm,#noise_percent,verdict"
                                           : "run,benchmark,point,verdict");
    for (size_t i = 0; i < count; i++) {
        const Change *change = &changes[i];
        add_place(&table, runs, change);
        table_add(&table, "%s", change->point);
        if (with_values) {
            table_add(&table, "%s", change->metric);
            table_add_number(&table, change->baseline);
            table_add_number(&table, change->value);
            add_fixed(&table, change->absolute, 3);
            add_fixed(&table, change->per_clock, 3);
            add_fixed(&table, 100 * change->noise, 1);
        }
        table_add(&table, "%s", verdict_names[change->verdict]);
    }
    return table;
}

static Table list_runs(const Runs *runs) {
    static const char *const keys[] = {"gpu", "arch", "driver", "toolkit", "sms"};
    Table table = table_create("run,gpu,arch,driver,toolkit,#sms,#sm_mhz");
    for (const Run *run = runs->runs; run < runs->runs + runs->count; run++) {
        table_add(&table, "%s%s", run->name, run == runs->runs ? " (baseline)" : "");
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            table_add(&table, "%s", info_value(&run->info, keys[i]));
        add_fixed(&table, run_median_mhz(run), 0);
    }
    return table;
}

static Table summarize(const Runs *runs, const Comparison *comparison) {
    Table table = table_create("run,benchmark,#speedup,#per_clock_sm,#same,#faster,#slower,#failed,"
                               "#only_baseline,#only_run");
    for (size_t first = 0, end = 0; first < comparison->count; first = end) {
        const Change *changes = comparison->changes;
        size_t verdicts[VERDICTS] = {0};
        double leading = 0;
        double absolute = 0;
        double per_clock = 0;
        for (; end < comparison->count && changes[end].run == changes[first].run &&
               changes[end].sheet == changes[first].sheet;
             end++) {
            verdicts[changes[end].verdict]++;
            if (changes[end].leads) {
                leading++;
                absolute += log(changes[end].absolute);
                per_clock += log(changes[end].per_clock);
            }
        }
        add_place(&table, runs, &changes[first]);
        add_fixed(&table, leading > 0 ? exp(absolute / leading) : NAN, 3);
        add_fixed(&table, leading > 0 ? exp(per_clock / leading) : NAN, 3);
        for (int verdict = 0; verdict < VERDICTS; verdict++)
            table_add_number(&table, (double)verdicts[verdict]);
    }
    return table;
}

static double size_of(const Change *change) {
    return change->verdict == VERDICT_FAILED ? INFINITY : fabs(log(change->gain));
}

static int largest_first(const void *left, const void *right) {
    return (size_of(left) < size_of(right)) - (size_of(left) > size_of(right));
}

// Frees the table.
static void add_section(Text *out, const char *heading, Table table, Format format) {
    const char *mark = format == FORMAT_MD ? "### " : "";
    text_add(out, "%s%s%s\n%s", out->length ? "\n" : "", format == FORMAT_LATEX ? "% " : mark,
             heading, format == FORMAT_MD ? "\n" : "");
    if (table_rows(&table))
        render_table(out, &table, format);
    table_free(&table);
}

static void add_listing(Text *out, const Runs *runs, const Comparison *comparison, bool lone,
                        Format format, size_t limit) {
    Change *picked = NULL;
    size_t count = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        const Change *change = &comparison->changes[i];
        if (change->verdict != VERDICT_SAME && (change->verdict >= VERDICT_ONLY_BASELINE) == lone)
            APPEND(picked, count, *change);
    }
    if (count && !lone)
        qsort(picked, count, sizeof *picked, largest_first);
    Text heading = {0};
    text_add(&heading,
             "%s: ", lone ? "Points that only one side measured" : "Largest changes beyond noise");
    if (count > limit)
        text_add(&heading, "%zu of %zu (--all lists the rest)", limit, count);
    else
        text_add(&heading, count ? "%zu" : "none", count);
    add_section(out, heading.bytes,
                list_changes(runs, picked, count > limit ? limit : count, !lone), format);
    text_free(&heading);
    free(picked);
}

void render_comparison(Text *out, const Runs *runs, const Comparison *comparison, Format format,
                       size_t limit) {
    if (format == FORMAT_CSV || format == FORMAT_JSON) {
        Table table = list_changes(runs, comparison->changes, comparison->count, true);
        render_table(out, &table, format);
        table_free(&table);
        return;
    }
    add_section(out,
                "Summary: the geometric mean speedup of the main metric, and the verdicts on all",
                summarize(runs, comparison), format);
    add_listing(out, runs, comparison, false, format, limit);
    add_listing(out, runs, comparison, true, format, limit);
    add_section(out, "Runs", list_runs(runs), format);
}
