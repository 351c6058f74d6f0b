#include "memq/tool/valgrind/core_private.h"

#include <elf.h>

#include "memq/arch/guest.h"
#include "memq/recording/arena/arena.h"
#include "memq/tool/valgrind/kernel.h"

extern Int VG_(fd_hard_limit);
extern Bool VG_(clo_read_inline_info);
extern Bool VG_(clo_trace_children);
extern const HChar *VG_(clo_soname_synonyms), *VG_(clo_toolname);
extern XArray *VG_(clo_fullpath_after);
extern SysRes VG_(am_mmap_anon_fixed_client)(Addr start, SizeT size, UInt protection);
extern SysRes VG_(mk_SysRes_Success)(UWord result);
extern Bool VG_(is_exiting)(ThreadId tid);
extern void VG_(discard_translations)(Addr start, ULong range, const HChar *who);

typedef IRExpr *specialiser(const HChar *, IRExpr **, IRStmt **, Int);
typedef Bool precision_test(Int, Int, VexRegisterUpdates);
IRSB *__real_do_iropt_BB(IRSB *, specialiser *, precision_test *, VexRegisterUpdates, Addr, VexArch);

// The optimiser keeps offsets in 16 bits.
enum { FIRST_ANCHOR = 0x4000, ANCHOR_SIZE = 32, ANCHOR_LIMIT = 0x10000 - ANCHOR_SIZE };

static bool faults_are_precise, loads_are_precise, registers_are_precise, has_needless_ip, is_outdated;
static unsigned discard_count;
static int last_signal;

// VG_(safe_fd) would abort when Valgrind's own range of descriptors is full.
int core_hide_fd(int fd) {
    int hidden = system_call(fcntl, fd, VKI_F_DUPFD_CLOEXEC, VG_(fd_hard_limit));
    if (hidden < 0) return fd;
    VG_(close)(fd);
    return hidden;
}

bool core_traces_children(void) { return VG_(clo_trace_children); }

Bool __real_vgPlain_gdbserver_report_signal(vki_siginfo_t *info, ThreadId tid);

// Valgrind offers each signal to its gdbserver, even one that is off. Tools hear only of those with a
// handler.
Bool __wrap_vgPlain_gdbserver_report_signal(vki_siginfo_t *info, ThreadId tid) {
    if (!VG_(is_exiting)(tid)) last_signal = info->si_signo;
    return __real_vgPlain_gdbserver_report_signal(info, tid);
}

int core_last_signal(void) { return last_signal; }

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
    has_needless_ip = loads_are_precise && updates == VexRegUpdSpAtMemAccess;
    if (loads_are_precise && updates < VexRegUpdAllregsAtMemAccess) updates = VexRegUpdAllregsAtMemAccess;
    return __real_do_iropt_BB(anchored, specialise, is_precise, updates, address, architecture);
}

// Valgrind does not know of the arena, and would let the program map over it, unmap it or protect it.
static bool overlaps_arena(Addr start, SizeT size) {
    return start < REGION_ADDRESS(REGION_COUNT) && start + size > ARENA_BASE;
}

static bool refuses_change(Addr start, SizeT size) {
    if (!overlaps_arena(start, size)) return false;
    warn("refused to change the mapping at %#lx: memq records at %#lx to %#llx", start, ARENA_BASE,
         REGION_ADDRESS(REGION_COUNT));
    return true;
}

struct map_request {
    enum { MAP_AT_ADDRESS, MAP_NEAR_ADDRESS, MAP_ANYWHERE } placement;
    Addr start, size;
};
Addr __real_vgPlain_am_get_advisory(const struct map_request *, Bool, Bool *);
Addr __real_vgPlain_am_get_advisory_client_simple(Addr, SizeT, Bool *);
Bool __real_vgPlain_am_is_valid_for_client_or_free_or_resvn(Addr, SizeT, UInt);

