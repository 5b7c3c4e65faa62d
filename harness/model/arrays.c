#include "harness/model/arrays.h"

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/model/expression.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUFFER_NAME "shared_buffer"
static const int64_t max_bytes = 1024 * GIB;

// Names are separated by '|'. A vector's name is a stem and a length.
static const struct {
    const char *names, *vector_stems;
    int size;
    const char *header;
} types[] = {
    {"char|signed char|unsigned char|bool", "char|uchar", 1},
    {"short|unsigned short", "short|ushort", 2},
    {"int|unsigned|unsigned int|float", "int|uint|float", 4},
    {"long|unsigned long|long long|unsigned long long|double|size_t",
     "long|ulong|longlong|ulonglong|double", 8},
    {"int8_t|uint8_t", "", 1, "cstdint"},
    {"int16_t|uint16_t", "", 2, "cstdint"},
    {"int32_t|uint32_t", "", 4, "cstdint"},
    {"int64_t|uint64_t", "", 8, "cstdint"},
    {"half|__half", "", 2, "cuda_fp16.h"},
    {"half2|__half2", "", 4, "cuda_fp16.h"},
    {"nv_bfloat16|__nv_bfloat16", "", 2, "cuda_bf16.h"},
    {"nv_bfloat162|__nv_bfloat162", "", 4, "cuda_bf16.h"},
    {"__nv_fp8_e4m3|__nv_fp8_e5m2", "", 1, "cuda_fp8.h"},
};

static const char reserved_words[] =
    "alignas|alignof|and|asm|auto|break|case|catch|class|const|constexpr|continue|decltype|default|"
    "delete|do|else|enum|explicit|export|extern|false|for|friend|goto|if|inline|mutable|namespace|"
    "new|noexcept|not|nullptr|operator|or|private|protected|public|register|return|signed|sizeof|"
    "static|struct|switch|template|this|throw|true|try|typedef|typeid|typename|union|using|virtual|"
    "void|volatile|while|xor|" BUFFER_NAME;

static bool is_among(const char *list, const char *word, size_t length) {
    for (; *list; list += *list == '|') {
        const size_t span = strcspn(list, "|");
        if (span == length && strncmp(list, word, length) == 0)
            return true;
        list += span;
    }
    return false;
}

static bool find_type(const char *name, Array *array) {
    const size_t length = strlen(name);
    const int lanes = length ? name[length - 1] - '0' : 0;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        array->header = types[i].header;
        array->size = array->alignment = types[i].size;
        if (is_among(types[i].names, name, length))
            return true;
        if (lanes >= 1 && lanes <= 4 && is_among(types[i].vector_stems, name, length - 1)) {
            array->size *= lanes;
            array->alignment = lanes == 3 ? types[i].size : min64(array->size, 16);
            return true;
        }
    }
    return false;
}

static bool parse_struct(char *text, Array *array, Error *error) {
    strsep(&text, "(");
    char *size = strsep(&text, ",");
    char *alignment = strsep(&text, ")");
    if (!text || *text)
        return FAIL(error, "write a struct as struct(SIZE,ALIGNMENT), such as struct(12,4)");
    if (!parse_size(trim(size), 1, MIB, &array->size, error) ||
        !parse_size(trim(alignment), 1, KIB, &array->alignment, error))
        return false;
    if (!is_power_of_two(array->alignment) || array->size % array->alignment)
        return FAIL(error, "a struct's alignment is a power of two that divides its size");
    array->is_struct = true;
    array->header = NULL;
    snprintf(array->type, sizeof array->type, "%s_element", array->name);
    return true;
}

static bool parse_type(char *text, Array *array, Error *error) {
    if (strncmp(text, "struct", strlen("struct")) == 0)
        return parse_struct(text, array, error);
    snprintf(array->type, sizeof array->type, "%s", text);
    return find_type(text, array) ||
           FAIL(error,
                "unknown type '%.40s'; choose a built-in type, a vector such as float4, half, "
                "nv_bfloat16, one like uint32_t, or struct(SIZE,ALIGNMENT)",
                text);
}

static bool parse_dimension(const char *text, int64_t *count, Error *error) {
    // A leading 0 means octal or hex, as in the kernel.
    if (*text != '0' && parse_size(text, 1, max_bytes, count, error))
        return true;
    Expression expression;
    Wide value = 0;
    const bool ok = expression_parse(text, NAMES_NONE, &expression, error) &&
                    expression_evaluate(&expression, 0, 0, &value, error);
    expression_free(&expression);
    *count = (int64_t)value;
    return ok && ((value >= 1 && value <= max_bytes) ||
                  FAIL(error, "the count %.0f is not from 1 to 2^40", (double)value));
}

