#include "harness/report/page.h"

#include "harness/report/render.h"
#include "harness/report/summary.h"
#include "harness/results/query.h"

#include <string.h>

enum { MAX_LISTED_POINTS = 500 };

static const char style[] =
    "body{font:16px/1.5 "
    "system-ui,sans-serif;color:#1a1a1a;background:#fff;max-width:52rem;margin:0 "
    "auto;padding:1rem;overflow-wrap:break-word}"
    "h2{margin-top:2.5rem;border-top:1px solid #ddd;padding-top:1rem;font-size:1.25rem}"
    "h3{font-size:1rem;margin-bottom:.2rem}h3 small,figcaption{font-weight:400;color:#555}"
    "ul{margin-top:0;padding-left:1.2rem}figure{margin:1.5rem 0}figcaption{font-size:.8rem}"
    "img{max-width:100%;height:auto}.scroll{overflow-x:auto}nav a{margin-right:.6rem}"
    "table{border-collapse:collapse;font-size:.875rem}"
    "th,td{padding:.2rem .6rem;text-align:left;border-bottom:1px solid #e4e4e4}"
    ".number{text-align:right;font-variant-numeric:tabular-nums}";

static void add_element(Text *page, const char *tag, const char *text) {
    text_add(page, "<%s>", tag);
    render_text(page, text, FORMAT_HTML);
    text_add(page, "</%s>\n", tag);
}

static void add_headline(Table *table, const Runs *runs, size_t sheet, const Headline *headline) {
    const size_t before = table->cell_count;
    bool any = false;
    table_add(table, "%s", headline->title);
    table_add(table, "%s",
              find_metric(runs->runs[0].sheets[sheet].benchmark, headline->metric)->unit);
    for (size_t run = 0; run < runs->count; run++) {
        const Span span =
            metric_span(&runs->runs[run].sheets[sheet], headline->metric, "%s", headline->where);
        any |= span.count > 0;
        if (span.count)
            table_add(table, "%.*f", span.median < 1000, span.median);
        else
            table_add_blanks(table, 1);
    }
    table->cell_count = any ? table->cell_count : before;
}

void page_begin(Text *page, const Runs *runs, const char *title) {
    const Run *first = &runs->runs[0];
    text_add(
        page,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" "
        "content=\"width=device-width,initial-scale=1\">\n<style>%s</style>\n",
        style);
    add_element(page, "title", title);
    add_element(page, "h1", title);
    Table headlines = table_create("figure,unit");
    for (size_t run = 0; run < runs->count; run++)
        table_add_column(&headlines, runs->runs[run].name, true);
    text_add(page, "<nav>");
    for (size_t sheet = 0; sheet < first->sheet_count; sheet++) {
        const Benchmark *benchmark = first->sheets[sheet].benchmark;
        if (runs_have_rows(runs, sheet))
            text_add(page, "<a href=\"#%s\">%s</a> ", benchmark->name, benchmark->name);
        for (const Headline *headline = benchmark->headlines; headline && headline->title;
             headline++)
            add_headline(&headlines, runs, sheet, headline);
    }
    text_add(page,
             "<a href=\"#flagged\">flagged points</a> <a href=\"#method\">method</a></nav>\n");
    if (table_rows(&headlines)) {
        add_element(page, "h2", "Headline figures");
        render_table(page, &headlines, FORMAT_HTML);
    }
    table_free(&headlines);
}

static void add_answer(Text *page, const Run *run, const Sheet *sheet) {
    Text lines = {0};
    text_add(page, "<h3>");
    render_text(page, run->name, FORMAT_HTML);
    text_add(page, " <small>");
    add_tally(page, tally_sheet(sheet));
    text_add(page, "</small></h3>\n<ul>\n");
    add_findings(&lines, sheet);
    char *rest = lines.bytes;
    for (const char *line; (line = take_line(&rest));)
        add_element(page, "li", line);
    text_add(page, "</ul>\n");
    text_free(&lines);
    if (!sheet->benchmark->ranking)
        return;
    Table ranking;
    sheet->benchmark->ranking(sheet, &ranking);
    text_add(page, "<details><summary>The winner of each case</summary>\n");
    render_table(page, &ranking, FORMAT_HTML);
    text_add(page, "</details>\n");
    table_free(&ranking);
}

void page_add_answers(Text *page, const Runs *runs, size_t sheet) {
    const Benchmark *benchmark = runs->runs[0].sheets[sheet].benchmark;
    text_add(page, "<h2 id=\"%s\">%s: ", benchmark->name, benchmark->name);
    render_text(page, benchmark->question, FORMAT_HTML);
    text_add(page, "</h2>\n");
    for (const Run *run = runs->runs; run < runs->runs + runs->count; run++)
        if (table_rows(&run->sheets[sheet].rows))
            add_answer(page, run, &run->sheets[sheet]);
}

