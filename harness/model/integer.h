// C's integer arithmetic on a 64-bit machine, with what C leaves undefined reported instead.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Wide enough for every value of every type, so that overflow is a range check.
__extension__ typedef __int128 Wide;

// In the order of C's usual arithmetic conversions: the later type wins.
typedef enum { TYPE_INT, TYPE_UNSIGNED, TYPE_LONG, TYPE_UNSIGNED_LONG } IntegerType;

typedef enum {
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_BIT_AND,
    OPERATOR_BIT_XOR,
    OPERATOR_BIT_OR,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_LESS,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_EQUAL,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_AND,
    OPERATOR_OR,
} Operator;

// Wraps, as a cast does.
Wide integer_convert(Wide value, IntegerType type);
IntegerType integer_result_type(Operator operation, IntegerType left, IntegerType right);
// Returns NULL, or what went wrong.
const char *integer_apply(Operator operation, Wide left, IntegerType left_type, Wide right,
                          IntegerType right_type, Wide *result);
// Reads a C literal and moves `text` past it. Returns NULL, or what is wrong with it.
const char *integer_scan(const char **text, Wide *value, IntegerType *type);
