/* goal_tree.h: the inside of a goal, a tree of conjunctions and disjunctions. */
#pragma once

#include "core/reach/goal.h"

enum goal_kind { GOAL_LEAF, GOAL_ALL, GOAL_ANY, GOAL_DEADLOCKED, GOAL_LIVE };

struct goal {
    enum goal_kind kind;
    /* A leaf's code. In a list, the parts without clocks that can be settled first. */
    entry_point code;
    bool reads_signature;
    struct goal **parts;
    size_t part_count;
    struct reader *reader; /* or NULL */
    struct goal_need need; /* of a whole formula */
};
