#include "memq/analyses/loops/server/verdicts.h"

#include <sqlite3.h>

#include "memq/analyses/loops/forest.h"
#include "memq/arch/instruction.h"
#include "memq/symbols/types/locals.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/names/names.h"

enum { MAX_SCALAR_BYTES = 16, MAX_CLAUSES = 32 };

// Something that each thread needs its own copy of.
struct copy {
    const char *opening;  // of its clause, such as `reduction(+:`
    const char *name;
};

struct judge {
    struct verdicts *verdicts;
    uint32_t id;
    const struct loop *loop;
    const struct static_loop *code;
    const struct carried_value *carried;  // of the whole function
    struct binary *binary;
    uint64_t bias;

    struct verdict verdict;
    bool has_reloads;
    struct copy copies[MAX_CLAUSES];
    size_t copy_count;
};

uint32_t verdicts_place(uint32_t location) {
    struct frame_span span = names.locations.items[location];
    for (const struct source_frame *frame = &names.frames.items[span.first]; span.count--; frame++)
        if (!frame->is_runtime) return frame->place;
    return names.frames.items[span.first].place;
}

static void worsen(struct judge *judge, enum grade grade) {
    if (grade > judge->verdict.grade) judge->verdict.grade = grade;
}

static bool is_hopeless(const struct judge *judge) { return judge->verdict.grade > GRADE_REDUCTION; }

static void add_copy(struct judge *judge, const char *opening, const char *name) {
    if (!name) name = "...";
    for (const struct copy *copy = judge->copies; copy < judge->copies + judge->copy_count; copy++)
        if (!strcmp(copy->name, name) && (copy->opening == opening || *name != '.')) return;
    if (judge->copy_count < MAX_CLAUSES) judge->copies[judge->copy_count++] = (struct copy){opening, name};
}

static void add_reduction(struct judge *judge, enum opcode reduction, const char *name) {
    static const char *const openings[] = {
        [OP_ADD] = "reduction(+:",  [OP_MULTIPLY] = "reduction(*:", [OP_AND] = "reduction(&:",
        [OP_OR] = "reduction(|:",   [OP_XOR] = "reduction(^:",      [OP_MIN] = "reduction(min:",
        [OP_MAX] = "reduction(max:"};
    worsen(judge, GRADE_REDUCTION);
    add_copy(judge, openings[reduction], name);
}

static uint64_t address_of(uint32_t ref) {
    return access_site_address(&ACCESS_SITES[REF_INFO[ref].access_site]);
}

static uint32_t function_of(uint32_t ref) {
    return BASIC_BLOCKS[ACCESS_SITES[REF_INFO[ref].access_site].bb].function;
}

static struct local global_at(uint64_t address) {
    struct binary_global global;
    for (uint32_t id = 1; id < MODULE_COUNT; id++)
        if (address >= MODULES[id].start && address < MODULES[id].end && binaries_of(id) &&
            binary_global_at(binaries_of(id), address - MODULES[id].bias, &global))
            return (struct local){.name = global.name, .size = global.size};
    return (struct local){0};
}

static struct local variable_in(const struct judge *judge, struct home home, uint64_t code) {
    if (home.kind == HOME_GLOBAL) return global_at(home.number);
    if (home.kind == HOME_FRAME)
        return locals_in_frame(judge->binary, code - judge->bias, home.number, judge->code->stack_offset);
    if (home.number >= REG_FLAGS) return (struct local){0};
    return locals_in_register(judge->binary, code - judge->bias, register_dwarf_number(home.number));
}

static const char *name_of(const struct judge *judge, const struct carried_value *carried) {
    return variable_in(judge, carried->home, judge->code->head).name;
}

// The variable in which the dependence was first found.
static struct local variable_of(const struct judge *judge, const struct dependence *dependence) {
    if (dependence->is_off_stack) return global_at(dependence->address);
    return variable_in(judge, (struct home){dependence->address - dependence->frame, HOME_FRAME},
                       judge->code->head);
}

