#include "memq/tool/valgrind/error_manager.h"

#include "memq/recording/arena/write/map.h"
#include "memq/recording/code/interpreted.h"
#include "memq/recording/code/stacks.h"
#include "memq/tool/valgrind/core_private.h"

enum { MAX_DEPTH = 500 };  // of Valgrind's stacks

// The `extra` of Valgrind's Error.
struct submission {
    const struct error_class *class;
    const void *error;
    bool is_trial;  // It only asks whether a suppression matches.
};

static bool is_registered;
static struct map signal_returns;  // by the interrupted location and the handler

static Bool recognise(const HChar *kind, Supp *entry) {
    struct suppression *suppression = VG_(malloc)("memq.suppressions", sizeof *suppression);
    *suppression = (struct suppression){.kind = VG_(strdup)("memq.suppressions", kind), .extra = ""};
    VG_(set_supp_extra)(entry, suppression);
    VG_(set_supp_kind)(entry, 0);  // Valgrind leaves it unset, and takes a negative kind for one of its own.
    return True;                   // Each version of Memcheck adds kinds.
}

static bool parse_leak_kinds(HChar *line, unsigned *kinds) {
    static const HChar key[] = "match-leak-kinds:";
    HChar *end = line;
    for (const HChar *next = line; *next; next++)
        if (!VG_(isspace)(*next)) *end++ = *next;
    *end = '\0';
    return VG_STREQN(sizeof key - 1, line, key) &&
           VG_(parse_enum_set)("definite,indirect,possible,reachable", True, line + sizeof key - 1, kinds);
}

static Bool read_extra(Int fd, HChar **line, SizeT *capacity, Int *line_number, Supp *entry) {
    struct suppression *suppression = VG_(get_supp_extra)(entry);
    bool is_leak = VG_STREQ(suppression->kind, "Leak"), needs_extra = VG_STREQ(suppression->kind, "Param");
    if (is_leak) suppression->leak_kinds = ~0U;
    if (!is_leak && !needs_extra && !VG_STREQ(suppression->kind, "FishyValue")) return True;
    if (VG_(get_line)(fd, line, capacity, line_number)) return !needs_extra;
    suppression->extra = VG_(strdup)("memq.suppressions", *line);
    return !is_leak || parse_leak_kinds(*line, &suppression->leak_kinds);
}

static Bool matches(const Error *error, const Supp *entry) {
    const struct submission *submission = VG_(get_error_extra)(error);
    return submission->class->is_matched(submission->error, VG_(get_supp_extra)(entry));
}

static struct suppression suppression_for(const Error *error) {
    const struct submission *submission = VG_(get_error_extra)(error);
    return submission->class->suppression_for(submission->error);
}

static const HChar *kind_for(const Error *error) { return suppression_for(error).kind; }

static SizeT extra_for(const Error *error, HChar *text, Int size) {
    return VG_(snprintf)(text, size, "%s", suppression_for(error).extra);
}

static void print(const Error *error) {
    const struct submission *submission = VG_(get_error_extra)(error);
    submission->class->print(submission->error, VG_(get_error_where)(error));
}

static Bool are_equal(VgRes resolution, const Error *first, const Error *second) {
    const struct submission *one = VG_(get_error_extra)(first), *other = VG_(get_error_extra)(second);
    return (void)resolution, one->class == other->class && one->class->is_alike(one->error, other->error);
}
static UInt extra_size(const Error *error) { return (void)error, sizeof(struct submission); }
static void before_printing(const Error *error) { (void)error; }
static SizeT describe_use(const Supp *entry, HChar *text, Int size) {
    return (void)entry, VG_(snprintf)(text, size, "%s", "");
}
static void note_use(const Error *error, const Supp *entry) {
    if (((const struct submission *)VG_(get_error_extra)(error))->is_trial) core_save_use_count(entry);
}