// After the first '['.
static bool parse_count(char *text, Array *array, Error *error) {
    for (array->count = 1; text;) {
        char *dimension = strsep(&text, "]");
        int64_t count = 0;
        if (!text || *trim(strsep(&text, "[")))
            return FAIL(error, "each count goes between '[' and ']', with nothing after");
        if (!parse_dimension(trim(dimension), &count, error))
            return false;
        if (count > max_bytes / array->size / array->count)
            return FAIL(error, "overflow: the array is larger than 1 TiB");
        array->count *= count;
    }
    return true;
}

static bool check_name(const Arrays *arrays, const char *name, Error *error) {
    const size_t length = strlen(name);
    if (!length || length >= sizeof arrays->arrays->name || isdigit((unsigned char)*name) ||
        identifier_length(name) != length || strchr(name, '.'))
        return FAIL(error, "the name must be a C identifier of up to 63 letters");
    if (is_among(reserved_words, name, length) || find_type(name, &(Array){0}))
        return FAIL(error, "the name '%s' is taken in CUDA code", name);
    for (size_t i = 0; i < arrays->count; i++)
        if (strcmp(arrays->arrays[i].name, name) == 0)
            return FAIL(error, "the name '%s' is used twice", name);
    return true;
}

static bool parse_array(const Arrays *arrays, char *text, Array *array, Error *error) {
    const char *name = trim(strsep(&text, ":"));
    char *type = strsep(&text, "[");
    if (!text)
        return FAIL(error, "write it as NAME:TYPE[COUNT], such as tile:float[32*33]");
    snprintf(array->name, sizeof array->name, "%s", name);
    return check_name(arrays, name, error) && parse_type(trim(type), array, error) &&
           parse_count(text, array, error);
}

bool arrays_add(Arrays *arrays, const char *text, Error *error) {
    if (arrays->count == MAX_ARRAYS)
        return FAIL(error, "more than the limit of %d arrays", MAX_ARRAYS);
    Array array = {0};
    char *copy = copy_string(text);
    const bool ok = parse_array(arrays, copy, &array, error);
    free(copy);
    if (!ok)
        return FAIL_IN(error, "the array '%.80s'", text);
    array.offset = round_up(arrays->bytes, array.alignment);
    arrays->bytes = array.offset + array.size * array.count;
    // The dynamic buffer starts on 16 bytes whatever is asked for.
    arrays->alignment = max64(max64(arrays->alignment, 16), array.alignment);
    arrays->arrays[arrays->count++] = array;
    return true;
}

static void add_declarations(Text *out, const Arrays *arrays) {
    Text declarations = {0};
    for (const Array *array = arrays->arrays; array < arrays->arrays + arrays->count; array++)
        if (array->header && !strstr(text_string(&declarations), array->header))
            text_add(&declarations, "#include <%s>\n", array->header);
    for (const Array *array = arrays->arrays; array < arrays->arrays + arrays->count; array++)
        if (array->is_struct)
            text_add(&declarations,
                     "struct alignas(%" PRId64 ") %s { unsigned char bytes[%" PRId64
                     "]; }; // or your own\n",
                     array->alignment, array->type, array->size);
    text_add(out, "%s%s", text_string(&declarations), declarations.length ? "\n" : "");
    text_free(&declarations);
}

void arrays_add_code(Text *out, const Arrays *arrays, int threads, bool opt_in) {
    add_declarations(out, arrays);
    text_add(out,
             "__global__ void kernel() {\n    extern __shared__ __align__(%" PRId64
             ") unsigned char " BUFFER_NAME "[];\n",
             arrays->alignment);
    for (const Array *array = arrays->arrays; array < arrays->arrays + arrays->count; array++)
        text_add(out,
                 "    %s *%s = reinterpret_cast<%s *>(" BUFFER_NAME " + %" PRId64 "); // [%" PRId64
                 "]\n",
                 array->type, array->name, array->type, array->offset, array->count);
    text_add(out, "    // Your code goes here.\n}\n\ncudaError_t launch_kernel(int blocks) {\n");
    if (opt_in)
        text_add(out,
                 "    cudaError_t status =\n        cudaFuncSetAttribute(kernel, "
                 "cudaFuncAttributeMaxDynamicSharedMemorySize, %" PRId64 ");\n"
                 "    if (status != cudaSuccess)\n        return status;\n",
                 arrays->bytes);
    text_add(out, "    kernel<<<blocks, %d, %" PRId64 ">>>();\n    return cudaGetLastError();\n}\n",
             threads, arrays->bytes);
}