// For mmap.
Addr __wrap_vgPlain_am_get_advisory(const struct map_request *request, Bool is_for_program, Bool *succeeded) {
    struct map_request safe = *request;
    if (safe.placement == MAP_AT_ADDRESS && refuses_change(safe.start, safe.size)) return *succeeded = False;
    if (overlaps_arena(safe.start, safe.size))
        safe = (struct map_request){.placement = MAP_ANYWHERE, .size = safe.size};
    return __real_vgPlain_am_get_advisory(&safe, is_for_program, succeeded);
}

// For mremap, which also asks here whether it can grow in place, and with a start of 0, where else.
Addr __wrap_vgPlain_am_get_advisory_client_simple(Addr start, SizeT size, Bool *succeeded) {
    if (start && overlaps_arena(start, size)) return *succeeded = False;
    return __real_vgPlain_am_get_advisory_client_simple(start, size, succeeded);
}

// For munmap, mprotect and shmat.
Bool __wrap_vgPlain_am_is_valid_for_client_or_free_or_resvn(Addr start, SizeT size, UInt protection) {
    return !refuses_change(start, size) &&
           __real_vgPlain_am_is_valid_for_client_or_free_or_resvn(start, size, protection);
}

const HChar *core_soname_synonyms(void) { return VG_(clo_soname_synonyms); }

static uint64_t (*redirect_call)(uint64_t address), (*map_for_heap)(uint64_t size, int protection);

void core_take_over_heap(uint64_t (*redirect)(uint64_t address),
                         uint64_t (*map)(uint64_t size, int protection)) {
    redirect_call = redirect;
    map_for_heap = map;
}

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

// Valgrind takes an alias for a replaced function, whose preamble would clear what a wrapper is about to
// read.
VexTranslateResult __wrap_LibVEX_Translate(VexTranslateArgs *arguments) {
    if (((VgCallbackClosure *)arguments->callback_opaque)->nraddr & CORE_ALIAS)
        arguments->preamble_function = NULL;
    return __real_LibVEX_Translate(translating = arguments);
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

static ExeContext *forced_context;

void core_force_context(ExeContext *context) { forced_context = context; }

ExeContext *__real_vgPlain_record_ExeContext(ThreadId tid, Word ip_delta);

ExeContext *__wrap_vgPlain_record_ExeContext(ThreadId tid, Word ip_delta) {
    return forced_context ? forced_context : __real_vgPlain_record_ExeContext(tid, ip_delta);
}

bool core_map_heap(uint64_t address, uint64_t size, int protection) {
    Bool has_room;
    if (__real_vgPlain_am_get_advisory(&(struct map_request){MAP_NEAR_ADDRESS, address, size}, True,
                                       &has_room) != address ||
        sr_isError(VG_(am_mmap_anon_fixed_client)(address, size, protection)))
        return false;
    ((NSegment *)VG_(am_find_nsegment)(address))->isCH = True;
    return true;
}

SysRes __real_vgPlain_am_mmap_client_heap(SizeT size, Int protection);

SysRes __wrap_vgPlain_am_mmap_client_heap(SizeT size, Int protection) {
    uint64_t address = map_for_heap(size, protection);
    return address ? VG_(mk_SysRes_Success)(address) : __real_vgPlain_am_mmap_client_heap(size, protection);
}

const NSegment *__real_vgPlain_am_extend_map_client(Addr address, SizeT size);

// For an mremap in place. Valgrind asks Linux to grow the mapping together with its like neighbours, which
// fails if one of them was ever moved.
const NSegment *__wrap_vgPlain_am_extend_map_client(Addr address, SizeT size) {
    const NSegment *grown = __real_vgPlain_am_extend_map_client(address, size),
                   *old = VG_(am_find_nsegment)(address);
    if (grown || old->kind != SkAnonC) return grown;
    UInt protection = old->hasR * VKI_PROT_READ | old->hasW * VKI_PROT_WRITE | old->hasX * VKI_PROT_EXEC;
    return sr_isError(VG_(am_mmap_anon_fixed_client)(old->end + 1, size, protection))
               ? NULL
               : VG_(am_find_nsegment)(address);
}

static bool omits_error_summary;

void core_omit_error_summary(void) { omits_error_summary = true; }

void __real_vgPlain_show_all_errors(Int verbosity, Bool is_xml, Int shows_list);

// Older versions take two arguments, and ignore the third.
void __wrap_vgPlain_show_all_errors(Int verbosity, Bool is_xml, Int shows_list) {
    if (!omits_error_summary) __real_vgPlain_show_all_errors(verbosity, is_xml, shows_list);
}

static bool reads_source_places;

void core_read_source_places(void) {
    VG_(clo_read_inline_info) = reads_source_places = true;
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++)
        if (VG_STREQ(*(const HChar **)VG_(indexXA)(VG_(args_for_valgrind), i), "--read-inline-info=no"))
            VG_(clo_read_inline_info) = False;
}