// Where the code alone leaves it open, a value is carried if the debug info has a variable there.
static enum role role_of(const struct judge *judge, const struct carried_value *carried) {
    if (carried->may_alternate && !name_of(judge, carried)) return ROLE_UNKNOWN;
    if (carried->role != ROLE_RELOADABLE && carried->role != ROLE_DOUBTFUL) return carried->role;
    if (name_of(judge, carried)) return ROLE_RECURRENCE;
    if (carried->role == ROLE_RELOADABLE) return ROLE_COUNTER;
    return locals_are_known(judge->binary, judge->code->head - judge->bias) ? ROLE_NONE : ROLE_UNKNOWN;
}

static bool judge_carried(struct judge *judge, const struct carried_value *carried) {
    enum role role = role_of(judge, carried);
    judge->has_reloads |= carried->role == ROLE_RELOADABLE;
    // Only the run can tell whether something set such a slot before the iteration read it.
    if (role == ROLE_NONE || role == ROLE_COUNTER || (carried->is_exposed && role != ROLE_ACCUMULATOR))
        return true;
    const char *name = name_of(judge, carried);
    if (role == ROLE_ACCUMULATOR)
        add_reduction(judge, carried->reduction, name);
    else
        worsen(judge, role == ROLE_UNKNOWN      ? GRADE_UNKNOWN_VALUE
                      : role == ROLE_LAST_VALUE ? GRADE_OVERWRITES
                                                : GRADE_RECURRENCE);
    if (carried->home.kind != HOME_REGISTER || role == ROLE_UNKNOWN) return true;
    judge->verdict.is_carried |= role != ROLE_LAST_VALUE;
    struct dependence dependence = {.count = judge->loop->trips.iterations - judge->loop->trips.entries +
                                             judge->loop->trips.empty,
                                    .loop = judge->id,
                                    .source = carried->source,
                                    .sink = role == ROLE_LAST_VALUE ? carried->source : carried->sink,
                                    .min_distance = 1,
                                    .max_distance = 1,
                                    .kind = role == ROLE_LAST_VALUE ? WAW : RAW,
                                    .is_off_stack = true};
    return ARRAY_PUSH(&judge->verdicts->dependences, (struct dependence_row){dependence, name, true});
}

// The value that this loop carries and the reference loads or stores, or NULL.
static const struct carried_value *carried_by(const struct judge *judge, uint32_t ref) {
    if (function_of(ref) != judge->loop->function) return NULL;
    struct forest *forest = judge->loop->forest;
    const struct carried_access *first = forest_accesses(forest);
    uint64_t address = address_of(ref);
    const struct carried_access *access = array_floor(first, forest->access_count, sizeof *access, address);
    for (const struct carried_access *end = access ? access + 1 : first;
         end > first && end[-1].address == address; end--)
        if (end[-1].carried - judge->code->first_carried < judge->code->carried_count)
            return &judge->carried[end[-1].carried];
    return NULL;
}

static bool has_role(const struct judge *judge, const struct carried_value *carried, enum role role) {
    return carried && role_of(judge, carried) == role;
}

static bool is_of_counter(const struct judge *judge, const struct dependence *dependence) {
    return (dependence->kind == WAR ||
            has_role(judge, carried_by(judge, dependence->source), ROLE_COUNTER)) &&
           (dependence->kind == RAW || has_role(judge, carried_by(judge, dependence->sink), ROLE_COUNTER));
}

static uint8_t reduction_in(uint32_t loop, uint32_t ref) {
    return REF_INFO[ref].is_read_after && REF_INFO[ref].loop != loop ? 0 : REF_INFO[ref].reduction;
}

static bool is_update(const struct dependence *dependence) {
    uint8_t reduction = reduction_in(dependence->loop, dependence->source);
    return reduction && reduction == reduction_in(dependence->loop, dependence->sink);
}

static bool may_be_returned(uint32_t ref) {
    uint32_t module = FUNCTIONS[function_of(ref)].module;
    return REF_INFO[ref].may_be_returned &&
           REF_INFO[ref].may_be_returned &
               locals_results(binaries_of(module), address_of(ref) - MODULES[module].bias);
}

static enum grade grade_of_flow(const struct judge *judge, const struct dependence *dependence) {
    // An iterator that was not inlined keeps its counter on the stack.
    bool may_be_counter = judge->code->ending == ENDING_UNKNOWN && !dependence->is_off_stack &&
                          !carried_by(judge, dependence->sink) && !REF_INFO[dependence->source].is_scalar;
    if (may_be_counter) return GRADE_UNKNOWN_ENDING;
    return judge->code->ending == ENDING_UNREAD && !dependence->is_off_stack ? GRADE_UNKNOWN_VALUE
                                                                             : GRADE_RECURRENCE;
}

