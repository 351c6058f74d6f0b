#include "memq/analyses/errors/log.h"

#include "memq/analyses/errors/suppressions.h"
#include "memq/recording/heap/sites.h"
#include "memq/tool/process/options.h"
#include "memq/tool/valgrind/core_private.h"

enum { PRINTED_PER_KIND = 10 };

static bool generates_suppressions;

// The row of the error that is being printed.
static const struct error_row *shown;

// `innermost`, unless it is 0, replaces the first address.
static ExeContext *context_of(uint32_t stack, uint64_t innermost) {
    return error_manager_context((struct memcheck_stack){stack, innermost != 0, innermost});
}

static void print_stack(const HChar *heading, uint32_t stack) {
    VG_(umsg)(" %s\n", heading);
    VG_(pp_ExeContext)(context_of(stack, 0));
}

static void print_error(const void *error, ExeContext *where) {
    const struct fault *fault = error;
    const struct error_block *block = &shown->block;
    VG_(umsg)("%s of %#lx", error_kind_name(fault->kind), fault->address);
    if (fault->size) VG_(umsg)(", size %lu", fault->size);
    if (fault->parameter) VG_(umsg)(", in %s", fault->parameter);
    VG_(umsg)("\n");
    VG_(pp_ExeContext)(where);
    if (!block->id) return;
    VG_(umsg)(" That is offset %ld of a block of size %lu\n", fault->address - block->address, block->size);
    if (block->free_stack) print_stack("It was freed", block->free_stack);
    print_stack("It was allocated", SITES[block->site].stack);
}

static const struct error_class class = {suppressions_match, suppressions_for, print_error};

// The suppressions that it writes name inlined functions, which Valgrind then has to know.
void log_init(void) {
    generates_suppressions = options_were_given("--gen-suppressions=???");  // "yes" or "all"
    if (generates_suppressions) core_read_source_places();
}

bool log_is_suppressed(const struct fault *fault, uint32_t stack) {
    for (const uint64_t *name = fault->names; name && *name; name++)
        if (error_manager_suppresses(&class, fault, context_of(stack, *name))) return true;
    return error_manager_suppresses(&class, fault, context_of(stack, 0));
}

void log_error(const struct fault *fault, const struct error_row *row) {
    uint32_t rank = ERRORS->rows_of_kind[row->kind];
    if (rank == PRINTED_PER_KIND + 1 && !generates_suppressions)
        warn("further errors of the kind %s are only in the table `errors`", error_kind_name(row->kind));
    shown = row;
    error_manager_report(&class, fault, context_of(row->stack, fault->names ? *fault->names : 0),
                         rank <= PRINTED_PER_KIND || generates_suppressions);
}
