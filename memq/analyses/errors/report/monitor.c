#include "memq/analyses/errors/report/monitor.h"

#include "memq/analyses/errors/leaks/check.h"
#include "memq/analyses/errors/memory/bounds.h"
#include "memq/analyses/errors/memory/origins.h"
#include "memq/analyses/errors/memory/stack.h"
#include "memq/analyses/errors/report/log.h"
#include "memq/arch/arch.h"
#include "memq/options/recorder.h"
#include "memq/recording/validity/write/validity.h"
#include "memq/tool/valgrind/guest.h"

#include <pub_tool_gdbserver.h>

enum { UNKNOWN_WORD = -1 };

static HChar *next_word(HChar **rest) { return VG_(strtok_r)(NULL, " ", rest); }

static bool read_span(HChar **rest, Addr *start, Addr *end) {
    SizeT size = 1;
    if (!VG_(strtok_get_address_and_size)(start, &size, rest)) return false;
    *end = bounds_end(*start, size);
    if (*end > USER_ADDRESS_LIMIT) VG_(gdb_printf)("the program can have no memory there\n");
    return *end <= USER_ADDRESS_LIMIT;
}

// Takes a value of the option `name`.
static bool read_set(HChar **rest, const char *name, unsigned *set) {
    const HChar *word = next_word(rest);
    struct option_text buffer;
    int64_t bits;
    const char *problem = option_parse(recorder_option(name).option, word ? word : "", &bits, &buffer);
    if (problem) VG_(gdb_printf)("%s\n", problem);
    *set = bits;
    return !problem;
}

static bool read_limit(HChar **rest, uint64_t *limit) {
    HChar *word = next_word(rest), *end = NULL;
    Long number = word ? VG_(strtoll10)(word, &end) : 0;
    *limit = number;
    if (number > 0 && !*end) return true;
    VG_(gdb_printf)("Give `limited` a number of loss records, 1 or more.\n");
    return false;
}

static bool read_leak_word(const HChar *word, HChar **rest, struct leak_check *check) {
    enum {
        ANY,
        INCREASED,
        CHANGED,
        NEW,
        FULL,
        SUMMARY,
        DEFINITE,
        POSSIBLE,
        REACHABLE,
        KINDS,
        HEURISTICS,
        LIMITED,
        UNLIMITED
    };
    Int id =
        VG_(keyword_id)("any increased changed new full summary definiteleak possibleleak reachable kinds "
                        "heuristics limited unlimited",
                        word, kwd_report_all);
    switch (id) {
    case ANY ... NEW: check->changes = id; return true;
    case FULL ... SUMMARY: check->is_full = id == FULL; return true;
    case DEFINITE: check->shown_kinds = 1 << LEAK_DEFINITE; return true;
    case POSSIBLE: check->shown_kinds = ~(1U << LEAK_REACHABLE); return true;
    case REACHABLE: check->shown_kinds = ~0U; return true;
    case KINDS: return read_set(rest, "show-leak-kinds", &check->shown_kinds);
    case HEURISTICS: return read_set(rest, "leak-check-heuristics", &check->heuristics);
    case LIMITED: return read_limit(rest, &check->most_shown);
    case UNLIMITED: check->most_shown = 0; return true;
    default: return false;
    }
}

static void leak_check(HChar **rest) {
    struct leak_check check = {.is_full = true,
                               .shown_kinds = 1 << LEAK_DEFINITE | 1 << LEAK_POSSIBLE,
                               .changes = CHANGES_INCREASED,
                               .is_from_monitor = true};
    for (const HChar *word; (word = next_word(rest));)
        if (!read_leak_word(word, rest, &check)) return;
    leak_check_run(&check);
}

static bool is_accessible(Addr address) { return bounds_accessible_end(address, address + 1) > address; }

static void print_bits(Addr address, const HChar *before) {
    if (is_accessible(address))
        VG_(printf)("%s%02x", before, validity_undefined_bits(address));
    else
        VG_(printf)("%s__", before);
}

static void print_inaccessible_count(Addr start, Addr end) {
    ULong count = 0;
    for (Addr at = start; at < end; at++) count += !is_accessible(at);
    if (count)
        VG_(printf)("Address %p len %lu has %llu bytes unaddressable\n", (void *)start, end - start, count);
}