static void judge_update(struct judge *judge, const struct dependence *dependence) {
    if (judge->loop->has_read_accumulator) worsen(judge, grade_of_flow(judge, dependence));
    if (is_hopeless(judge) || dependence->kind != RAW) return;
    if (may_be_returned(dependence->sink)) worsen(judge, GRADE_UNKNOWN_VALUE);
    add_reduction(judge, REF_INFO[dependence->sink].reduction, variable_of(judge, dependence).name);
}

// Whether the store's place moves on with this loop, so that it fills an output and not a buffer.
static bool moves_on(const struct judge *judge, uint32_t ref) {
    const struct ref_info *info = &REF_INFO[ref];
    if (info->is_scalar || !info->loop) return false;
    if (info->loop == judge->id) return info->stride.regularity == STRIDE_VARIES || info->stride.bytes;
    return LOOPS[info->loop].parent == judge->id && info->outer_stride.regularity == STRIDE_CONSTANT &&
           info->outer_stride.bytes;
}

// Judges memory that each iteration writes before it reads. `is_read` says whether the loop reads what the
// source stores.
static void judge_reuse(struct judge *judge, const struct dependence *dependence, bool is_read) {
    if (dependence->kind == WAW && (moves_on(judge, dependence->source) || moves_on(judge, dependence->sink)))
        worsen(judge, GRADE_OVERWRITES);
    bool is_in_frame = !dependence->is_off_stack && dependence->address < dependence->frame;
    // A value that was loaded at the end of an iteration for the next one hides a read after this write.
    if (dependence->kind == WAW && judge->has_reloads && !is_in_frame) worsen(judge, GRADE_UNKNOWN_VALUE);
    // A fixed place that is written and never read, such as the length of a container that grows.
    if (dependence->kind == WAW && !is_read && !REF_INFO[dependence->source].is_scalar &&
        REF_INFO[dependence->source].loop == judge->id)
        worsen(judge, GRADE_OVERWRITES);
    if (is_hopeless(judge)) return;
    struct local variable = variable_of(judge, dependence);
    bool is_own = function_of(dependence->source) == judge->loop->function;
    bool is_scalar = REF_INFO[dependence->sink].is_scalar && variable.size <= MAX_SCALAR_BYTES;
    bool is_output = dependence->kind == WAW && !is_read &&
                     (!is_in_frame || (variable.name && !is_scalar && !variable.is_inner));
    const struct trips *trips = &judge->loop->trips;
    if (is_output && (dependence->max_distance > 1 || dependence->count < trips->iterations - trips->entries))
        worsen(judge, is_own ? GRADE_OVERWRITES : GRADE_UNKNOWN_VALUE);
    if (!is_scalar) worsen(judge, GRADE_PRIVATE);
    // What is declared in the body is each thread's own already, and so is a temporary of the compiler.
    if (dependence->kind != WAW || variable.is_inner ||
        variable.line > names.places.items[verdicts_place(judge->loop->location)].line ||
        (!variable.name && is_in_frame))
        return;
    add_copy(judge, is_output ? "lastprivate(" : "private(", variable.name);
}

// What the dependences from one instruction have in common.
struct source {
    bool is_read, accumulates;
};

