#include "memq/tool/survey.h"

#include "memq/tool/amd64.h"

// How a temporary relates to the stack.
struct lineage {
    enum { UNRELATED, FROM_FRAME_POINTER, FROM_STACK_POINTER, STACK_RELATIVE } kind;
    bool has_offset;  // from the stack pointer at the start of the superblock
    int64_t offset;
};

struct surveyor {
    const IRSB *superblock;
    struct survey survey;
    struct lineage *lineages;
    struct lineage sp;
    Int instruction_start;  // the index of its mark
    bool is_invented;
    bool has_exit;
};

static struct lineage lineage_of(const struct surveyor *surveyor, const IRExpr *atom) {
    return atom->tag == Iex_RdTmp ? surveyor->lineages[atom->Iex.RdTmp.tmp] : (struct lineage){0};
}

static struct lineage derive(const struct surveyor *surveyor, const IRExpr *value) {
    if (value->tag == Iex_Get && value->Iex.Get.ty == Ity_I64) {
        if (value->Iex.Get.offset == GUEST_SP) return surveyor->sp;
        return (struct lineage){.kind = value->Iex.Get.offset == GUEST_FRAME_POINTER ? FROM_FRAME_POINTER
                                                                                     : UNRELATED};
    }
    if (value->tag != Iex_Binop) return lineage_of(surveyor, value);
    IROp operation = value->Iex.Binop.op;
    if (operation != Iop_Add64 && operation != Iop_Sub64 && operation != Iop_And64)
        return (struct lineage){0};
    struct lineage lineage = lineage_of(surveyor, value->Iex.Binop.arg1);
    const IRExpr *operand = value->Iex.Binop.arg2;
    if (operand->tag == Iex_Const && operation != Iop_And64) {
        int64_t distance = operand->Iex.Const.con->Ico.U64;
        lineage.offset += operation == Iop_Add64 ? distance : -distance;
        return lineage;
    }
    // The sum of a stack address and a variable can point anywhere: the variable may be a difference.
    return (struct lineage){.kind = lineage.kind >= FROM_STACK_POINTER ? FROM_STACK_POINTER : UNRELATED};
}

static void set_stack_pointer(struct surveyor *surveyor, const IRExpr *value, struct finding *finding) {
    struct lineage lineage = lineage_of(surveyor, value);
    struct survey *survey = &surveyor->survey;
    finding->switches_stack = lineage.kind == UNRELATED;
    if (lineage.has_offset && lineage.offset < 0 && !surveyor->is_invented)
        survey->stack_drop = max_u64(survey->stack_drop, -lineage.offset);
    if (lineage.kind == FROM_STACK_POINTER) survey->has_variable_drop = true;
    lineage.kind = STACK_RELATIVE;
    surveyor->sp = lineage;
    if (value->tag == Iex_RdTmp) surveyor->lineages[value->Iex.RdTmp.tmp] = lineage;
}

static Int size_of(const struct surveyor *surveyor, const IRExpr *value) {
    return sizeofIRType(typeOfIRExpr(surveyor->superblock->tyenv, value));
}

static struct finding access_of_helper(const IRDirty *call) {
    if (call->mFx == Ifx_None) return (struct finding){0};
    bool is_certain = call->guard->tag == Iex_Const && call->guard->Iex.Const.con->Ico.U1;
    enum access_mode mode = call->mFx == Ifx_Read    ? MODE_READ
                            : call->mFx == Ifx_Write ? MODE_WRITE
                                                     : MODE_MODIFY;
    return (struct finding){
        .address = call->mAddr, .guard = is_certain ? NULL : call->guard, .size = call->mSize, .mode = mode};
}

