#include "memq/tool/instrument/fallback.h"

#include "memq/recording/accesses/accesses.h"
#include "memq/recording/accesses/write/accounting.h"
#include "memq/recording/accesses/write/basic_blocks.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/valgrind/core_private.h"

// A wild jump is unlikely to have these bits.
#define ALIAS_BASE (CORE_ALIAS | 0x3e31c5ULL << 40)

struct instruction_id fallback_instruction(uint64_t alias) {
    return (struct instruction_id){alias >> 8, alias};
}

static uint64_t resolve(uint64_t alias) {
    return (alias - ALIAS_BASE) >> 8 < BASIC_BLOCK_COUNT ? instruction_address(fallback_instruction(alias))
                                                         : 0;
}

void fallback_init(void) { core_allow_aliases(resolve); }

void fallback_emit_exit(struct translation *translation, IRExpr *guard) {
    uint64_t alias = ALIAS_BASE | (uint64_t)translation->instruction.bb << 8 | translation->instruction.index;
    addStmtToIRSB(translation->out, IRStmt_Exit(guard, Ijk_Boring, IRConst_U64(alias), GUEST_IP));
}

uint32_t fallback_prefix(struct instruction_id instruction) {
    uint32_t prefix = basic_blocks_prefix(instruction);
    ANALYSES_CALL(on_prefix, prefix, instruction.bb);
    return prefix;
}

void fallback_cancel(ThreadId tid) {
    uint64_t alias = VG_(get_IP)(tid), address = resolve(alias);
    if (!address) return;
    guest_set_register(tid, GUEST_IP, address);
    struct instruction_id instruction = fallback_instruction(alias);
    if (!instruction.index) return;
    uint32_t prefix = fallback_prefix(instruction);
    EXECUTIONS[prefix]++;
    DIRTY_FLAGS[prefix / BBS_PER_DIRTY_FLAG] = true;
    NOW->clock += instruction.index;
}
