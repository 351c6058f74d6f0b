#include "memq/analyses/errors/leaks/leaks.h"

#include "memq/analyses/errors/leaks/check.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/run/run.h"
#include "memq/tool/process/options.h"
#include "memq/tool/valgrind/guest.h"

#include <memcheck.h>

enum { CHECK_NO, CHECK_SUMMARY };  // the first words of --leak-check
enum { ALL_KINDS = (1 << LEAK_KINDS) - 1 };

static struct leak_check usual;
static bool checks_at_exit;

// Three options change one set, in the order in which they are given.
static unsigned shown_kinds(void) {
    int64_t kinds = 1 << LEAK_DEFINITE | 1 << LEAK_POSSIBLE;
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        const HChar *argument = *(const HChar **)VG_(indexXA)(VG_(args_for_valgrind), i);
        const HChar *set = option_skip(argument, "--show-leak-kinds=");
        if (set) option_parse(recorder_option_find(argument), set, &kinds, &(struct option_text){0});
        if (VG_STREQ(argument, "--show-reachable=yes")) kinds = ALL_KINDS;
        if (VG_STREQ(argument, "--show-reachable=no")) kinds &= ~(1 << LEAK_REACHABLE);
        if (VG_STREQ(argument, "--show-possibly-lost=yes")) kinds |= 1 << LEAK_POSSIBLE;
        if (VG_STREQ(argument, "--show-possibly-lost=no")) kinds &= ~(1 << LEAK_POSSIBLE);
    }
    return kinds;
}

static bool has_leak_option(void) {
    static const char *const names[] = {"leak-check",           "show-leak-kinds",    "errors-for-leak-kinds",
                                        "show-reachable",       "show-possibly-lost", "leak-resolution",
                                        "leak-check-heuristics"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (recorder_option(names[i]).is_given) return true;
    return false;
}

void leaks_init(void) {
    int64_t mode = recorder_option("leak-check").number;
    checks_at_exit = mode != CHECK_NO || VG_(clo_xml);
    usual = (struct leak_check){.is_full = mode > CHECK_SUMMARY || VG_(clo_xml),
                                .shown_kinds = shown_kinds(),
                                .error_kinds = recorder_option("errors-for-leak-kinds").number,
                                .heuristics = recorder_option("leak-check-heuristics").number};
    RUN->settings.ignored_heuristics = ALL_LEAK_HEURISTICS & ~usual.heuristics;
    // The libraries' last frees change the heap's totals, which otherwise are those of the default mode.
    if (!has_leak_option() && !VG_(clo_xml)) return;
    VG_(needs_libc_freeres)();
    VG_(needs_cxx_freeres)();
}

static uint64_t total(int kind, bool in_blocks) {
    return in_blocks ? leak_totals[kind].objects : leak_totals[kind].bytes;
}

static void store_totals(const UWord *addresses, bool in_blocks) {
    const uint64_t totals[] = {total(LEAK_DEFINITE, in_blocks) + total(LEAK_INDIRECT, in_blocks),
                               total(LEAK_POSSIBLE, in_blocks), total(LEAK_REACHABLE, in_blocks),
                               total(LEAK_SUPPRESSED, in_blocks)};
    for (size_t i = 0; i < sizeof totals / sizeof *totals; i++)
        guest_store(addresses[i], &totals[i], sizeof *totals);
}

bool leaks_handle_request(const UWord *words) {
    struct leak_check check = usual;
    switch (words[0]) {
    case VG_USERREQ__DO_LEAK_CHECK:
        check.is_full = words[1] != 1;
        check.changes = words[2] <= CHANGES_NEW ? words[2] : CHANGES_ANY;
        leak_check_run(&check);
        return true;
    case VG_USERREQ__COUNT_LEAKS:
    case VG_USERREQ__COUNT_LEAK_BLOCKS:
        store_totals(words + 1, words[0] == VG_USERREQ__COUNT_LEAK_BLOCKS);
        return true;
    default: return false;
    }
}

void leaks_finish(void) {
    bool has_summaries = VG_(clo_verbosity) > 0 && !VG_(clo_xml);
    if (has_summaries) VG_(umsg)
    ("HEAP SUMMARY:\n    in use at exit: %'lu bytes in %'lu blocks\n"
     "  total heap usage: %'lu allocs, %'lu frees, %'lu bytes allocated\n\n",
     HEAP->live_bytes, HEAP->allocs - HEAP->frees, HEAP->allocs, HEAP->frees, HEAP->allocated_bytes);
    if (checks_at_exit && (usual.is_full || has_summaries))
        leak_check_run(&usual);
    else if (has_summaries)
        VG_(umsg)("For a detailed leak analysis, rerun with: --leak-check=full\n\n");
}
