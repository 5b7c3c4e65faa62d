// C integer expressions, as pasted from a kernel.
#pragma once

#include "harness/base/text.h"
#include "harness/model/integer.h"

enum { MAX_EXPRESSION_BYTES = 2048, MAX_NESTING = 64 };

// Which names an expression may use. `tid` and `threadIdx.x` stand for `lane`.
typedef enum { NAMES_NONE, NAMES_LANE, NAMES_LANE_AND_STEP } Names;

typedef struct Node Node;

typedef struct {
    const char *source; // not owned
    Node *nodes;        // the root is the last
    size_t count;
} Expression;

// Errors quote the source and point at the place. Free the expression whatever it returns.
bool expression_parse(const char *source, Names names, Expression *expression, Error *error);
bool expression_evaluate(const Expression *expression, int lane, int step, Wide *value,
                         Error *error);
void expression_free(Expression *expression);
// Adds the source to an error about the whole expression's value.
void expression_blame(const Expression *expression, Error *error);

// Adds `source` with every use of the identifier `name` replaced.
void substitute(Text *out, const char *source, const char *name, const char *replacement);
