#include "memq/analyses/errors/instrument/footprint.h"

#include "memq/analyses/errors/checks/accesses.h"
#include "memq/analyses/errors/checks/strings.h"
#include "memq/analyses/errors/memory/registers.h"

int footprint_of_helper(const IRDirty *call, struct helper_word words[MAX_HELPER_WORDS]) {
    int count = 0;
    for (int i = 0; i < call->nFxState; i++) {
        for (int repeat = 0; repeat <= call->fxState[i].nRepeats; repeat++) {
            int start = call->fxState[i].offset + repeat * call->fxState[i].repeatLen;
            for (int offset = start / 8 * 8; offset < start + call->fxState[i].size; offset += 8)
                words[count++] = (struct helper_word){offset, call->fxState[i].fx};
        }
    }
    return count;
}

static uint64_t parts_of_helper(const IRDirty *call) {
    struct helper_word words[MAX_HELPER_WORDS];
    uint64_t parts = 0;
    for (int i = footprint_of_helper(call, words); i-- > 0;) parts |= registers_parts(words[i].offset, 1);
    return parts;
}

static uint64_t parts_of_value(const IRExpr *value) {
    if (value->tag == Iex_GetI) return registers_parts(value->Iex.GetI.descr->base, 1);
    return value->tag == Iex_Get ? registers_parts(value->Iex.Get.offset, sizeofIRType(value->Iex.Get.ty))
                                 : 0;
}

uint64_t footprint_parts(const IRSB *superblock, const IRStmt *statement) {
    switch (statement->tag) {
    case Ist_WrTmp: return parts_of_value(statement->Ist.WrTmp.data);
    case Ist_Put:
        return registers_parts(statement->Ist.Put.offset,
                               sizeofIRType(typeOfIRExpr(superblock->tyenv, statement->Ist.Put.data)));
    case Ist_PutI: return registers_parts(statement->Ist.PutI.details->descr->base, 1);
    case Ist_Dirty: return parts_of_helper(statement->Ist.Dirty.details);
    default: return 0;
    }
}

IRExpr *access_info_for(const struct translation *translation, unsigned size) {
    bool may_stray = strings_loads_in(translation->range.function) != LOADS_CHECKED;
    union access_info info = {{translation->instruction.bb, translation->instruction.index, may_stray, size}};
    return ir_constant(info.word);
}
