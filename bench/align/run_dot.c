#include "bench/align/run_dot.h"

enum { BYTES_PER_THREAD = 128, SECTOR_BYTES = 32 };

bool dot_plan(DotProduct *dot, int width, int offset, const DeviceLimits *device, Error *why_not) {
    *dot = (DotProduct){{.width = width, .blocks = device->sms, .tiles = BYTES_PER_THREAD / width},
                        .offset = offset};
    return (width >= 4 && offset % width == 0) ||
           FAIL(why_not, "the dot product needs a width of 4, 8 or 16 that divides its offset");
}

static uint32_t operand_words(const DotJob *job) {
    return (uint32_t)(job->blocks * FULL_BLOCK * job->tiles * job->width / 4);
}

static uint32_t exact_product(const DotProduct *dot, uint32_t seed) {
    const uint32_t first = (uint32_t)dot->offset / 4;
    const uint32_t end = first + operand_words(&dot->job);
    uint32_t sum = 0;
    for (uint32_t i = first; i < end; i++)
        sum += seeded_word(i, seed) * seeded_word(i, seed + 1);
    return sum;
}

bool dot_set_up(Trial *trial, DotProduct *dot) {
    DotJob *job = &dot->job;
    const size_t words = operand_words(job) + (size_t)dot->offset / 4;
    uint32_t *a = trial_buffer(trial, 4 * words);
    uint32_t *b = trial_buffer(trial, 4 * words);
    if (!a || !b || !trial_block_outputs(trial, job->blocks, FULL_BLOCK, &job->out, &job->clocks))
        return false;
    job->a = a + dot->offset / 4;
    job->b = b + dot->offset / 4;
    trial->cold_cache = true;
    // Counted launches are not checked.
    dot->expected = trial->counting ? 0 : exact_product(dot, (uint32_t)trial->seed);
    return trial_cuda(trial, fill_launch(a, words, (uint32_t)trial->seed, ~0U)) &&
           trial_cuda(trial, fill_launch(b, words, (uint32_t)trial->seed + 1, ~0U));
}

bool dot_queue(Trial *trial, const DotProduct *dot) {
    DotJob job = dot->job;
    job.tiles = trial->dry ? 0 : job.tiles;
    return trial_cuda(trial, dot_launch(&job));
}

bool dot_check(Trial *trial, const DotProduct *dot) {
    return trial_expect_sum(trial, dot->job.out, (size_t)dot->job.blocks * FULL_BLOCK,
                            dot->expected);
}

int dot_global_bytes(const DotProduct *dot) {
    // Starting inside a sector, a warp's span reaches into one more.
    return 2 * (WARP * dot->job.width + (dot->offset % SECTOR_BYTES ? SECTOR_BYTES : 0));
}
