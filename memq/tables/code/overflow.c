#include "memq/tables/code/overflow.h"

#include <stdlib.h>

#include "memq/recording/calls/calls.h"
#include "memq/recording/run/run.h"
#include "memq/tables/code/costs.h"

// A stub that is bound twice has run a few instructions for another target than its last.
enum { NEGLIGIBLE_INSTRUCTIONS = 100 };

// One of a function's figures.
struct balance {
    uint64_t in_tree, in_all;
};

struct account {
    struct balance calls, instructions, accesses[DIRECTIONS], bytes[DIRECTIONS];
};

static uint64_t excess(struct balance balance) {
    return balance.in_tree - min_u64(balance.in_tree, balance.in_all);
}
static uint64_t lack(struct balance balance) {
    return balance.in_all - min_u64(balance.in_tree, balance.in_all);
}

// An interpreted function's accesses are the loop's in `functions`.
static uint32_t accessor_of(const struct context_row *row) {
    uint32_t function = row->context.function;
    return FUNCTIONS[function].kind == FUNCTION_INTERPRETED ? RUN->interpreter.loop : function;
}

static void open_accounts(struct account *accounts, const struct context_tree *tree,
                          const struct costs *costs) {
    for (uint32_t id = 1; id < FUNCTION_COUNT; id++) {
        const struct function_cost *cost = &costs->functions.items[id];
        accounts[id].calls.in_all = cost->calls;
        accounts[id].instructions.in_all = cost->instructions;
        for (enum direction direction = READ; direction < DIRECTIONS && tree->rows.items->has_counts;
             direction++) {
            accounts[id].accesses[direction].in_all = cost->counts.accesses[direction];
            accounts[id].bytes[direction].in_all = cost->counts.bytes[direction];
        }
    }
    for (const struct context_row *row = tree->rows.items; row < tree->rows.items + tree->rows.count; row++) {
        if (!row->context.function) continue;
        accounts[row->context.function].calls.in_tree += row->context.loop ? 0 : row->context.entries;
        accounts[row->context.function].instructions.in_tree += row->context.instructions;
        for (enum direction direction = READ; direction < DIRECTIONS; direction++) {
            accounts[accessor_of(row)].accesses[direction].in_tree += row->counts.accesses[direction];
            accounts[accessor_of(row)].bytes[direction].in_tree += row->counts.bytes[direction];
        }
    }
}

static bool is_needed(const struct account *accounts) {
    uint64_t instructions = 0;
    for (uint32_t id = 1; id < FUNCTION_COUNT; id++) instructions += excess(accounts[id].instructions);
    for (const struct context *context = CONTEXTS; context < CONTEXTS + CONTEXT_COUNT; context++)
        if (context_is_omitted(context)) return true;
    return instructions > NEGLIGIBLE_INSTRUCTIONS;
}

// What other code did in a function's frames is not its own. Which of its contexts had that is not known, so
// each gives up its share.
static void omit_share(struct balance *balance, uint64_t *own, uint64_t *omitted) {
    if (!excess(*balance)) return;
    uint64_t share = (unsigned __int128)excess(*balance) * *own / balance->in_tree;
    balance->in_tree -= *own;
    *own -= share;
    *omitted += share;
    balance->in_all -= *own;
}

static void omit_excess(struct account *accounts, struct context_row *row) {
    omit_share(&accounts[row->context.function].instructions, &row->context.instructions,
               &row->omitted.instructions);
    struct account *accessor = &accounts[accessor_of(row)];
    for (enum direction direction = READ; direction < DIRECTIONS; direction++) {
        omit_share(&accessor->accesses[direction], &row->counts.accesses[direction],
                   &row->omitted.counts.accesses[direction]);
        omit_share(&accessor->bytes[direction], &row->counts.bytes[direction],
                   &row->omitted.counts.bytes[direction]);
    }
}

// The one thread that has omitted work, or 0.
static uint32_t only_thread(const struct context_tree *tree) {
    uint32_t thread = 0;
    for (const struct context_row *row = tree->rows.items; row < tree->rows.items + tree->rows.count; row++) {
        if (!row->omitted.instructions) continue;
        if (thread && thread != row->context.thread) return 0;
        thread = row->context.thread;
    }
    return thread;
}

static bool add_rows(struct context_tree *tree, const struct account *accounts) {
    struct context_row root = {
        .id = OVERFLOW_ROOT, .context.thread = only_thread(tree), .has_counts = tree->rows.items->has_counts};
    if (!ARRAY_PUSH(&tree->rows, root)) return false;
    for (uint32_t id = 1; id < FUNCTION_COUNT; id++) {
        struct context_row row = root;
        row.id += id;
        row.context = (struct context){.instructions = lack(accounts[id].instructions),
                                       .entries = lack(accounts[id].calls),
                                       .allocs = map_get(&CALLS->omitted_allocs, id),
                                       .allocated_bytes = map_get(&CALLS->omitted_bytes, id),
                                       .parent = root.id,
                                       .thread = root.context.thread,
                                       .function = id};
        for (enum direction direction = READ; direction < DIRECTIONS; direction++) {
            row.counts.accesses[direction] = lack(accounts[id].accesses[direction]);
            row.counts.bytes[direction] = lack(accounts[id].bytes[direction]);
        }
        bool has_work = row.context.instructions || row.context.entries || row.context.allocs ||
                        row.counts.accesses[READ] || row.counts.accesses[WRITE];
        if (has_work && !ARRAY_PUSH(&tree->rows, row)) return false;
    }
    return true;
}

bool overflow_add(struct context_tree *tree, const struct snapshot *snapshot) {
    const struct costs *costs = costs_get(snapshot);
    struct account *accounts = costs ? calloc(FUNCTION_COUNT, sizeof *accounts) : NULL;
    if (!accounts) return false;
    open_accounts(accounts, tree, costs);
    bool succeeded = true;
    if (is_needed(accounts)) {
        for (size_t id = 1; id < tree->rows.count; id++) omit_excess(accounts, &tree->rows.items[id]);
        succeeded = add_rows(tree, accounts);
    }
    free(accounts);
    return succeeded;
}
