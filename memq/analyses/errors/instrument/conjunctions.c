#include "memq/analyses/errors/instrument/conjunctions.h"

#include "memq/analyses/errors/instrument/expressions.h"
#include "memq/analyses/errors/memory/registers.h"
#include "memq/tool/valgrind/core_private.h"

static uint64_t destination_of(const IRStmt *exit) { return exit->Ist.Exit.dst->Ico.U64; }

// Where the superblock goes on if it does not take `exit`, or 0.
static uint64_t successor_of(const IRSB *superblock, const IRStmt *exit) {
    int index = 0;
    while (superblock->stmts[index] != exit) index++;
    for (; index < superblock->stmts_used; index++)
        if (superblock->stmts[index]->tag == Ist_IMark) return superblock->stmts[index]->Ist.IMark.addr;
    bool is_known = superblock->next->tag == Iex_Const && superblock->jumpkind == Ijk_Boring;
    return is_known ? superblock->next->Iex.Const.con->Ico.U64 : 0;
}

// Whether it can be evaluated ahead of its time, when the registers of `changed` do not yet have their
// values.
static bool is_harmless(const IRExpr *value, uint64_t changed) {
    switch (value->tag) {
    case Iex_Get: return !(changed & registers_parts(value->Iex.Get.offset, sizeofIRType(value->Iex.Get.ty)));
    case Iex_Binop: return !primopMightTrap(value->Iex.Binop.op);
    case Iex_Load:
    case Iex_GetI: return false;
    default: return true;
    }
}

// The branch that ends the superblock's first run of instructions, if those only compute in registers.
static const IRStmt *harmless_branch(const IRSB *superblock) {
    uint64_t changed = 0;
    for (int i = 0; i < superblock->stmts_used; i++) {
        const IRStmt *statement = superblock->stmts[i];
        if (statement->tag == Ist_Exit) return statement->Ist.Exit.jk == Ijk_Boring ? statement : NULL;
        if (statement->tag == Ist_Put)
            changed |=
                registers_parts(statement->Ist.Put.offset,
                                sizeofIRType(typeOfIRExpr(superblock->tyenv, statement->Ist.Put.data)));
        else if (statement->tag == Ist_WrTmp ? !is_harmless(statement->Ist.WrTmp.data, changed)
                                             : statement->tag != Ist_IMark && statement->tag != Ist_NoOp)
            return NULL;
    }
    return NULL;
}

// Whether the code at `start` would now go to `goal` by a defined branch; NULL if it never does.
static IRExpr *leads_to(uint64_t start, uint64_t goal) {
    const IRSB *next = core_look_ahead(start);
    const IRStmt *branch = next ? harmless_branch(next) : NULL;
    if (!branch || (destination_of(branch) != goal && successor_of(next, branch) != goal)) return NULL;
    size_t size = next->tyenv->types_used * sizeof(struct shadowed);
    struct shadowed *temporaries = VG_(memset)(LibVEX_Alloc(size), 0, size);
    for (IRStmt *const *statement = next->stmts; *statement != branch; statement++)
        if ((*statement)->tag == Ist_WrTmp)
            temporaries[(*statement)->Ist.WrTmp.tmp] =
                expressions_evaluate(temporaries, (*statement)->Ist.WrTmp.data);
    struct shadowed guard = expressions_atom(temporaries, branch->Ist.Exit.guard);
    IRExpr *arrives = destination_of(branch) == goal ? guard.value : bits_not(guard.value);
    return guard.bits ? bits_and(arrives, bits_not(guard.bits)) : arrives;
}

IRExpr *conjunctions_excuse(const IRSB *superblock, const IRStmt *exit) {
    uint64_t taken = destination_of(exit), not_taken = successor_of(superblock, exit);
    return not_taken ? bits_or(leads_to(taken, not_taken), leads_to(not_taken, taken)) : NULL;
}