static struct finding access_of(const struct surveyor *surveyor, const IRStmt *statement) {
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *load = statement->Ist.WrTmp.data;
        if (load->tag != Iex_Load) break;
        return (struct finding){
            .address = load->Iex.Load.addr, .size = sizeofIRType(load->Iex.Load.ty), .mode = MODE_READ};
    }
    case Ist_Store:
        return (struct finding){.address = statement->Ist.Store.addr,
                                .size = size_of(surveyor, statement->Ist.Store.data),
                                .mode = MODE_WRITE};
    case Ist_LoadG: {
        const IRLoadG *load = statement->Ist.LoadG.details;
        IRType result, loaded;
        typeOfIRLoadGOp(load->cvt, &result, &loaded);
        return (struct finding){
            .address = load->addr, .guard = load->guard, .size = sizeofIRType(loaded), .mode = MODE_READ};
    }
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        return (struct finding){.address = store->addr,
                                .guard = store->guard,
                                .size = size_of(surveyor, store->data),
                                .mode = MODE_WRITE};
    }
    case Ist_CAS: {
        const IRCAS *swap = statement->Ist.CAS.details;
        return (struct finding){.address = swap->addr,
                                .size = size_of(surveyor, swap->dataLo) * (swap->dataHi ? 2 : 1),
                                .mode = MODE_MODIFY};
    }
    case Ist_Dirty: return access_of_helper(statement->Ist.Dirty.details);
    default: break;  // amd64 has no Ist_LLSC.
    }
    return (struct finding){0};
}

// A write to what the same instruction has read makes one access of both kinds. VEX's atomics read twice.
static void absorb_earlier_read(struct surveyor *surveyor, struct finding *finding) {
    for (struct finding *earlier = surveyor->survey.findings + surveyor->instruction_start; earlier < finding;
         earlier++) {
        if (!earlier->address || earlier->guard || earlier->mode != MODE_READ ||
            earlier->size != finding->size || !eqIRAtom(earlier->address, finding->address))
            continue;
        earlier->address = NULL;
        finding->mode |= MODE_READ;
    }
}

static void survey_statement(struct surveyor *surveyor, Int index) {
    const IRStmt *statement = surveyor->superblock->stmts[index];
    struct finding *finding = &surveyor->survey.findings[index];
    *finding = surveyor->is_invented ? (struct finding){0} : access_of(surveyor, statement);
    if (finding->address) {
        finding->is_stack_relative = lineage_of(surveyor, finding->address).kind == STACK_RELATIVE;
        surveyor->survey.has_store |= finding->mode & MODE_WRITE;
        if (!finding->guard) absorb_earlier_read(surveyor, finding);
    }
    surveyor->has_exit |= statement->tag == Ist_Exit;
    if (statement->tag == Ist_IMark) {
        surveyor->instruction_start = index;
        surveyor->survey.end = statement->Ist.IMark.addr + statement->Ist.IMark.len;
        surveyor->is_invented =
            statement->Ist.IMark.len >= 3 && amd64_has_invented_accesses(statement->Ist.IMark.addr);
    } else if (statement->tag == Ist_WrTmp) {
        surveyor->lineages[statement->Ist.WrTmp.tmp] = derive(surveyor, statement->Ist.WrTmp.data);
    } else if (statement->tag == Ist_Put && statement->Ist.Put.offset == GUEST_SP) {
        set_stack_pointer(surveyor, statement->Ist.Put.data, finding);
    }
}

struct survey survey_superblock(const IRSB *superblock) {
    size_t lineages_size = superblock->tyenv->types_used * sizeof(struct lineage);
    struct surveyor surveyor = {
        .superblock = superblock,
        .survey.findings = LibVEX_Alloc(superblock->stmts_used * sizeof(struct finding)),
        .lineages = VG_(memset)(LibVEX_Alloc(lineages_size), 0, lineages_size),
        .sp = {.kind = STACK_RELATIVE, .has_offset = true},
    };
    for (Int i = 0; i < superblock->stmts_used; i++) survey_statement(&surveyor, i);
    surveyor.survey.is_whole_call = superblock->jumpkind == Ijk_Ret && !surveyor.has_exit &&
                                    surveyor.sp.has_offset && surveyor.sp.offset == sizeof(void *);
    return surveyor.survey;
}
