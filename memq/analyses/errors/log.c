#include "memq/analyses/errors/log.h"

#include "memq/analyses/errors/suppressions.h"
#include "memq/tool/core_private.h"
#include "memq/tool/options.h"

enum {
    MAX_DEPTH = 500,  // of --num-callers
    PRINTED_PER_KIND = 10,
};

static bool generates_suppressions;

// The row of the error that is being printed. Its fault is the error's `extra`.
static const struct error_row *shown;

// The stack as Memcheck would unwind it: without the functions that left by a tail jump. `innermost`, unless
// it is 0, replaces the first address.
static ExeContext *context_of(uint32_t id, uint64_t innermost) {
    static Addr addresses[MAX_DEPTH];
    const struct stack *stack = &STACKS[id];
    UInt count = 0;
    for (uint32_t i = 0; i < stack->depth && count < MAX_DEPTH; i++) {
        const struct location *location = &LOCATIONS[stack->locations[i]];
        if (!i || !location->is_jump) addresses[count++] = location->address;
    }
    if (innermost) addresses[0] = innermost;
    return VG_(make_ExeContext_from_StackTrace)(addresses, count);
}

static void print_stack(const HChar *heading, uint32_t stack) {
    VG_(umsg)(" %s\n", heading);
    VG_(pp_ExeContext)(context_of(stack, 0));
}

static void print_error(const Error *error) {
    const struct fault *fault = VG_(get_error_extra)(error);
    const struct error_block *block = &shown->block;
    VG_(umsg)("%s of %#lx", error_kind_name(fault->kind), fault->address);
    if (fault->size) VG_(umsg)(", size %lu", fault->size);
    if (fault->parameter) VG_(umsg)(", in %s", fault->parameter);
    VG_(umsg)("\n");
    VG_(pp_ExeContext)(VG_(get_error_where)(error));
    if (!block->id) return;
    VG_(umsg)(" That is offset %ld of a block of size %lu\n", fault->address - block->address, block->size);
    if (block->free_stack) print_stack("It was freed", block->free_stack);
    print_stack("It was allocated", SITES[block->site].stack);
}

// Valgrind neither compares nor copies the errors that it is given one at a time.
static Bool are_equal(VgRes resolution, const Error *first, const Error *second) {
    return (void)resolution, first == second;
}
static UInt extra_size(const Error *error) { return (void)error, 0; }
static void before_printing(const Error *error) { (void)error; }
static SizeT describe_use(const Supp *suppression, HChar *text, Int size) {
    return (void)suppression, VG_(snprintf)(text, size, "%s", "");
}
static void note_use(const Error *error, const Supp *suppression) { (void)error, (void)suppression; }

void log_register(void) {
    VG_(needs_tool_errors)
    (are_equal, before_printing, print_error, True, extra_size, suppressions_recognise,
     suppressions_read_extra, suppressions_match, suppressions_kind_for, suppressions_extra_for, describe_use,
     note_use);
}

// Suppressions may name inlined functions and source lines, which Valgrind then has to know.
void log_init(void) {
    generates_suppressions = options_were_given("--gen-suppressions=???");  // "yes" or "all"
    if (generates_suppressions || options_were_given("--suppressions=*")) core_read_source_places();
}

static bool submit(const struct fault *fault, ExeContext *context, bool is_printed, bool is_counted) {
    return VG_(unique_error)(VG_(get_running_tid)(), fault->kind, fault->address, fault->parameter,
                             (void *)fault, context, is_printed, False, is_counted);
}

bool log_is_suppressed(const struct fault *fault, uint32_t stack) {
    for (const uint64_t *name = fault->names; name && *name; name++)
        if (submit(fault, context_of(stack, *name), false, false)) return true;
    return submit(fault, context_of(stack, 0), false, false);
}

void log_error(const struct fault *fault, const struct error_row *row) {
    uint32_t rank = ERRORS->rows_of_kind[row->kind];
    if (rank == PRINTED_PER_KIND + 1 && !generates_suppressions)
        warn("further errors of the kind %s are only in the table `errors`", error_kind_name(row->kind));
    shown = row;
    core_pose_as_memcheck(true);
    submit(fault, context_of(row->stack, fault->names ? *fault->names : 0),
           rank <= PRINTED_PER_KIND || generates_suppressions, true);
    core_pose_as_memcheck(false);
}
