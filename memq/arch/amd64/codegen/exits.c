#include "memq/arch/amd64/codegen/exits.h"

#include <libvex_trc_values.h>

#include "memq/arch/amd64/codegen/build.h"
#include "memq/arch/amd64/codegen/dead_flags.h"
#include "memq/arch/guest.h"

bool is_flag_word(Int offset) { return offset >= GUEST_OFFSET(CC_OP) && offset <= GUEST_OFFSET(CC_NDEP); }

// VEX clears the words that an operation does not use, for the sake of Memcheck.
void flags_set(const struct ops *ops, struct unstored_flags *flags, Int offset, value word) {
    enum family family = flags->family;
    bool is_unused =
        (offset == GUEST_OFFSET(CC_NDEP) && (family == ADD || family == SUB || family == LOGIC)) ||
        (offset == GUEST_OFFSET(CC_DEP2) && family == LOGIC);
    flags->words[(offset - GUEST_OFFSET(CC_OP)) / WORD] = is_unused ? NO_VALUE : word;
    if (offset == GUEST_OFFSET(CC_OP))
        flags->family = ops->at[word].kind == OP_CONSTANT ? family_of(ops->at[word].constant) : FAMILIES;
}

void flags_store(struct ops *ops, struct unstored_flags *flags) {
    for (int i = 0; i < FLAG_WORDS; i++) {
        struct address address = {.base = GUEST_STATE, .offset = GUEST_OFFSET(CC_OP) + WORD * i};
        if (flags->words[i])
            build(ops, (struct op){
                           .kind = OP_STORE, .size = WORD, .address = address, .inputs = {flags->words[i]}});
        flags->words[i] = NO_VALUE;
    }
}

static bool has_any(const struct unstored_flags *flags) {
    return flags->words[0] || flags->words[1] || flags->words[2] || flags->words[3];
}

void exits_build(struct ops *ops, struct condition condition, value destination, IRJumpKind kind,
                 const struct unstored_flags *flags, struct stable_code stable) {
    uint8_t code = kind == Ijk_NoRedir ? VEX_TRC_JMP_NOREDIR : kind == Ijk_SigSEGV ? VEX_TRC_JMP_SIGSEGV : 0;
    if (!code && kind != Ijk_Boring && kind != Ijk_Call && kind != Ijk_Ret) build_refusal(ops);
    struct op exit = {.kind = OP_EXIT, .code = code, .condition = condition, .inputs = {destination}};
    const struct op *known = &ops->at[destination];
    if (has_any(flags) && (code || known->kind != OP_CONSTANT || !flags_are_dead_at(known->constant, stable)))
        for (int i = 0; i < FLAG_WORDS; i++) exit.inputs[1 + i] = flags->words[i];
    build(ops, exit);
}

// Compilers lay code out so that loops go on, and other branches are not taken.
static int likelihood(const struct ops *ops, const struct op *exit) {
    uint64_t destination = ops->at[exit->inputs[0]].constant;
    return destination <= ops->lowest_byte ? 2 : destination == ops->highest_byte + 1;
}

// The last exit takes one more jump than the one before it. Only its destination may lie between them.
void exits_put_likelier_first(struct ops *ops) {
    struct op *last = &ops->at[ops->count - 1], *branch = last - 2;
    if (last->code || last->inputs[0] != ops->count - 2 || last[-1].kind != OP_CONSTANT) return;
    if (branch->kind != OP_EXIT || branch->code || !branch->condition.left) return;
    if (likelihood(ops, last) <= likelihood(ops, branch)) return;
    struct op likelier = *last;
    likelier.condition = branch->condition;
    likelier.condition.code ^= 1;
    *last = *branch;
    last->condition = (struct condition){0};
    *branch = likelier;
}
