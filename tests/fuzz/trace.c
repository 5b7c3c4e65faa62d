// A trace's files, one after another, with a line of "----" between them.
#include "tests/fuzz/fuzz.h"

#include "harness/trace/answer.h"
#include "harness/trace/folder.h"
#include "harness/trace/page.h"
#include "harness/trace/replay.h"

#include <string.h>

static void present(const Trace *trace) {
    Analysis analysis;
    analyse_trace(&analysis, trace);
    Document answer = {0};
    add_answer(&answer, &analysis, NULL);
    text_free(&answer.text);
    add_trace_page(&out, &analysis);
    add_replay_sweep(&out, trace, &analysis.totals);
    Table lines = tabulate_lines(trace, &analysis.totals);
    table_free(&lines);
    for (int file = 0; file < TRACE_FILES; file++)
        format_trace_file(&out, trace, (TraceFile)file);
    analysis_free(&analysis);
}

static void fuzz_trace(char *text) {
    static const char divider[] = "----\n";
    Trace trace = {0};
    bool ok = true;
    for (int file = 0; ok && file < TRACE_FILES; file++) {
        char *end = strstr(text, divider);
        if (end)
            *end = '\0';
        ok = parse_trace_file(&trace, (TraceFile)file, text, "input", &error);
        text = end ? end + strlen(divider) : text;
    }
    if (ok)
        present(&trace);
    trace_free(&trace);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_text(data, size, fuzz_trace);
}
