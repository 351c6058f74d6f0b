#include "memq/analyses/errors/instrument/footprint.h"

#include "memq/analyses/errors/checks/accesses.h"
#include "memq/analyses/errors/checks/strings.h"
#include "memq/analyses/errors/memory/registers.h"

static uint64_t parts_of_helper(const IRDirty *call) {
    uint64_t parts = 0;
    FOR_EACH_WORD_OF_HELPER(call, offset, effect)
    parts |= effect == Ifx_None ? 0 : registers_parts(offset, 1);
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