HChar *__real_vgPlain_getenv(const HChar *name);

// The server downloads debug info itself, and soon gives up on a dead debuginfod server. Valgrind would wait
// minutes for each library, so it asks only when it needs names for suppressions.
HChar *__wrap_vgPlain_getenv(const HChar *name) {
    return !reads_source_places && VG_STREQ(name, "DEBUGINFOD_URLS") ? NULL : __real_vgPlain_getenv(name);
}

static bool read_at(int fd, void *buffer, size_t size, uint64_t offset) {
    return system_call(pread64, fd, buffer, size, offset) == (long)size;
}

// Clang's DWARF 5 has this section, and gcc's does not.
static bool has_string_offsets(int fd) {
    static const char wanted[] = ".debug_str_offsets";
    char name[sizeof wanted];
    Elf64_Ehdr file;
    Elf64_Shdr names, section;
    if (!read_at(fd, &file, sizeof file, 0) ||
        !read_at(fd, &names, sizeof names, file.e_shoff + file.e_shstrndx * sizeof names))
        return false;
    for (unsigned i = 0; i < file.e_shnum; i++)
        if (read_at(fd, &section, sizeof section, file.e_shoff + i * sizeof section) &&
            read_at(fd, name, sizeof name, names.sh_offset + section.sh_name) &&
            !VG_(memcmp)(name, wanted, sizeof wanted))
            return true;
    return false;
}

// The server reads the line tables. Valgrind's own reading takes a third of the start-up time, and in 3.19
// aborts on clang's DWARF 5.
static __attribute__((used)) bool should_read_dwarf(const DebugInfo *info) {
    if (!reads_source_places || VALGRIND_AT_LEAST(3, 20)) return reads_source_places;
    int fd = VG_(fd_open)(VG_(DebugInfo_get_filename)(info), VKI_O_RDONLY, 0);
    bool is_readable = fd >= 0 && !has_string_offsets(fd);
    if (fd >= 0) VG_(close)(fd);
    return is_readable;
}

// A jump passes on the arguments, whatever this version's are. Only the first is in a register.
#define WRAP_DWARF_READER(name)                                                                              \
    __attribute__((naked)) void __wrap_##name(void) { __asm__(JUMP_IF(should_read_dwarf, __real_##name)); }
WRAP_DWARF_READER(vgModuleLocal_read_debuginfo_dwarf3)
WRAP_DWARF_READER(vgModuleLocal_new_dwarf3_reader)

Int __real_vgModuleLocal_img_strcmp_c(void *image, ULong offset, const HChar *name);

