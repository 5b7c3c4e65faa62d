#include "harness/model/integer.h"

#include "harness/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 UnsignedWide;

static bool is_unsigned(IntegerType type) {
    return type == TYPE_UNSIGNED || type == TYPE_UNSIGNED_LONG;
}

Wide integer_convert(Wide value, IntegerType type) {
    switch (type) {
    case TYPE_INT:
        return (int32_t)value;
    case TYPE_UNSIGNED:
        return (uint32_t)value;
    case TYPE_LONG:
        return (int64_t)value;
    default:
        return (uint64_t)value;
    }
}

static bool is_shift(Operator operation) {
    return operation == OPERATOR_SHIFT_LEFT || operation == OPERATOR_SHIFT_RIGHT;
}

static IntegerType working_type(Operator operation, IntegerType left, IntegerType right) {
    return is_shift(operation) || left > right ? left : right;
}

IntegerType integer_result_type(Operator operation, IntegerType left, IntegerType right) {
    return operation >= OPERATOR_LESS ? TYPE_INT : working_type(operation, left, right);
}

static Wide compute(Operator operation, Wide a, Wide b) {
    switch (operation) {
    case OPERATOR_MULTIPLY:
        return (Wide)((UnsignedWide)a * (UnsignedWide)b);
    case OPERATOR_DIVIDE:
        return a / b;
    case OPERATOR_REMAINDER:
        return a % b;
    case OPERATOR_ADD:
        return a + b;
    case OPERATOR_SUBTRACT:
        return a - b;
    case OPERATOR_BIT_AND:
        return a & b;
    case OPERATOR_BIT_XOR:
        return a ^ b;
    case OPERATOR_BIT_OR:
        return a | b;
    case OPERATOR_SHIFT_LEFT:
        return a << b;
    case OPERATOR_SHIFT_RIGHT:
        return a >> b;
    case OPERATOR_LESS:
        return a < b;
    case OPERATOR_LESS_EQUAL:
        return a <= b;
    case OPERATOR_GREATER:
        return a > b;
    case OPERATOR_GREATER_EQUAL:
        return a >= b;
    case OPERATOR_EQUAL:
        return a == b;
    case OPERATOR_UNEQUAL:
        return a != b;
    case OPERATOR_AND:
        return a && b;
    default:
        return a || b;
    }
}

const char *integer_apply(Operator operation, Wide left, IntegerType left_type, Wide right,
                          IntegerType right_type, Wide *result) {
    const IntegerType type = working_type(operation, left_type, right_type);
    const bool divides = operation == OPERATOR_DIVIDE || operation == OPERATOR_REMAINDER;
    left = integer_convert(left, type);
    if (!is_shift(operation))
        right = integer_convert(right, type);
    else if (right < 0 || right >= (type >= TYPE_LONG ? 64 : 32))
        return "overflow: a shift by a negative count or by the type's whole width";
    if (operation == OPERATOR_SHIFT_LEFT && left < 0)
        return "a left shift of a negative number";
    if (divides && right == 0)
        return "division by zero";
    const Wide exact = compute(operation, left, right);
    // The remainder is undefined where the quotient overflows.
    const Wide checked = divides ? left / right : exact;
    *result = integer_convert(exact, type);
    // CUDA C++ lets 1 << 31 reach the sign bit, and lane masks rely on it.
    if (operation == OPERATOR_SHIFT_LEFT && !is_unsigned(type))
        return integer_convert(exact, (IntegerType)(type + 1)) == exact
                   ? NULL
                   : "overflow of a signed integer";
    return is_unsigned(type) || integer_convert(checked, type) == checked
               ? NULL
               : "overflow of a signed integer";
}

// The first type that holds the value, among those that C allows for this spelling.
static bool choose_type(Wide value, bool decimal, const char *suffix, IntegerType *type) {
    const bool wants_unsigned = strpbrk(suffix, "uU");
    const int first = strpbrk(suffix, "lL") ? TYPE_LONG : TYPE_INT;
    for (int candidate = first; candidate <= TYPE_UNSIGNED_LONG; candidate++) {
        *type = (IntegerType)candidate;
        const bool allowed = is_unsigned(*type) ? wants_unsigned || !decimal : !wants_unsigned;
        if (allowed && integer_convert(value, *type) == value)
            return true;
    }
    return false;
}

const char *integer_scan(const char **text, Wide *value, IntegerType *type) {
    static const char *const suffixes[] = {"", "u", "l", "ul", "ll", "ull", "lu", "llu", NULL};
    const char *start = *text;
    const bool binary = start[0] == '0' && tolower((unsigned char)start[1]) == 'b' &&
                        (start[2] == '0' || start[2] == '1');
    char *end = NULL;
    errno = 0;
    *value = binary ? strtoull(start + 2, &end, 2) : strtoull(start, &end, 0);
    const bool overflowed = errno == ERANGE;
    const int length = (int)identifier_length(end);
    char suffix[8];
    snprintf(suffix, sizeof suffix, "%.*s", length, end);
    if (find_word(suffixes, suffix) < 0)
        return "not a C integer";
    *text = end + length;
    return !overflowed && choose_type(*value, start[0] != '0', suffix, type)
               ? NULL
               : "overflow: the number is too large for its type";
}
