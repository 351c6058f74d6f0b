#include "memq/tool/instrument/survey.h"

#include "memq/arch/arch.h"
#include "memq/arch/guest.h"
#include "memq/recording/accesses/basic_blocks.h"

// How a temporary relates to the stack.
struct derivation {
    enum { UNRELATED, FROM_FRAME_POINTER, FROM_STACK_POINTER, STACK_RELATIVE } kind;
    bool has_offset;  // from the stack pointer at the start of the superblock
    int64_t offset;
};

struct surveyor {
    const IRSB *superblock;
    struct survey survey;
    struct derivation *derivations;
    const IRExpr **definitions;  // of the temporaries; NULL for one that no expression sets
    struct derivation sp;
    Int instruction_start;  // the index of its mark
    struct quirk quirk;
    bool has_exit;
};

static struct derivation derivation_of(const struct surveyor *surveyor, const IRExpr *atom) {
    return atom->tag == Iex_RdTmp ? surveyor->derivations[atom->Iex.RdTmp.tmp] : (struct derivation){0};
}

static struct derivation derive(const struct surveyor *surveyor, const IRExpr *value) {
    if (value->tag == Iex_Get && value->Iex.Get.ty == Ity_I64) {
        if (value->Iex.Get.offset == GUEST_SP) return surveyor->sp;
        return (struct derivation){.kind = value->Iex.Get.offset == GUEST_FRAME_POINTER ? FROM_FRAME_POINTER
                                                                                        : UNRELATED};
    }
    if (value->tag != Iex_Binop) return derivation_of(surveyor, value);
    IROp operation = value->Iex.Binop.op;
    if (operation != Iop_Add64 && operation != Iop_Sub64 && operation != Iop_And64)
        return (struct derivation){0};
    struct derivation derivation = derivation_of(surveyor, value->Iex.Binop.arg1);
    const IRExpr *operand = value->Iex.Binop.arg2;
    if (operand->tag == Iex_Const && operation != Iop_And64) {
        int64_t distance = operand->Iex.Const.con->Ico.U64;
        derivation.offset += operation == Iop_Add64 ? distance : -distance;
        return derivation;
    }
    // The sum of a stack address and a variable can point anywhere: the variable may be a difference.
    return (struct derivation){.kind =
                                   derivation.kind >= FROM_STACK_POINTER ? FROM_STACK_POINTER : UNRELATED};
}

static void set_stack_pointer(struct surveyor *surveyor, const IRExpr *value, struct effect *effect) {
    struct derivation derivation = derivation_of(surveyor, value);
    struct survey *survey = &surveyor->survey;
    effect->switches_stack = derivation.kind == UNRELATED;
    if (surveyor->quirk.kind != QUIRK_INVENTED) {
        bool falls = derivation.kind == STACK_RELATIVE && derivation.has_offset == surveyor->sp.has_offset &&
                     derivation.offset < surveyor->sp.offset;
        effect->may_raise_stack = !falls;
        effect->may_deepen_stack = derivation.kind == FROM_STACK_POINTER ||
                                   (falls && (!derivation.has_offset || derivation.offset < 0));
        if (derivation.has_offset && derivation.offset < 0)
            survey->stack_drop = max_u64(survey->stack_drop, -derivation.offset);
    }
    if (derivation.kind == FROM_STACK_POINTER) survey->has_variable_drop = true;
    derivation.kind = STACK_RELATIVE;
    surveyor->sp = derivation;
    if (value->tag == Iex_RdTmp) surveyor->derivations[value->Iex.RdTmp.tmp] = derivation;
}

static Int size_of(const struct surveyor *surveyor, const IRExpr *value) {
    return sizeofIRType(typeOfIRExpr(surveyor->superblock->tyenv, value));
}