static void add_data_url(Text *page, const Text *svg) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    text_add(page, "data:image/svg+xml;base64,");
    for (size_t at = 0; at < svg->length; at += 3) {
        const size_t left = svg->length - at;
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < left ? (unsigned char)svg->bytes[at + i] : 0);
        char group[4];
        for (size_t i = 0; i < 4; i++)
            group[i] = i <= left ? digits[bits >> (18 - 6 * i) & 63] : (char)'=';
        text_add_bytes(page, group, sizeof group);
    }
}

void page_add_figure(Text *page, const Plot *plot, const Text svg[2]) {
    text_add(page, "<figure><picture><source media=\"(max-width:560px)\" srcset=\"");
    add_data_url(page, &svg[1]);
    text_add(page, "\"><img alt=\"");
    render_text(page, plot->title, FORMAT_HTML);
    text_add(page, "\" src=\"");
    add_data_url(page, &svg[0]);
    text_add(
        page,
        "\"></picture><figcaption>%s.svg, .pdf and .png; redraw with %s.gp</figcaption></figure>\n",
        plot->name, plot->name);
}

void page_add_published(Text *page, const Table *sources) {
    text_add(page, "<h2 id=\"published\">Other people's figures</h2>\n<p>Hollow grey bars are "
                   "published figures, not measured by smembench. Methods differ by "
                   "more than generations do, so compare them with care. A published ratio is a "
                   "pattern's time over that GPU's time for consecutive 4-byte loads.</p>\n");
    render_table(page, sources, FORMAT_HTML);
}

static size_t list_troubles(Table *table, const Run *run, const Sheet *sheet) {
    size_t count = 0;
    for (size_t row = 0; row < table_rows(&sheet->rows); row++) {
        const char *flags = table_text(&sheet->rows, row, "flags");
        if (!*flags && row_status(sheet, row) <= STATUS_SKIPPED)
            continue;
        count++;
        if (table_rows(table) >= MAX_LISTED_POINTS && row_status(sheet, row) == STATUS_OK)
            continue;
        table_add(table, "%s", run->name);
        table_add(table, "%s %s", sheet->benchmark->name, sheet->keys.keys[row]);
        table_add(table, "%s", table_text(&sheet->rows, row, "status"));
        table_add(table, "%s%s", flags, table_text(&sheet->rows, row, "reason"));
    }
    return count;
}

static void add_troubles(Text *page, const Runs *runs) {
    Table table = table_create("run,point,status,flags or reason");
    size_t count = 0;
    for (const Run *run = runs->runs; run < runs->runs + runs->count; run++)
        for (size_t sheet = 0; sheet < run->sheet_count; sheet++)
            count += list_troubles(&table, run, &run->sheets[sheet]);
    text_add(page, "<h2 id=\"flagged\">Flagged and failed points</h2>\n");
    if (count) {
        text_add(page,
                 "<p>Flagged points stay in the figures; failed ones have no "
                 "values.</p>\n<details%s><summary>%zu of %zu points</summary>\n",
                 count <= 20 ? " open" : "", table_rows(&table), count);
        render_table(page, &table, FORMAT_HTML);
        text_add(page, "</details>\n");
    } else {
        text_add(page, "<p>None.</p>\n");
    }
    table_free(&table);
}

static void add_setup(Text *method, const Run *run) {
    const Table *info = &run->info;
    text_add(method,
             "%s: %s (%s, %s SMs, median observed clock %.0f MHz), driver %s, smembench %s built "
             "with %s (kernel hash %s), started %s. ",
             run->name, info_value(info, "gpu"), info_value(info, "arch"), info_value(info, "sms"),
             run_median_mhz(run), info_value(info, "driver"), info_value(info, "version"),
             info_value(info, "toolkit"), info_value(info, "kernels_hash"),
             info_value(info, "started"));
    if (*info_value(info, "counters_reason"))
        text_add(method, "Hardware counters were not read throughout (%s). ",
                 info_value(info, "counters_reason"));
    if (strcmp(info_value(info, "complete"), "no") == 0)
        text_add(method, "This run stopped before its last point. ");
}

void page_end(Text *page, const Runs *runs) {
    add_troubles(page, runs);
    Text method = {0};
    for (size_t run = 0; run < runs->count; run++)
        add_setup(&method, &runs->runs[run]);
    text_add(&method, "Each kernel's output was checked against an independent reference before "
                      "and after timing. Times come from CUDA events and cycles from "
                      "in-kernel clocks. Each figure is the median of 7 to 200 samples, taken "
                      "until its 95%% order-statistic interval was within 0.5%% or "
                      "50 ms had passed; error bars show that interval and are mostly smaller than "
                      "the markers. Counters were collected with CUPTI in "
                      "separate launches. Clocks were observed, not locked.");
    text_add(page, "<h2 id=\"method\">Method</h2>\n");
    add_element(page, "p", text_string(&method));
    text_add(page, "</html>\n");
    text_free(&method);
}
