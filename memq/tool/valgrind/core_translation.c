// The part of core_private.h that changes how Valgrind translates code.
#include "memq/tool/valgrind/core_private.h"

#include "memq/arch/codegen.h"
#include "memq/arch/guest.h"
#include "memq/recording/arena/arena.h"

extern void VG_(discard_translations)(Addr start, ULong range, const HChar *who);
extern Int VG_(clo_sanity_level);

typedef IRExpr *specialiser(const HChar *, IRExpr **, IRStmt **, Int);
typedef Bool precision_test(Int, Int, VexRegisterUpdates);
IRSB *__real_do_iropt_BB(IRSB *, specialiser *, precision_test *, VexRegisterUpdates, Addr, VexArch);

// The optimiser keeps offsets in 16 bits.
enum { FIRST_ANCHOR = 0x4000, ANCHOR_SIZE = 32, ANCHOR_LIMIT = 0x10000 - ANCHOR_SIZE };

static bool faults_are_precise, loads_are_precise, registers_are_precise, has_needless_ip, is_outdated;
static bool all_are_precise;  // in the superblock that is being translated, for GDB or by the user's choice
static unsigned discard_count;

void core_outdate_translations(void) { is_outdated = true; }

void core_discard_outdated_translations(void) {
    if (!is_outdated) return;
    VG_(discard_translations)(0x1000, -0x2000ULL, "memq");
    is_outdated = false;
    discard_count++;
}

unsigned core_discard_count(void) { return discard_count; }

void core_keep_registers_precise(void) {
    is_outdated |= !registers_are_precise;
    registers_are_precise = true;
}

void core_keep_faults_precise(void) {
    is_outdated |= !faults_are_precise;
    faults_are_precise = true;
}

bool core_faults_are_precise(void) { return faults_are_precise; }

void core_keep_loads_precise(void) { loads_are_precise = true; }

bool core_is_needless(const IRStmt *statement) {
    return statement->tag == Ist_Put && (statement->Ist.Put.offset >= FIRST_ANCHOR ||
                                         (statement->Ist.Put.offset == GUEST_IP && has_needless_ip));
}

// VEX drops a load whose value is unused, though the machine makes it. So each value gets a use.
IRSB *__wrap_do_iropt_BB(IRSB *block, specialiser *specialise, precision_test *is_precise,
                         VexRegisterUpdates updates, Addr address, VexArch architecture) {
    IRSB *anchored = deepCopyIRSBExceptStmts(block);
    Int anchor = FIRST_ANCHOR;
    for (Int i = 0; i < block->stmts_used; i++) {
        IRStmt *statement = block->stmts[i];
        addStmtToIRSB(anchored, statement);
        if (statement->tag != Ist_WrTmp || statement->Ist.WrTmp.data->tag != Iex_Load) continue;
        addStmtToIRSB(anchored, IRStmt_Put(anchor, IRExpr_RdTmp(statement->Ist.WrTmp.tmp)));
        anchor = min_u64(anchor + ANCHOR_SIZE, ANCHOR_LIMIT);
    }
    if (registers_are_precise) updates = VexRegUpdAllregsAtEachInsn;
    // With no unwinding to do, only a fault's handler needs the instruction pointer at each access.
    if (updates == VexRegUpdUnwindregsAtMemAccess && !faults_are_precise) updates = VexRegUpdSpAtMemAccess;
    all_are_precise = updates >= VexRegUpdAllregsAtMemAccess;
    has_needless_ip = updates == VexRegUpdSpAtMemAccess;
    if (loads_are_precise && updates < VexRegUpdAllregsAtMemAccess) updates = VexRegUpdAllregsAtMemAccess;
    return __real_do_iropt_BB(anchored, specialise, is_precise, updates, address, architecture);
}

static uint64_t (*redirect_call)(uint64_t address);

void core_redirect_calls(uint64_t (*redirect)(uint64_t address)) { redirect_call = redirect; }

static uint64_t (*resolve_alias)(uint64_t alias);

void core_allow_aliases(uint64_t (*resolve)(uint64_t alias)) { resolve_alias = resolve; }

uint64_t core_unalias(uint64_t address) { return address & CORE_ALIAS ? resolve_alias(address) : address; }

Addr __real_vgPlain_redir_do_lookup(Addr address, Bool *is_wrapper);

// Valgrind redirects by names, from symbols that it does not read for a library's second copy.
Addr __wrap_vgPlain_redir_do_lookup(Addr address, Bool *is_wrapper) {
    if (is_wrapper) *is_wrapper = False;
    uint64_t aliased = address & CORE_ALIAS && resolve_alias ? resolve_alias(address) : 0;
    if (aliased) return aliased;
    Addr target = __real_vgPlain_redir_do_lookup(address, is_wrapper);
    return target == address ? redirect_call(address) : target;
}

