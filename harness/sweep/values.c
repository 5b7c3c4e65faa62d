#include "harness/sweep/values.h"

#include "harness/base/encoding.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"

#include <stdlib.h>
#include <string.h>

static bool add_value(Values *values, int64_t value, Error *error) {
    if (values->count == MAX_POINTS)
        return FAIL(error, "more than the limit of %d values", MAX_POINTS);
    APPEND(values->items, values->count, value);
    return true;
}

static bool add_numbers(const Axis *axis, char *item, Values *values, Error *error) {
    char *end = strstr(item, "..");
    char *step_text = end ? strpbrk(end, "+*") : NULL;
    const bool multiplies = step_text && *step_text == '*';
    if (end) {
        *end = '\0';
        end += 2;
    }
    if (step_text)
        *step_text++ = '\0';
    int64_t first = 0;
    int64_t last = 0;
    int64_t step = 1;
    if (!parse_size(trim(item), axis->min, axis->max, &first, error) ||
        !parse_size(trim(end ? end : item), axis->min, axis->max, &last, error))
        return false;
    if (step_text && !parse_size(trim(step_text), 1 + multiplies, 1024 * GIB, &step, error))
        return FAIL_IN(error, "the step");
    if (last < first)
        return FAIL(error, "'%s..%s' runs backwards; write %s..%s", item, end, end, item);
    if (multiplies && first <= 0)
        return FAIL(error, "a range that multiplies must start at 1 or more");
    for (int64_t value = first; value <= last;) {
        if (!add_value(values, value, error))
            return false;
        if (multiplies ? __builtin_mul_overflow(value, step, &value)
                       : __builtin_add_overflow(value, step, &value))
            break;
    }
    return true;
}

static bool add_text(const char *item, Index *texts, Values *values, Error *error) {
    if (strlen(item) > MAX_TEXT_BYTES)
        return FAIL(error, "a value is longer than the limit of %d bytes", MAX_TEXT_BYTES);
    // As the result file will hold it, so that the point and its row have the same key.
    Text printable = {0};
    text_add(&printable, "%s", "");
    text_add_printable(&printable, item);
    const size_t number = index_add(texts, trim(printable.bytes));
    text_free(&printable);
    return add_value(values, (int64_t)number, error);
}

static bool add_item(const Axis *axis, char *item, Index *texts, Values *values, Error *error) {
    int choice = 0;
    if (!*item)
        return FAIL(error, "a value is missing; write something like %s=%s", axis->name,
                    axis->quick);
    if (axis->kind == AXIS_NUMBER)
        return add_numbers(axis, item, values, error);
    if (axis->kind == AXIS_TEXT)
        return add_text(item, texts, values, error);
    return choose_word(axis->choices, item, "value", &choice, error) &&
           add_value(values, choice, error);
}

bool values_parse(const Axis *axis, const char *list, Index *texts, Values *values, Error *error) {
    *values = (Values){0};
    char *copy = copy_string(list);
    char *rest = copy;
    bool ok = true;
    while (ok && rest)
        ok = add_item(axis, trim(strsep(&rest, ",")), texts, values, error);
    free(copy);
    return ok || FAIL_IN(error, "%s=%.80s", axis->name, list);
}