static struct effect access_of_helper(const IRDirty *call) {
    if (call->mFx == Ifx_None) return (struct effect){0};
    bool is_certain = call->guard->tag == Iex_Const && call->guard->Iex.Const.con->Ico.U1;
    enum access_mode mode = call->mFx == Ifx_Read    ? MODE_READ
                            : call->mFx == Ifx_Write ? MODE_WRITE
                                                     : MODE_MODIFY;
    return (struct effect){
        .address = call->mAddr, .guard = is_certain ? NULL : call->guard, .size = call->mSize, .mode = mode};
}

static struct effect access_of(const struct surveyor *surveyor, const IRStmt *statement) {
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *load = statement->Ist.WrTmp.data;
        if (load->tag != Iex_Load) break;
        return (struct effect){
            .address = load->Iex.Load.addr, .size = sizeofIRType(load->Iex.Load.ty), .mode = MODE_READ};
    }
    case Ist_Store:
        return (struct effect){.address = statement->Ist.Store.addr,
                               .size = size_of(surveyor, statement->Ist.Store.data),
                               .mode = MODE_WRITE};
    case Ist_LoadG: {
        const IRLoadG *load = statement->Ist.LoadG.details;
        IRType result, loaded;
        typeOfIRLoadGOp(load->cvt, &result, &loaded);
        return (struct effect){
            .address = load->addr, .guard = load->guard, .size = sizeofIRType(loaded), .mode = MODE_READ};
    }
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        return (struct effect){.address = store->addr,
                               .guard = store->guard,
                               .size = size_of(surveyor, store->data),
                               .mode = MODE_WRITE};
    }
    case Ist_CAS: {
        const IRCAS *swap = statement->Ist.CAS.details;
        return (struct effect){.address = swap->addr,
                               .size = size_of(surveyor, swap->dataLo) * (swap->dataHi ? 2 : 1),
                               .mode = MODE_MODIFY};
    }
    case Ist_Dirty: return access_of_helper(statement->Ist.Dirty.details);
    default: break;  // No processor that memq supports has Ist_LLSC.
    }
    return (struct effect){0};
}

struct effect survey_statement_access(const IRSB *superblock, const IRStmt *statement) {
    return access_of(&(struct surveyor){.superblock = superblock}, statement);
}

static const IRExpr *definition_of(const struct surveyor *surveyor, const IRExpr *atom) {
    return atom->tag == Iex_RdTmp ? surveyor->definitions[atom->Iex.RdTmp.tmp] : NULL;
}

// An address as a temporary plus a constant.
struct sum {
    IRTemp base;  // IRTemp_INVALID for a constant alone
    uint64_t offset;
};

static struct sum sum_of(const struct surveyor *surveyor, const IRExpr *atom) {
    uint64_t offset = 0;
    for (const IRExpr *value; (value = definition_of(surveyor, atom)); atom = value->Iex.Binop.arg1) {
        if (value->tag != Iex_Binop || value->Iex.Binop.op != Iop_Add64 ||
            value->Iex.Binop.arg2->tag != Iex_Const)
            break;
        offset += value->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
    }
    if (atom->tag == Iex_Const) return (struct sum){IRTemp_INVALID, offset + atom->Iex.Const.con->Ico.U64};
    return (struct sum){atom->Iex.RdTmp.tmp, offset};
}

// VEX takes some operands lane by lane, as those of FMA and conversions, and reads an atomic's twice. A write
// to what the same instruction has read makes one access of both kinds.
static void absorb(const struct surveyor *surveyor, struct effect *earlier, struct effect *effect) {
    if (!earlier->address || earlier->guard) return;
    struct sum first = sum_of(surveyor, earlier->address), second = sum_of(surveyor, effect->address);
    if (first.base != second.base) return;
    int64_t distance = second.offset - first.offset;
    if (earlier->mode == effect->mode) {
        if (distance >= 0) effect->address = earlier->address;
        effect->size = distance >= 0 ? max_u64(earlier->size, distance + effect->size)
                                     : max_u64(effect->size, earlier->size - distance);
    } else if (earlier->mode != MODE_READ || distance || earlier->size != effect->size) {
        return;
    }
    effect->mode |= earlier->mode;
    earlier->address = NULL;
}