// Valgrind looks for sections with this. Version 3.19 gives up on the whole file, symbols and unwinding too,
// if it finds one that is compressed with zstd. So it finds none that it would not read.
Int __wrap_vgModuleLocal_img_strcmp_c(void *image, ULong offset, const HChar *name) {
    bool is_unread =
        !reads_source_places && VG_(string_match)(".debug_*", name) && !VG_STREQ(name, ".debug_frame");
    return is_unread ? 1 : __real_vgModuleLocal_img_strcmp_c(image, offset, name);
}

void core_pose_as_memcheck(bool poses) { VG_(details_name)(poses ? "Memcheck" : "memq"); }

void __real_vgPlain_load_suppressions(void);
Int __real_vgPlain_read(Int fd, void *buffer, Int size);

static bool is_loading_suppressions;

// Valgrind keeps the suppressions that bear the tool's name.
void __wrap_vgPlain_load_suppressions(void) {
    core_pose_as_memcheck(is_loading_suppressions = true);
    __real_vgPlain_load_suppressions();
    core_pose_as_memcheck(is_loading_suppressions = false);
}

void __real_vgPlain_add_suppression_file(const HChar *path);

// It reads the file at once if the program or GDB adds it.
void __wrap_vgPlain_add_suppression_file(const HChar *path) {
    core_pose_as_memcheck(is_loading_suppressions = true);
    __real_vgPlain_add_suppression_file(path);
    core_pose_as_memcheck(is_loading_suppressions = false);
}

// Its parser knows neither a byte order mark nor a line that ends in CR, but passes over blanks.
Int __wrap_vgPlain_read(Int fd, void *buffer, Int size) {
    Int count = __real_vgPlain_read(fd, buffer, size);
    if (!is_loading_suppressions) return count;
    char *text = buffer;
    if (count >= 3 && VG_(memcmp)(text, "\xef\xbb\xbf", 3) == 0) VG_(memset)(text, ' ', 3);
    for (Int i = 0; i < count; i++)
        if (text[i] == '\r' && (i + 1 == count || text[i + 1] != '\n')) text[i] = '\n';
    return count;
}

static bool reports_errors;

void core_report_errors(void) { reports_errors = true; }

void __real_vgPlain_print_preamble(Bool logs_to_fd);
void __real_vgPlain_logging_atfork_child(ThreadId tid);

void __wrap_vgPlain_print_preamble(Bool logs_to_fd) {
    if (VG_(clo_xml) && !reports_errors) {
        VG_(clo_xml) = False;
        VG_(fmsg_bad_option)("--xml=yes", "The XML lists errors, so it needs --collect=errors.\n");
        VG_(exit)(1);
    }
    const HChar *name = VG_(clo_toolname);
    if (VG_(clo_xml)) VG_(clo_toolname) = "memcheck";
    __real_vgPlain_print_preamble(logs_to_fd);
    VG_(clo_toolname) = name;
}

// A child with a file of its own prints the preamble again.
void __wrap_vgPlain_logging_atfork_child(ThreadId tid) {
    const HChar *name = VG_(clo_toolname);
    if (VG_(clo_xml)) VG_(clo_toolname) = "memcheck";
    __real_vgPlain_logging_atfork_child(tid);
    VG_(clo_toolname) = name;
}

const HChar *core_shown_directory(const HChar *directory) {
    Word count = VG_(sizeXA)(VG_(clo_fullpath_after));
    for (Word i = 0; i < count; i++) {
        const HChar *marker = *(const HChar **)VG_(indexXA)(VG_(clo_fullpath_after), i);
        const HChar *found = VG_(strstr)(directory, marker);
        if (found) return found + VG_(strlen)(marker);
    }
    return count ? directory : "";
}

// A suppression begins with its link in a list. Where among the next words its count lies varies by version.
static UWord *saved_from, saved_words[3];

void core_save_use_count(const Supp *entry) {
    saved_from = (UWord *)entry + 1;
    VG_(memcpy)(saved_words, saved_from, sizeof saved_words);
}

void core_restore_use_count(void) { VG_(memcpy)(saved_from, saved_words, sizeof saved_words); }
