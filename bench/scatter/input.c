#include "bench/scatter/input.h"

#include "bench/scatter/files.h"
#include "bench/support/distribution.h"
#include "bench/support/reference_sum.h"
#include "harness/base/process.h"

#include <pthread.h>
#include <string.h>

// An exact sum takes half a KiB, so threads stop where together they would hold more than this
// many.
enum { MAX_SUMS_SIDE_BY_SIDE = 1 << 19, LEAST_ITEMS_PER_THREAD = 1 << 19 };
// Longer inputs repeat their groups. The length is odd, so that no thread meets the same ones
// twice.
enum { MAX_DRAWN_ITEMS = (1 << 22) + 27 };

void scatter_free_input(void *cache) {
    ScatterInput *input = cache;
    text_free(&input->name);
    free(input->group_of);
    free(input->values);
    free(input->counts);
    free(input->sums);
    free(input->sums_of_sizes);
    *input = (ScatterInput){0};
}

static void draw_groups(Distribution distribution, const ScatterJob *job, uint64_t seed,
                        uint32_t *group_of) {
    const int64_t most = MAX_DRAWN_ITEMS + 4 * (int64_t)job->groups;
    const uint32_t drawn =
        distribution == DATA_SORTED ? job->items : (uint32_t)min64(job->items, most);
    draw_keys(distribution, job->groups, seed, group_of, drawn);
    for (uint32_t item = 0; item < drawn; item++)
        if (seeded_word(item, ~(uint32_t)seed) % FILTERED_ONE_IN == 0)
            group_of[item] = SCATTER_FILTERED;
    for (size_t item = drawn; item < job->items; item += drawn)
        memcpy(group_of + item, group_of,
               (size_t)min64(drawn, job->items - (int64_t)item) * sizeof *group_of);
}

static bool fill_items(ScatterInput *input, ScatterFiles *files, const Point *point,
                       const ScatterJob *job, uint64_t seed, Error *error) {
    if ((files->items && files->items != job->items) ||
        (files->has_weights &&
         (files->fields != job->fields || files->weights.item_bytes != (size_t)job->value_bytes)))
        return FAIL(error, "a file changed its size or type during the run");
    input->group_of = allocate(job->items, sizeof *input->group_of);
    if (!files->has_keys)
        draw_groups((Distribution)find_word(distribution_names, point->text[DATA]), job, seed,
                    input->group_of);
    else if (!scatter_read_groups(files, job->groups, input->group_of, error))
        return false;
    if (!files->has_weights)
        return true;
    input->values = allocate(files->weights.count, files->weights.item_bytes);
    return scatter_read_weights(files, input->values, error) ||
           FAIL_IN(error, "%s", point->text[WEIGHTS]);
}

// A stretch of one field's items, which a thread totals in memory of its own.
typedef struct {
    const ScatterInput *input;
    const ScatterJob *job;
    uint32_t field, seed, first, end;
    ReferenceSum *sums;
    double *sizes;
    uint32_t *counts;
    uint32_t sum_of_words;
    pthread_t thread;
    bool has_thread;
} Part;

// The value as the GPU holds it. Its words are added to the sum of them.
static double take_value(const Part *part, uint32_t item, uint32_t *sum_of_words) {
    const ScatterJob *job = part->job;
    const char *values = part->input->values;
    const size_t size = (size_t)job->value_bytes;
    union {
        float single;
        double whole;
        uint32_t words[2];
    } value = {.words = {0, 0}};
    if (values)
        memcpy(&value, values + ((size_t)part->field * job->items + item) * size, size);
    else if (size == sizeof value.single)
        value.single = (float)scatter_value(job, part->field, item, part->seed);
    else
        value.whole = scatter_value(job, part->field, item, part->seed);
    *sum_of_words += value.words[0] + value.words[1];
    return size == sizeof value.single ? value.single : value.whole;
}

// The even values are positive and so short that a double holds their sums exactly.
static bool are_even(const ScatterInput *input, const ScatterJob *job) {
    return !input->values && job->weights == WEIGHTS_EVEN;
}