static VexTranslateArgs *translating;
static bool is_looking_ahead;

VexTranslateResult __real_LibVEX_Translate(VexTranslateArgs *arguments);
void __real_vexSetAllocModeTEMP_and_clear(void);

static uint8_t compiled[16384];
static size_t compiled_size;
static unsigned compiled_count, translated_count;

// The text of the library or program around `address`. Other code may be rewritten piece by piece.
static struct stable_code stable_code_around(uint64_t address) {
    const DebugInfo *object = VG_(find_DebugInfo)(VG_(current_DiEpoch)(), address);
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!object || !segment || !segment->hasR || segment->hasW) return (struct stable_code){0};
    uint64_t text = VG_(DebugInfo_get_text_avma)(object);
    return (struct stable_code){max_u64(text, segment->start),
                                min_u64(text + VG_(DebugInfo_get_text_size)(object), segment->end)};
}

static bool is_in_arena(uint64_t address) { return address - ARENA_BASE < REGION_COUNT * REGION_SPAN; }

// What memq has compiled itself, VEX sees as an empty superblock.
static IRSB *compile(void *closure, IRSB *superblock, const VexGuestLayout *layout,
                     const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                     IRType host_word) {
    (void)closure, (void)layout, (void)host, (void)guest_word, (void)host_word;
    struct codegen_target target = {.dispatcher = translating,
                                    .may_stop_midway = all_are_precise || faults_are_precise,
                                    .is_tools = is_in_arena};
    if (!all_are_precise) target.stable = stable_code_around(extents->base[0]);
    compiled_size = arch_compile(superblock, &target, compiled, sizeof compiled);
    if (!compiled_size) return superblock;
    IRSB *empty = emptyIRSB();
    empty->next = IRExpr_Const(IRConst_U64(0));
    empty->offsIP = superblock->offsIP;
    return empty;
}

// Valgrind's debugging options are for VEX's own code, as is a translation that may not be chained.
static bool may_compile(const VexTranslateArgs *arguments) {
    return !arguments->instrument2 && !arguments->traceflags && !arguments->addProfInc &&
           arguments->disp_cp_xindir && VG_(clo_sanity_level) <= 1;
}

// Valgrind takes an alias for a replaced function, whose preamble would clear what a wrapper is about to
// read.
VexTranslateResult __wrap_LibVEX_Translate(VexTranslateArgs *arguments) {
    if (((VgCallbackClosure *)arguments->callback_opaque)->nraddr & CORE_ALIAS)
        arguments->preamble_function = NULL;
    if (may_compile(arguments)) arguments->instrument2 = compile;
    compiled_size = 0;
    VexTranslateResult result = __real_LibVEX_Translate(translating = arguments);
    translated_count++;
    compiled_count += compiled_size > 0;
    if (compiled_size)
        VG_(memcpy)(arguments->host_bytes, compiled, *arguments->host_bytes_used = compiled_size);
    return result;
}

void core_print_stats(void) {
    VG_(dmsg)("memq: compiled %u of %u superblocks, and VEX the rest\n", compiled_count, translated_count);
}

void __real_sanityCheckIRSB(const IRSB *superblock, const HChar *stage, Bool is_flat, IRType guest_word);

// These checks are for the authors of tools, and take a fifth of the time to translate.
void __wrap_sanityCheckIRSB(const IRSB *superblock, const HChar *stage, Bool is_flat, IRType guest_word) {
    if (VG_(clo_sanity_level) > 1) __real_sanityCheckIRSB(superblock, stage, is_flat, guest_word);
}

void __wrap_vexSetAllocModeTEMP_and_clear(void) {
    if (!is_looking_ahead) __real_vexSetAllocModeTEMP_and_clear();
}

static UInt needs_no_self_check(void *closure, VexRegisterUpdates *updates, const VexGuestExtents *extents) {
    return (void)closure, (void)updates, (void)extents, 0;
}

const IRSB *core_look_ahead(uint64_t address) {
    enum { LONGEST_SUPERBLOCK = 1024 };
    if (!VG_(am_is_valid_for_client)(address, LONGEST_SUPERBLOCK, VKI_PROT_READ)) return NULL;
    VexTranslateArgs arguments = *translating;
    VexTranslateResult result;
    VexRegisterUpdates updates;
    arguments.guest_bytes = (const UChar *)address;
    arguments.guest_bytes_addr = address;
    arguments.guest_extents = &(VexGuestExtents){0};
    arguments.instrument1 = arguments.instrument2 = NULL;
    arguments.preamble_function = NULL;
    arguments.needs_self_check = needs_no_self_check;
    arguments.sigill_diag = False;
    is_looking_ahead = true;
    const IRSB *superblock = LibVEX_FrontEnd(&arguments, &result, &updates);
    is_looking_ahead = false;
    return superblock;
}