static bool judge_dependence(struct judge *judge, const struct dependence *dependence, struct source source) {
    if (is_of_counter(judge, dependence)) return true;
    const struct carried_value *from = carried_by(judge, dependence->source),
                               *to = carried_by(judge, dependence->sink);
    judge->verdict.is_carried |= dependence->kind == RAW;
    if (from == to && has_role(judge, to, ROLE_ACCUMULATOR)) {
        if (to->is_exposed && judge->loop->has_read_accumulator) worsen(judge, GRADE_RECURRENCE);
    } else if (from == to && has_role(judge, to, ROLE_UNKNOWN)) {
        worsen(judge, GRADE_UNKNOWN_VALUE);
    } else if (is_update(dependence) && (!to || to->role == ROLE_ACCUMULATOR) &&
               (!from || from->role == ROLE_ACCUMULATOR)) {
        judge_update(judge, dependence);
    } else if (dependence->kind == RAW) {
        worsen(judge, grade_of_flow(judge, dependence));
    } else if (source.accumulates || has_role(judge, from, ROLE_ACCUMULATOR) ||
               has_role(judge, to, ROLE_ACCUMULATOR) || has_role(judge, from, ROLE_COUNTER) ||
               has_role(judge, to, ROLE_COUNTER)) {
        worsen(judge, judge->code->ending == ENDING_UNKNOWN ? GRADE_UNKNOWN_ENDING : GRADE_RECURRENCE);
    } else if (dependence->kind == WAR && dependence->has_read_value) {
        worsen(judge, grade_of_flow(judge, dependence) == GRADE_RECURRENCE ? GRADE_READS_AHEAD
                                                                           : GRADE_UNKNOWN_ENDING);
    } else {
        judge_reuse(judge, dependence, source.is_read);
    }
    const char *variable = to                         ? name_of(judge, to)
                           : dependence->is_off_stack ? global_at(dependence->address).name
                                                      : NULL;
    return ARRAY_PUSH(&judge->verdicts->dependences, (struct dependence_row){*dependence, variable, false});
}

static bool judge_dependences(struct judge *judge) {
    struct verdicts *verdicts = judge->verdicts;
    const struct dependence **found = verdicts->found.items;
    for (size_t end = verdicts->next; end < verdicts->found.count && found[end]->loop <= judge->id;) {
        const struct dependence *first = found[end];
        struct source source = {0};
        for (; end < verdicts->found.count && found[end]->loop == first->loop &&
               found[end]->source == first->source;
             end++) {
            source.is_read |= found[end]->kind == WAW && found[end]->has_read_value;
            source.accumulates |= found[end]->kind == RAW && is_update(found[end]);
        }
        for (; verdicts->next < end; verdicts->next++)
            if (first->loop == judge->id && !judge_dependence(judge, found[verdicts->next], source))
                return false;
    }
    return true;
}

static uint32_t line_at(const struct judge *judge, uint64_t address) {
    const struct binary_frame *frames;
    return binary_frames(judge->binary, address - judge->bias, &frames) ? frames->line : 0;
}

// Whatever made the first iteration worth peeling off may be a dependence, which the run cannot show.
static bool may_be_peeled(const struct judge *judge, const struct static_loop *code) {
    if (!code->store) return false;
    uint32_t before = line_at(judge, code->store_before), within = line_at(judge, code->store);
    return before == within || !before || !within;
}

static bool is_same_line(uint32_t location, uint32_t other) {
    struct frame_span a = names.locations.items[location], b = names.locations.items[other];
    if (a.count != b.count) return false;
    for (uint32_t i = 0; i < a.count; i++)
        if (names.frames.items[a.first + i].place != names.frames.items[b.first + i].place) return false;
    return names.places.items[names.frames.items[a.first].place].line;
}

bool verdicts_are_versions(const struct loop *one, const struct loop *other) {
    return one->function == other->function && one->parent == other->parent &&
           (is_same_line(one->location, other->location) ||
            is_same_line(one->head_location, other->head_location));
}

static bool shows_dependence(const struct judge *judge, const struct static_loop *code) {
    uint64_t changing = 0;
    for (uint32_t i = code->first_carried; i < code->first_carried + code->carried_count; i++) {
        const struct carried_value *carried = &judge->carried[i];
        if (carried->role == ROLE_RECURRENCE && !carried->is_exposed) return true;
        if (carried->home.kind == HOME_REGISTER)
            changing |= REG_BIT(register_dwarf_number(carried->home.number));
    }
    return code->ending == ENDING_UNREAD || may_be_peeled(judge, code) ||
           locals_cancel_out(judge->binary, code->head - judge->bias, code->jump - judge->bias, changing);
}

// A dependence that is gone from this version of the loop may show in the code of one that never ran.
static bool may_hide_dependence(const struct judge *judge) {
    struct forest *forest = judge->loop->forest;
    uint32_t own = judge->loop->number, last = min_u64(own + MAX_VERSION_DISTANCE, forest->loop_count);
    for (uint32_t number = own - min_u64(own - 1, MAX_VERSION_DISTANCE); number <= last; number++)
        if ((number == own || verdicts_are_versions(judge->loop, &LOOPS[judge->id - own + number])) &&
            shows_dependence(judge, &forest_loops(forest)[number]))
            return true;
    return false;
}