static void get_vbits(HChar **rest) {
    Addr start, end;
    if (!read_span(rest, &start, &end)) return;
    for (Addr i = 0; i < end - start; i++) print_bits(start + i, !i || i % 4 ? "" : i % 32 ? " " : "\n");
    VG_(printf)("\n");
    print_inaccessible_count(start, end);
}

static void xb(HChar **rest) {
    enum { BYTES_PER_ROW = 8 };
    Addr start, end;
    if (!read_span(rest, &start, &end)) return;
    for (Addr row = start; row < end; row += BYTES_PER_ROW) {
        Addr row_end = min_u64(row + BYTES_PER_ROW, end);
        for (Addr at = row; at < row_end; at++) print_bits(at, at == row ? "\t\t  " : "\t  ");
        VG_(printf)("\n%p:", (void *)row);
        for (Addr at = row; at < row_end; at++)
            if (is_accessible(at) && guest_can_access(at, 1, VKI_PROT_READ))
                VG_(printf)("\t0x%02x", *(const UChar *)at);
            else
                VG_(printf)("\t0x??");
        VG_(printf)("\n");
    }
    print_inaccessible_count(start, end);
}

// No thread runs when vgdb has interrupted a system call.
static uint32_t latest_request(void) {
    ThreadId tid = VG_(get_running_tid)();
    Addr lowest, highest;
    if (tid == VG_INVALID_THREADID) VG_(thread_stack_next)(&tid, &lowest, &highest);
    return guest_slot(tid, SLOT_REQUEST);
}

static void make_memory(HChar **rest) {
    enum { NOACCESS, UNDEFINED, DEFINED };
    Int state =
        VG_(keyword_id)("noaccess undefined defined Definedifaddressable", next_word(rest), kwd_report_all);
    Addr start, end;
    if (state < 0 || !read_span(rest, &start, &end)) return;
    switch (state) {
    case NOACCESS: stack_fence(start, end); break;
    case UNDEFINED: origins_forget(start, end, latest_request()); break;
    case DEFINED: validity_set(start, end, BYTE_DEFINED); break;
    default: validity_replace(start, end, ACCESSIBLE_STATES, BYTE_DEFINED);
    }
}

static void check_memory(HChar **rest) {
    Int needs_defined = VG_(keyword_id)("addressable defined", next_word(rest), kwd_report_all);
    Addr start, end;
    if (needs_defined < 0 || !read_span(rest, &start, &end)) return;
    Addr inaccessible = bounds_accessible_end(start, end), undefined = needs_defined ? start : end;
    while ((undefined = validity_skip(undefined, end, BYTE_DEFINED)) < inaccessible &&
           !validity_undefined_bits(undefined))
        undefined++;
    VG_(printf)("Address %p len %lu ", (void *)start, end - start);
    if (undefined < inaccessible) {
        VG_(printf)("not defined:\nUninitialised value at %p", (void *)undefined);
        log_print_origin(origins_at(undefined));
    } else if (inaccessible < end) {
        VG_(printf)("not addressable:\nbad address %p\n", (void *)inaccessible);
    } else {
        VG_(printf)("%s\n", needs_defined ? "defined" : "addressable");
    }
    log_print_address(start);
}

static void help(HChar **rest) {
    (void)rest;
    VG_(gdb_printf)
    ("\nmemq's monitor commands, which are Memcheck's:\n"
     "  xb ADDRESS [SIZE]          each byte under its undefined bits; __ is inaccessible\n"
     "  get_vbits ADDRESS [SIZE]   only those bits\n"
     "  make_memory noaccess|undefined|defined|Definedifaddressable ADDRESS [SIZE]\n"
     "  check_memory addressable|defined ADDRESS [SIZE]\n"
     "  leak_check [full|summary] [kinds SET|reachable|possibleleak|definiteleak]\n"
     "             [heuristics SET] [increased|changed|new|any] [unlimited|limited COUNT]\n"
     "For blocks and what points at them, query `leaks` and `pointers` in `memq shell`.\n\n");
}

bool monitor_run(const char *command) {
    static void (*const commands[])(HChar * *rest) = {help, leak_check,  get_vbits,
                                                      xb,   make_memory, check_memory};
    HChar *copy = VG_(strdup)("memq.monitor", command), *rest;
    Int id = VG_(keyword_id)("help leak_check get_vbits xb make_memory check_memory",
                             VG_(strtok_r)(copy, " ", &rest), kwd_report_duplicated_matches);
    if (id >= 0) commands[id](&rest);
    VG_(free)(copy);
    return id != UNKNOWN_WORD;
}
