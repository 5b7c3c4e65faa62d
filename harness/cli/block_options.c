#include "harness/cli/block_options.h"

#include "harness/base/file.h"
#include "harness/cli/rule.h"

bool option_rule(const Arguments *arguments, Rule *rule, Error *error) {
    return choose_rule(arguments->catalog, option_text(arguments, ARCH),
                       option_text(arguments, RULE), rule, error);
}

bool option_macros(const Arguments *arguments, int option, Macros *macros, Error *error) {
    const Strings *definitions = &arguments->values[option];
    for (size_t i = 0; i < definitions->count; i++)
        if (!macros_define(macros, definitions->items[i], error))
            return false;
    return true;
}

static bool add_each(const Strings *texts, Block *block,
                     bool (*add)(Block *block, const char *text, Error *error), Error *error) {
    for (size_t i = 0; i < texts->count; i++)
        if (!add(block, texts->items[i], error))
            return false;
    return true;
}

bool option_block(const Arguments *arguments, Block *block, Error *error) {
    return option_macros(arguments, DEFINE, &block->macros, error) &&
           add_each(&arguments->values[BLOCK], block, block_set_shape, error) &&
           add_each(&arguments->values[ARRAY], block, block_add_arrays, error) &&
           add_each(&arguments->values[FOR], block, block_add_loop, error);
}

bool option_accesses(const Arguments *arguments, const Rule *rule, Block *block,
                     bool (*add)(Block *block, const char *text, Error *error), Error *error) {
    bool ok = option_required(arguments, ACCESS, error) &&
              add_each(&arguments->values[ACCESS], block, add, error);
    for (size_t i = 0; ok && i < block->access_count; i++)
        ok = check_op_exists(rule, block->accesses[i].op, error);
    return ok;
}

bool refuse_options(const Arguments *arguments, int first, int last, int other, Error *error) {
    const Option *options = arguments->command->options;
    for (int option = first; option <= last; option++)
        if (option_text(arguments, option))
            return FAIL(error, "%s does not go with %s", options[other].name, options[option].name);
    return true;
}

bool check_op_exists(const Rule *rule, Op op, Error *error) {
    return rule->arch >= op_first_arch(op) || FAIL(error, "sm_%d has no %s, which came with sm_%d",
                                                   rule->arch, op_names[op], op_first_arch(op));
}

void say_lines(Text *lines) {
    char *rest = lines->bytes;
    for (const char *line = take_line(&rest); line; line = take_line(&rest))
        say("%s", line);
    text_free(lines);
}

ExitStatus write_image(const char *path, Text *image, Error *error) {
    const bool written = write_file(path, image->bytes, image->length, error);
    text_free(image);
    return written ? EXIT_DONE : EXIT_FAILED;
}