static void register_callbacks(void) {
    is_registered = true;
    VG_(needs_tool_errors)
    (are_equal, before_printing, print, True, extra_size, recognise, read_extra, matches, kind_for, extra_for,
     describe_use, note_use);
}

void error_manager_register(void) {
    core_report_errors();
    register_callbacks();
}

// Suppressions may name inlined functions and source lines, which Valgrind then has to know.
void error_manager_read_suppressions(void) {
    core_read_source_places();
    if (is_registered) return;
    core_omit_error_summary();
    register_callbacks();
}

static uint64_t signal_key(uint32_t location, uint64_t handler) { return hash_mix(location, handler) | 1; }

void error_manager_note_signal(uint32_t location, uint64_t handler, uint64_t return_address) {
    if (is_registered) *map_at(&signal_returns, signal_key(location, handler)) = return_address;
}

// Where the function of the frame before `depth` returns to, if it is a signal's handler; else 0.
static uint64_t signal_return_before(const struct stack *stack, uint32_t depth) {
    uint64_t function = FUNCTIONS[LOCATIONS[stack->locations[depth - 1]].function].address;
    return map_get(&signal_returns, signal_key(stack->locations[depth], function));
}

ExeContext *error_manager_context(struct memcheck_stack stack) {
    static Addr addresses[MAX_DEPTH];
    const struct stack *own = &STACKS[stack.id];
    UInt count = 0, native = 0, limit = stack.limit ? stack.limit : MAX_DEPTH;
    if (stack.is_for_log) limit = min_u64(limit, VG_(clo_backtrace_size));
    if (stack.innermost) native++, addresses[count++] = stack.innermost;
    for (uint32_t i = stack.skipped; i < own->depth && count < MAX_DEPTH; i++) {
        const struct location *location = &LOCATIONS[own->locations[i]];
        uint64_t signal_return = i ? signal_return_before(own, i) : 0;
        if (signal_return && native++ < limit) addresses[count++] = signal_return - 1;
        if (count == MAX_DEPTH) break;
        if (is_interpreted(location)) {
            if (stack.has_interpreted) addresses[count++] = INTERPRETED_ADDRESS + own->locations[i];
        } else if ((!count || !location->is_jump) && native++ < limit) {
            addresses[count++] = location->address;
        }
    }
    return error_manager_context_at(addresses, count);
}

ExeContext *error_manager_context_at(const Addr *addresses, UInt count) {
    Int limit = VG_(clo_backtrace_size);
    VG_(clo_backtrace_size) = max_u64(limit, count);  // Valgrind takes no longer stack.
    ExeContext *context = VG_(make_ExeContext_from_StackTrace)(addresses, count);
    VG_(clo_backtrace_size) = limit;
    return context;
}

static bool submit(struct submission submission, ExeContext *where, bool is_printed, bool is_counted) {
    return VG_(unique_error)(VG_(get_running_tid)(), 0, 0, NULL, &submission, where, is_printed, False,
                             is_counted);
}

bool error_manager_suppresses(const struct error_class *class, const void *error, ExeContext *where) {
    bool is_suppressed = submit((struct submission){class, error, .is_trial = true}, where, false, false);
    if (is_suppressed) core_restore_use_count();
    return is_suppressed;
}

void error_manager_submit(const struct error_class *class, const void *error, ExeContext *where,
                          bool is_printed, bool is_counted) {
    core_pose_as_memcheck(true);
    submit((struct submission){class, error, .is_trial = false}, where, is_printed, is_counted);
    core_pose_as_memcheck(false);
}

void error_manager_count(const struct error_class *class, const void *error, ExeContext *where) {
    core_pose_as_memcheck(true);
    core_force_context(where);
    VG_(maybe_record_error)
    (VG_(get_running_tid)(), 0, 0, NULL, &(struct submission){class, error, .is_trial = false});
    core_force_context(NULL);
    core_pose_as_memcheck(false);
}
