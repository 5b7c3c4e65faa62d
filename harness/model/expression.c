#include "harness/model/expression.h"

#include "harness/base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef enum { NODE_NUMBER, NODE_LANE, NODE_STEP, NODE_CAST, NODE_BINARY, NODE_CHOICE } NodeKind;

struct Node {
    NodeKind kind;
    IntegerType type;
    Operator operation;
    Wide number;
    size_t operands[3];
    const char *place;
};

typedef struct {
    Expression *expression;
    Names names;
    const char *at;
    int depth;
    Error *error;
} Parser;

// Longer symbols come before their prefixes.
static const struct {
    const char *symbol;
    Operator operation;
    int precedence;
} binary_operators[] = {
    {"||", OPERATOR_OR, 1},         {"&&", OPERATOR_AND, 2},
    {"==", OPERATOR_EQUAL, 6},      {"!=", OPERATOR_UNEQUAL, 6},
    {"<<", OPERATOR_SHIFT_LEFT, 8}, {">>", OPERATOR_SHIFT_RIGHT, 8},
    {"<=", OPERATOR_LESS_EQUAL, 7}, {">=", OPERATOR_GREATER_EQUAL, 7},
    {"|", OPERATOR_BIT_OR, 3},      {"^", OPERATOR_BIT_XOR, 4},
    {"&", OPERATOR_BIT_AND, 5},     {"<", OPERATOR_LESS, 7},
    {">", OPERATOR_GREATER, 7},     {"+", OPERATOR_ADD, 9},
    {"-", OPERATOR_SUBTRACT, 9},    {"*", OPERATOR_MULTIPLY, 10},
    {"/", OPERATOR_DIVIDE, 10},     {"%", OPERATOR_REMAINDER, 10},
};

static const struct {
    const char *name;
    Names needs;
    Node node;
} variables[] = {
    {"lane", NAMES_LANE, {NODE_LANE, TYPE_INT}},
    {"tid", NAMES_LANE, {NODE_LANE, TYPE_INT}},
    {"threadIdx.x", NAMES_LANE, {NODE_LANE, TYPE_UNSIGNED}},
    {"i", NAMES_LANE_AND_STEP, {NODE_STEP, TYPE_INT}},
    {"warpSize", NAMES_NONE, {NODE_NUMBER, TYPE_INT, .number = 32}},
};

static const struct {
    const char *spelling;
    IntegerType type;
} casts[] = {
    {"(int)", TYPE_INT},
    {"(int32_t)", TYPE_INT},
    {"(unsigned)", TYPE_UNSIGNED},
    {"(unsigned int)", TYPE_UNSIGNED},
    {"(uint32_t)", TYPE_UNSIGNED},
    {"(long)", TYPE_LONG},
    {"(long long)", TYPE_LONG},
    {"(int64_t)", TYPE_LONG},
    {"(size_t)", TYPE_UNSIGNED_LONG},
    {"(uint64_t)", TYPE_UNSIGNED_LONG},
};

// Appends the column, the source around it and a caret.
static bool point_at(const char *source, const char *place, Error *error) {
    enum { CONTEXT = 36 };
    const Error cause = *error;
    const int column = (int)(place - source);
    const int first = column > CONTEXT ? column - CONTEXT : 0;
    char shown[2 * CONTEXT + 1] = "";
    for (int i = 0; i < 2 * CONTEXT && source[first + i]; i++)
        shown[i] = isprint((unsigned char)source[first + i]) ? source[first + i] : (char)' ';
    return FAIL(error, "%s, at column %d\n  %s\n  %*s", cause.text, column + 1, shown,
                column - first + 1, "^");
}

#define PARSE_FAIL(parser, ...)                                                                    \
    (error_set((parser)->error, __VA_ARGS__),                                                      \
     point_at((parser)->expression->source, (parser)->at, (parser)->error))

static bool accept(Parser *parser, const char *symbol) {
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    const bool found = strncmp(parser->at, symbol, strlen(symbol)) == 0;
    parser->at += found ? strlen(symbol) : 0;
    return found;
}