static void judge_circumstances(struct judge *judge) {
    static const enum grade by_ending[] = {[ENDING_UNREAD] = GRADE_UNKNOWN_VALUE,
                                           [ENDING_COUNT] = GRADE_PARALLEL,
                                           [ENDING_DATA] = GRADE_EARLY_EXIT,
                                           [ENDING_UNKNOWN] = GRADE_UNKNOWN_ENDING};
    worsen(judge, by_ending[judge->code->ending]);
    if (!judge->code->does_work) worsen(judge, GRADE_IDLE);
    if (judge->loop->was_aborted) worsen(judge, GRADE_EARLY_EXIT);
    if (judge->loop->makes_system_calls) worsen(judge, GRADE_SYSTEM_CALL);
    if (judge->loop->was_partly_seen) worsen(judge, GRADE_PARTLY_SEEN);
    if (judge->loop->is_interleaved) worsen(judge, GRADE_INTERLEAVED);
    if (judge->loop->has_lost_reads || judge->loop->has_lost_dependences ||
        LOOPS_STATE->notices & LOOPS_EXHAUSTED)
        worsen(judge, GRADE_CAPPED);
}

// Writes the OpenMP clauses, such as `private(row, t) reduction(+:sum)`.
static char *write_clause(const struct judge *judge) {
    sqlite3_str *text = sqlite3_str_new(NULL);
    const struct copy *copies = judge->copies;
    for (size_t i = 0; i < judge->copy_count; i++) {
        size_t first = 0;
        while (copies[first].opening != copies[i].opening) first++;
        if (first < i) continue;
        sqlite3_str_appendf(text, "%s%s%s", i ? " " : "", copies[i].opening, copies[i].name);
        for (size_t j = i + 1; j < judge->copy_count; j++)
            if (copies[j].opening == copies[i].opening) sqlite3_str_appendf(text, ", %s", copies[j].name);
        sqlite3_str_appendall(text, ")");
    }
    return sqlite3_str_finish(text);
}

bool verdicts_judge(struct verdicts *verdicts, uint32_t id, const struct loop *loop,
                    struct verdict *verdict) {
    uint32_t module = FUNCTIONS[loop->function].module;
    struct judge judge = {verdicts,
                          id,
                          loop,
                          &forest_loops(loop->forest)[loop->number],
                          forest_carried(loop->forest),
                          .binary = binaries_of(module),
                          .bias = MODULES[module].bias};
    bool is_repeated = loop->trips.max > 1, succeeded = true;
    binaries_lock();
    judge_circumstances(&judge);
    for (uint32_t i = 0; is_repeated && succeeded && i < judge.code->carried_count; i++)
        succeeded = judge_carried(&judge, &judge.carried[judge.code->first_carried + i]);
    succeeded = succeeded && judge_dependences(&judge);
    if (is_repeated && !is_hopeless(&judge) && may_hide_dependence(&judge)) worsen(&judge, GRADE_REWRITTEN);
    binaries_unlock();
    if (!is_repeated) judge.verdict = (struct verdict){.grade = GRADE_NOT_REPEATED};
    if (is_repeated && !is_hopeless(&judge)) judge.verdict.clause = write_clause(&judge);
    *verdict = judge.verdict;
    return succeeded;
}

static int compare_dependences(const void *left, const void *right) {
    const struct dependence *a = *(const struct dependence *const *)left,
                            *b = *(const struct dependence *const *)right;
    int order = compare_numbers((uint64_t)a->loop << 32 | a->source, (uint64_t)b->loop << 32 | b->source);
    return order ? order : compare_numbers((uint64_t)a, (uint64_t)b);
}

bool verdicts_begin(struct verdicts *verdicts) {
    for (uint32_t id = 1; id < DEPENDENCE_COUNT; id++)
        if (!DEPENDENCES[id].is_ignored && !ARRAY_PUSH(&verdicts->found, &DEPENDENCES[id])) return false;
    ARRAY_SORT(&verdicts->found, compare_dependences);
    return true;
}

void verdicts_free(struct verdicts *verdicts) {
    free(verdicts->dependences.items);
    free(verdicts->found.items);
}