static void *total_part(void *context) {
    Part *part = context;
    const uint32_t groups = part->job->groups;
    const bool needs_sums = !are_even(part->input, part->job);
    part->sums = allocate(needs_sums ? groups : 0, sizeof *part->sums);
    part->sizes = allocate(groups, sizeof *part->sizes);
    part->counts = allocate(groups, sizeof *part->counts);
    uint32_t sum_of_words = 0;
    for (uint32_t item = part->first; item < part->end; item++) {
        const double value = take_value(part, item, &sum_of_words);
        const uint32_t group = part->input->group_of[item];
        sum_of_words += part->field ? 0 : group;
        if (group == SCATTER_FILTERED)
            continue;
        if (needs_sums)
            reference_sum_add(&part->sums[group], value);
        part->sizes[group] += fabs(value);
        part->counts[group]++;
    }
    part->sum_of_words = sum_of_words;
    return NULL;
}

static void join_parts(ScatterInput *input, const Part *parts, size_t count) {
    const ScatterJob *job = parts->job;
    const bool needs_sums = !are_even(input, job);
    for (uint32_t group = 0; group < job->groups; group++) {
        const size_t cell = (size_t)parts->field * job->groups + group;
        input->counts[group] = 0;
        FOR_EACH (part, parts, count) {
            input->counts[group] += part->counts[group];
            input->sums_of_sizes[cell] += part->sizes[group];
            if (needs_sums && part != parts && part->counts[group])
                reference_sum_join(&parts->sums[group], &part->sums[group]);
        }
        if (input->counts[group])
            input->sums[cell] =
                needs_sums ? reference_sum_value(&parts->sums[group]) : input->sums_of_sizes[cell];
    }
}

static void total_field(ScatterInput *input, const ScatterJob *job, uint32_t field, uint32_t seed) {
    const int64_t useful =
        min64(job->items / LEAST_ITEMS_PER_THREAD, MAX_SUMS_SIDE_BY_SIDE / job->groups);
    const size_t count = (size_t)max64(1, min64(useful, (int64_t)processor_count()));
    AUTO_FREE Part *parts = allocate(count, sizeof *parts);
    for (size_t i = 0; i < count; i++) {
        Part *part = &parts[i];
        *part = (Part){input,
                       job,
                       field,
                       seed,
                       .first = (uint32_t)(job->items * i / count),
                       .end = (uint32_t)(job->items * (i + 1) / count)};
        part->has_thread = pthread_create(&part->thread, NULL, total_part, part) == 0;
        if (!part->has_thread)
            total_part(part);
    }
    FOR_EACH (part, parts, count)
        if (part->has_thread)
            pthread_join(part->thread, NULL);
    join_parts(input, parts, count);
    FOR_EACH (part, parts, count) {
        input->sum_of_words += part->sum_of_words;
        free(part->sums);
        free(part->sizes);
        free(part->counts);
    }
}

static void total_items(ScatterInput *input, const ScatterJob *job, uint32_t seed) {
    const size_t cells = (size_t)job->fields * job->groups;
    input->counts = allocate(job->groups, sizeof *input->counts);
    input->sums = allocate(cells, sizeof *input->sums);
    input->sums_of_sizes = allocate(cells, sizeof *input->sums_of_sizes);
    for (int field = 0; field < job->fields; field++)
        total_field(input, job, (uint32_t)field, seed);
}

bool scatter_make_input(ScatterInput *input, const Point *point, const ScatterJob *job,
                        uint64_t seed, Error *error) {
    AUTO_FREE char *name = format_string("%u %d %d %u %llu %s\n%s", job->items, job->fields,
                                         job->value_bytes, job->groups, (unsigned long long)seed,
                                         point->text[DATA], point->text[WEIGHTS]);
    bool ok = true;
    if (strcmp(name, text_string(&input->name)) != 0) {
        ScatterFiles files;
        scatter_free_input(input);
        ok = scatter_files_open(&files, point, error) &&
             fill_items(input, &files, point, job, seed, error);
        scatter_files_close(&files);
        if (ok) {
            total_items(input, job, (uint32_t)seed);
            text_add(&input->name, "%s", name);
        }
    }
    return ok;
}