static void correct_quirk(const struct surveyor *surveyor, struct effect *effect) {
    const IRExpr *choice = definition_of(surveyor, effect->address);
    if (surveyor->quirk.kind == QUIRK_GATHER && choice && choice->tag == Iex_ITE) {
        effect->address = choice->Iex.ITE.iftrue;
        effect->guard = choice->Iex.ITE.cond;
    } else if (surveyor->quirk.kind == QUIRK_INVENTED ||
               (surveyor->quirk.kind == QUIRK_WRITE_ONLY && effect->mode == MODE_READ)) {
        effect->address = NULL;
    }
    effect->needs_aligning = surveyor->quirk.kind == QUIRK_BYTE_OF_WORD;
}

// Makes `effect` what the machine does.
static void survey_access(struct surveyor *surveyor, struct effect *effect) {
    correct_quirk(surveyor, effect);
    if (!effect->address) return;
    if (surveyor->quirk.size) effect->size = surveyor->quirk.size;
    if (!effect->guard && surveyor->quirk.kind != QUIRK_TWO_READS)
        for (struct effect *earlier = surveyor->survey.effects + surveyor->instruction_start;
             earlier < effect; earlier++)
            absorb(surveyor, earlier, effect);
    if (surveyor->quirk.size) effect->size = surveyor->quirk.size;
    struct derivation derivation = derivation_of(surveyor, effect->address);
    effect->is_stack_relative = derivation.kind == STACK_RELATIVE;
    effect->has_stack_offset = effect->is_stack_relative && derivation.has_offset;
    effect->stack_offset = derivation.offset;
    surveyor->survey.has_store |= effect->mode & MODE_WRITE;
}

static void survey_statement(struct surveyor *surveyor, Int index) {
    const IRStmt *statement = surveyor->superblock->stmts[index];
    struct effect *effect = &surveyor->survey.effects[index];
    *effect = access_of(surveyor, statement);
    if (effect->address) survey_access(surveyor, effect);
    surveyor->has_exit |= statement->tag == Ist_Exit;
    if (statement->tag == Ist_IMark) {
        surveyor->instruction_start = index;
        surveyor->survey.end = statement->Ist.IMark.addr + statement->Ist.IMark.len;
        surveyor->quirk =
            statement->Ist.IMark.len ? arch_quirk_at(statement->Ist.IMark.addr) : (struct quirk){0};
    } else if (statement->tag == Ist_WrTmp) {
        surveyor->derivations[statement->Ist.WrTmp.tmp] = derive(surveyor, statement->Ist.WrTmp.data);
        surveyor->definitions[statement->Ist.WrTmp.tmp] = statement->Ist.WrTmp.data;
    } else if (statement->tag == Ist_Put && statement->Ist.Put.offset == GUEST_SP) {
        set_stack_pointer(surveyor, statement->Ist.Put.data, effect);
    }
}

static void *per_temporary(const IRSB *superblock, size_t size) {
    size *= superblock->tyenv->types_used;
    return VG_(memset)(LibVEX_Alloc(size), 0, size);
}

struct survey survey_superblock(const IRSB *superblock) {
    struct surveyor surveyor = {
        .superblock = superblock,
        .survey.effects = LibVEX_Alloc(superblock->stmts_used * sizeof(struct effect)),
        .derivations = per_temporary(superblock, sizeof(struct derivation)),
        .definitions = per_temporary(superblock, sizeof(void *)),
        .sp = {.kind = STACK_RELATIVE, .has_offset = true},
    };
    for (Int i = 0; i < superblock->stmts_used; i++) survey_statement(&surveyor, i);
    surveyor.survey.is_whole_call = superblock->jumpkind == Ijk_Ret && !surveyor.has_exit &&
                                    surveyor.sp.has_offset && surveyor.sp.offset == RETURN_ADDRESS_BYTES;
    return surveyor.survey;
}