static const char *next_token(Parser *parser) {
    accept(parser, "");
    return parser->at;
}

// Each parse function leaves what it read as the last node.
static size_t last_node(const Parser *parser) {
    return parser->expression->count - 1;
}

static bool add_node(Parser *parser, Node node) {
    APPEND(parser->expression->nodes, parser->expression->count, node);
    return true;
}

static IntegerType type_of(const Parser *parser, size_t node) {
    return parser->expression->nodes[node].type;
}

static bool add_binary(Parser *parser, Operator operation, size_t left, size_t right,
                       const char *place) {
    const IntegerType type =
        integer_result_type(operation, type_of(parser, left), type_of(parser, right));
    return add_node(
        parser, (Node){NODE_BINARY, type, operation, .operands = {left, right}, .place = place});
}

static bool parse_variable(Parser *parser) {
    static const char *const offered[] = {"only numbers", "lane, tid, threadIdx.x and numbers",
                                          "lane, tid, threadIdx.x, i and numbers"};
    const size_t length = identifier_length(parser->at);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (variables[i].needs <= parser->names && strlen(variables[i].name) == length &&
            accept(parser, variables[i].name))
            return add_node(parser, variables[i].node);
    return PARSE_FAIL(parser, "unknown name '%.*s' (use %s)", length < 40 ? (int)length : 40,
                      parser->at, offered[parser->names]);
}

// The grammar is recursive, and MAX_NESTING and MAX_EXPRESSION_BYTES bound its depth.
// NOLINTBEGIN(misc-no-recursion)
static bool parse_choice(Parser *parser);
static bool parse_operand(Parser *parser);

static bool parse_nested(Parser *parser, bool (*parse)(Parser *parser)) {
    if (++parser->depth > MAX_NESTING)
        return PARSE_FAIL(parser, "nested deeper than the limit of %d", MAX_NESTING);
    const bool ok = parse(parser);
    parser->depth--;
    return ok;
}

// -x is 0 - x, +x is 0 + x, !x is 0 == x, and ~x is -1 ^ x.
static bool parse_unary(Parser *parser) {
    static const char signs[] = "-+!~";
    static const Operator operations[] = {OPERATOR_SUBTRACT, OPERATOR_ADD, OPERATOR_EQUAL,
                                          OPERATOR_BIT_XOR};
    const char *place = parser->at++;
    add_node(parser, (Node){NODE_NUMBER, TYPE_INT, .number = *place == '~' ? -1 : 0});
    const size_t constant = last_node(parser);
    return parse_nested(parser, parse_operand) &&
           add_binary(parser, operations[strchr(signs, *place) - signs], constant,
                      last_node(parser), place);
}

static bool refuse_increment(Parser *parser) {
    const char *token = next_token(parser);
    return (strncmp(token, "++", 2) != 0 && strncmp(token, "--", 2) != 0) ||
           PARSE_FAIL(parser, "'%.2s' would change a variable", token);
}

static bool parse_operand(Parser *parser) {
    const char *token = next_token(parser);
    for (size_t i = 0; i < COUNT_OF(casts); i++)
        if (accept(parser, casts[i].spelling))
            return parse_nested(parser, parse_operand) &&
                   add_node(parser,
                            (Node){NODE_CAST, casts[i].type, .operands = {last_node(parser)}});
    if (accept(parser, "("))
        return parse_nested(parser, parse_choice) &&
               (accept(parser, ")") || PARSE_FAIL(parser, "expected ')'"));
    if (*token && strchr("-+!~", *token))
        return refuse_increment(parser) && parse_unary(parser);
    if (isalpha((unsigned char)*token) || *token == '_')
        return parse_variable(parser);
    Node number = {NODE_NUMBER};
    const char *problem = isdigit((unsigned char)*token)
                              ? integer_scan(&token, &number.number, &number.type)
                              : "expected a number, a name or '('";
    if (problem)
        return PARSE_FAIL(parser, "%s", problem);
    parser->at = token;
    return add_node(parser, number);
}

