// Finding the bank rule that best explains some measured requests.
#pragma once

#include "harness/model/banks.h"

#include <stddef.h>

// The parts of a Rule that can be learned.
typedef enum {
    RULE_MIN_CYCLES,
    RULE_LOAD_PACE,
    RULE_STORE_PACE,
    RULE_GROUP_LANES_4,
    RULE_GROUP_LANES_8,
    RULE_GROUP_LANES_16,
    RULE_PAIRS_MERGE,
    RULE_INC_MERGES,
    RULE_KEYS
} RuleKey;

extern const char *const rule_key_names[];
int rule_value(const Rule *rule, RuleKey key);

typedef struct {
    Request request;
    double cycles;     // positive
    double wavefronts; // NaN if they were not counted
} Observation;

typedef struct {
    Rule rule;
    bool settled[RULE_KEYS]; // false where another value fits as well
} FittedRule;

// Tries every rule, so there is no local optimum to be caught in. Where the observations do not
// tell against the built-in rule of `arch`, its value is kept.
FittedRule fit_rule(int arch, const Observation *observations, size_t count);
// Whether the cycles are within 10% of the prediction, and any count rounds to it.
bool rule_explains(const Rule *rule, const Observation *observation);