static bool parse_binary(Parser *parser, int weakest) {
    if (!parse_operand(parser))
        return false;
    while (refuse_increment(parser)) {
        const char *place = next_token(parser);
        const size_t left = last_node(parser);
        size_t i = 0;
        while (i < COUNT_OF(binary_operators) && !accept(parser, binary_operators[i].symbol))
            i++;
        if (i == COUNT_OF(binary_operators) || binary_operators[i].precedence < weakest) {
            parser->at = place;
            return true;
        }
        if (!parse_binary(parser, binary_operators[i].precedence + 1))
            return false;
        add_binary(parser, binary_operators[i].operation, left, last_node(parser), place);
    }
    return false;
}

static bool parse_choice(Parser *parser) {
    if (!parse_binary(parser, 1))
        return false;
    const size_t condition = last_node(parser);
    if (!accept(parser, "?"))
        return true;
    if (!parse_nested(parser, parse_choice))
        return false;
    const size_t yes = last_node(parser);
    if (!(accept(parser, ":") || PARSE_FAIL(parser, "expected ':'")) ||
        !parse_nested(parser, parse_choice))
        return false;
    const size_t no = last_node(parser);
    const IntegerType type =
        integer_result_type(OPERATOR_ADD, type_of(parser, yes), type_of(parser, no));
    return add_node(parser, (Node){NODE_CHOICE, type, .operands = {condition, yes, no}});
}

typedef struct {
    const Expression *expression;
    int lane, step;
    Error *error;
} Evaluation;

static bool evaluate(const Evaluation *evaluation, size_t number, Wide *value) {
    const Node *nodes = evaluation->expression->nodes;
    const Node *node = &nodes[number];
    if (node->kind <= NODE_STEP) {
        const Wide leaves[] = {node->number, evaluation->lane, evaluation->step};
        *value = leaves[node->kind];
        return true;
    }
    Wide first = 0;
    if (!evaluate(evaluation, node->operands[0], &first))
        return false;
    if (node->kind != NODE_BINARY) {
        const bool ok =
            node->kind == NODE_CAST || evaluate(evaluation, node->operands[first ? 1 : 2], &first);
        *value = integer_convert(first, node->type);
        return ok;
    }
    const bool decided = node->operation == (first ? OPERATOR_OR : OPERATOR_AND);
    Wide second = 0;
    if (!decided && !evaluate(evaluation, node->operands[1], &second))
        return false;
    const char *problem = integer_apply(node->operation, first, nodes[node->operands[0]].type,
                                        second, nodes[node->operands[1]].type, value);
    if (!problem)
        return true;
    error_set(evaluation->error, "%s", problem);
    return point_at(evaluation->expression->source, node->place, evaluation->error);
}
// NOLINTEND(misc-no-recursion)

bool expression_parse(const char *source, Names names, Expression *expression, Error *error) {
    *expression = (Expression){.source = source};
    Parser parser = {expression, names, source, 0, error};
    if (strlen(source) > MAX_EXPRESSION_BYTES)
        return FAIL(error, "the expression is longer than the limit of %d bytes",
                    MAX_EXPRESSION_BYTES);
    return parse_choice(&parser) &&
           (!*next_token(&parser) || PARSE_FAIL(&parser, "expected an operator"));
}

bool expression_evaluate(const Expression *expression, int lane, int step, Wide *value,
                         Error *error) {
    return evaluate(&(Evaluation){expression, lane, step, error}, expression->count - 1, value);
}

void expression_blame(const Expression *expression, Error *error) {
    const char *place = expression->nodes[expression->count - 1].place;
    point_at(expression->source, place ? place : expression->source, error);
}

void expression_free(Expression *expression) {
    free(expression->nodes);
    *expression = (Expression){0};
}

void substitute(Text *out, const char *source, const char *name, const char *replacement) {
    while (*source) {
        const size_t length = identifier_length(source);
        if (length == strlen(name) && strncmp(source, name, length) == 0)
            text_add(out, "%s", replacement);
        else
            text_add_bytes(out, source, length ? length : 1);
        source += length ? length : 1;
    }
}
