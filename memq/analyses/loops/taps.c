// There is a plain recorder for each size, mode and kind of address. It makes all its checks before it
// changes anything, and leaves whatever is unusual to taps_record.
#include "memq/analyses/loops/taps.h"

#include "memq/analyses/loops/actors.h"
#include "memq/analyses/loops/dependences.h"
#include "memq/analyses/loops/levels.h"
#include "memq/analyses/loops/node_flows.h"
#include "memq/analyses/loops/rereads.h"
#include "memq/analyses/loops/traces.h"
#include "memq/recording/arena/write/arena.h"

#define STATE LOOPS_STATE

// All but the first two are constants in a plain recorder.
struct access {
    uint64_t address;
    struct tap *tap;
    uint64_t size;
    enum direction direction;
    bool is_stack_relative;
    bool may_meet_other_threads;
};

void taps_init(void) {
    arena_extend(REGION_LOOP_TAPS, sizeof *TAPS);
    arena_extend(REGION_LOOP_COURSES, sizeof *COURSES);
    arena_extend(REGION_LOOP_ACTORS, sizeof *ACTORS);
    arena_extend(REGION_LOOP_DEPENDENCES, sizeof *DEPENDENCES);
    arena_extend(REGION_LOOP_FLOWS, sizeof *NODE_FLOWS);
    traces_init();
}

struct tap *taps_add(struct course course) {
    uint32_t point = course.point;
    struct tap tap = {.node = NO_NODE,
                      .size = POINTS[point].size,
                      .mode = POINTS[point].mode,
                      .is_stack_relative = POINTS[point].kind == POINT_STACK,
                      .is_followed = course.loop != 0};
    arena_append(REGION_LOOP_COURSES, &course, sizeof course);
    return &TAPS[arena_append(REGION_LOOP_TAPS, &tap, sizeof tap)];
}

// Returns whether the address is the entry's first.
hot_inline bool follow_stride(struct stride *stride, uint64_t address, const struct level *level) {
    int64_t bytes = address - stride->address;
    bool is_first = stride->entry != level->began;
    if (!is_first && (bytes != stride->bytes || !stride->regularity)) {
        stride->regularity += stride->regularity != STRIDE_VARIES;
        stride->bytes = bytes;
    }
    stride->entry = level->began;
    stride->address = address;
    return is_first;
}

hot_inline void count(uint64_t address, struct tap *tap, const struct level *top) {
    tap->count++;
    if (!tap->is_followed) return;
    struct course *course = &COURSES[tap - TAPS];
    if (!follow_stride(&course->stride, address, top)) {
        if (unlikely(course->stride.regularity == STRIDE_VARIES)) tap->is_followed = false;
    } else if (top->loop && top[-1].loop) {
        follow_stride(&course->outer_stride, address, top - 1);
    }
}

hot_inline void move_to(struct tap *tap, uint32_t node, const struct actor *actor) {
    if (likely(tap->node != NO_NODE)) tap_add_unsettled(tap, &NODES[tap->node].counts);
    tap->settled = tap->count;
    tap->node = node;
    tap->actor = actor - ACTORS;
}

// The innermost level that holds both the stamp's access and this one. Another thread's access lies in none
// of this thread's levels.
hot_inline struct level *holder_of(uint64_t stamp, enum direction direction, struct access access) {
    if (access.may_meet_other_threads && stamp < STATE->thread_resumed &&
        NODES[ACTORS[stamp_actor(stamp)].node].thread != STATE->ladder->thread) {
        STATE->ladder->disturbed = max_u64(STATE->ladder->disturbed, stamp);
        return STATE->ladder->levels;
    }
    return levels_holding(stamp, &access.tap->guesses[direction], access.is_stack_relative);
}

hot_inline void add_to_working_sets(struct level *top, struct level *holder, uint64_t size) {
    top->new_bytes += size;
    holder->new_bytes -= size;
}

// Adds bytes with this past to the working sets that lack them, and notes the dependences on it. Returns the
// mark of rereads.h that a read is to leave.
hot_inline uint64_t relate(struct trace past, struct level *top, struct access access) {
    uint64_t recent = top->pass_began;
    if (access.may_meet_other_threads) recent = max_u64(recent, STATE->thread_resumed);
    if (past.written >= recent) return 0;
    if (access.is_stack_relative && access.address < top->floor) {
        add_to_working_sets(top, holder_of(max_u64(past.written, past.read), READ, access), access.size);
        return 0;
    }
    struct level *holder = holder_of(past.written, WRITE, access);
    dependences_consider(past.written, holder, access.tap, access.direction == READ ? RAW : WAW,
                         access.address, access.is_stack_relative, past.read);
    uint64_t mark = reread_mark_of(past.read);
    if (access.direction == WRITE && unlikely(mark))
        rereads_consider(access.address, past.read, holder, access.tap);
    if (past.read >= recent) return mark;
    if (past.read) {
        struct level *reader = holder_of(past.read, READ, access);
        if (access.direction == WRITE)
            dependences_consider(past.read, reader, access.tap, WAR, access.address, access.is_stack_relative,
                                 reader > holder);
        if (!access.may_meet_other_threads || reader > holder) {
            if (access.direction == READ) mark = reread_mark(access.address, past.read, reader, holder);
            holder = reader;
        } else {
            mark = 0;
        }
    }
    add_to_working_sets(top, holder, access.size);
    return mark;
}

// Marks the runs that a read has just stamped.
static __attribute__((noinline)) void leave_mark(uint64_t address, uint64_t end, uint64_t mark) {
    for (uint64_t base = round_down(address, WORD); base < end; base += WORD) {
        struct sheet sheet = traces_near_sheet(base);
        if (!sheet.index) sheet = traces_prepare_sheet(base, 0);
        struct word word = {sheet_trace(sheet, base), sheet.grain};
        unsigned last = min_u64(end - base, WORD);
        for (unsigned offset = max_u64(address, base) - base; offset < last;
             offset += trace_size(word_run(word, offset)))
            word_run(word, offset)->read |= mark;
    }
}

hot_inline void relate_generally(struct trace past, struct access access) {
    if (dependences_is_full()) dependences_drain();
    if (access.direction == READ && !TALLY->is_counting_off) {
        if (node_flows_is_full()) node_flows_drain();
        node_flows_queue(past.written, STATE->top->node, access.size);
    }
    uint64_t mark = relate(past, STATE->top, access);
    if (access.direction == READ && mark) leave_mark(access.address, access.address + access.size, mark);
}

// Neighbouring runs often have the same past, and are then related together.
hot_inline void touch_runs(uint64_t address, uint64_t end, struct tap *tap, enum direction direction) {
    struct access same = {address, tap, 0, direction, tap->is_stack_relative, .may_meet_other_threads = true};
    struct trace past = {0};
    uint64_t stamp = STATE->tick | tap->actor;
    for (uint64_t base = round_down(address, WORD); base < end; base += WORD) {
        unsigned first = max_u64(address, base) - base, last = min_u64(end - base, WORD);
        struct word word = traces_isolate(base, first, last);
        for (unsigned offset = first, size; offset < last; offset += size) {
            struct trace *trace = word_run(word, offset), met = trace_resized(*trace, WORD);
            if (same.size && (met.written != past.written || met.read != past.read)) {
                relate_generally(past, same);
                same.address = base + offset;
                same.size = 0;
            }
            past = met;
            same.size += size = trace_size(trace);
            if (direction == READ) trace->read = stamp;
        }
        if (direction == WRITE) word_join(word, first, last, (struct trace){.written = stamp});
    }
    if (same.size) relate_generally(past, same);
}

void taps_record(uint64_t address, uint64_t size, struct tap *tap) {
    const struct level *top = STATE->top;
    if (tap->node != top->node) {
        const struct actor *actor = actors_cached(tap - TAPS, top->node);
        move_to(tap, top->node, actor ? actor : actors_find(tap - TAPS, top->node));
    }
    count(address, tap, top);
    tap->settled++;
    if (!TALLY->is_counting_off) counts_record(&NODES[top->node].counts, tap->mode, 1, size);
    if (STATE->notices & LOOPS_EXHAUSTED) return;
    if (tap->mode & MODE_READ) touch_runs(address, address + size, tap, READ);
    if (tap->mode & MODE_WRITE) touch_runs(address, address + size, tap, WRITE);
}

void taps_drain(void) {
    node_flows_drain();
    dependences_drain();
}

static void record_generally(uint64_t address, struct tap *tap) { taps_record(address, tap->size, tap); }

static __attribute__((noinline)) void record_in_new_node(uint64_t address, struct tap *tap,
                                                         tap_recorder *recorder) {
    uint32_t node = STATE->top->node;
    const struct actor *actor = actors_cached(tap - TAPS, node);
    if (actor) move_to(tap, node, actor);
    (actor ? recorder : record_generally)(address, tap);
}

static __attribute__((noinline)) void record_after_draining(uint64_t address, struct tap *tap,
                                                            tap_recorder *recorder) {
    if (node_flows_is_full()) node_flows_drain();
    if (dependences_is_full()) dependences_drain();
    recorder(address, tap);
}

// False, with nothing changed, if the access takes the general path.
hot_inline bool try_record(uint64_t address, struct tap *tap, unsigned size, enum access_mode mode,
                           bool is_stack_relative) {
    struct level *top = STATE->top;
    struct trace *trace = traces_find(address, size);
    if (unlikely(!trace || trace->written < STATE->fast_since)) return false;
    // A cache line holds the traces of only four bytes, and strings are longer.
    if (size == 1) __builtin_prefetch((const char *)trace + CACHE_LINE);
    struct trace past = *trace;
    uint64_t stamp = STATE->tick | tap->actor;
    if (mode & MODE_READ) node_flows_queue(past.written, top->node, size);
    if (mode != MODE_READ) *trace = (struct trace){.written = stamp | shortfall_of(size)};
    count(address, tap, top);
    if (mode & MODE_READ) {
        past.read =
            stamp | relate(past, top, (struct access){address, tap, size, READ, is_stack_relative, false});
    }
    if (mode == MODE_READ) trace->read = past.read;
    if (mode & MODE_WRITE)
        relate(past, top, (struct access){address, tap, size, WRITE, is_stack_relative, false});
    return true;
}

#define RECORDER(name, size, mode, is_stack_relative)                                                        \
    static void name(uint64_t address, struct tap *tap) {                                                    \
        if (unlikely(tap->node != STATE->top->node))                                                         \
            record_in_new_node(address, tap, name);                                                          \
        else if (unlikely(((mode)&MODE_READ && node_flows_is_full()) || dependences_is_full()))              \
            record_after_draining(address, tap, name);                                                       \
        else if (!try_record(address, tap, size, mode, is_stack_relative))                                   \
            record_generally(address, tap);                                                                  \
    }
#define RECORDERS(name, mode, is_stack_relative)                                                             \
    RECORDER(name##_1, 1, mode, is_stack_relative)                                                           \
    RECORDER(name##_2, 2, mode, is_stack_relative)                                                           \
    RECORDER(name##_4, 4, mode, is_stack_relative)                                                           \
    RECORDER(name##_8, 8, mode, is_stack_relative)                                                           \
    static tap_recorder *const name##_by_log2_size[] = {name##_1, name##_2, name##_4, name##_8};

RECORDERS(tap_read, MODE_READ, false)
RECORDERS(tap_write, MODE_WRITE, false)
RECORDERS(tap_modify, MODE_MODIFY, false)
RECORDERS(tap_read_stack, MODE_READ, true)
RECORDERS(tap_write_stack, MODE_WRITE, true)
RECORDERS(tap_modify_stack, MODE_MODIFY, true)

static tap_recorder *plain_recorder_for(const struct tap *tap) {
    static tap_recorder *const *const recorders[][MODE_MODIFY] = {
        {tap_read_by_log2_size, tap_write_by_log2_size, tap_modify_by_log2_size},
        {tap_read_stack_by_log2_size, tap_write_stack_by_log2_size, tap_modify_stack_by_log2_size}};
    if (tap->size > WORD || __builtin_popcount(tap->size) != 1) return record_generally;
    return recorders[tap->is_stack_relative][tap->mode - MODE_READ][floor_log2(tap->size)];
}

static uint8_t reduction_of(uint64_t stamp) { return COURSES[ACTORS[stamp_actor(stamp)].tap].reduction; }

static void check_update(struct trace past, const struct tap *tap) {
    uint8_t own = COURSES[tap - TAPS].reduction, last = reduction_of(past.written);
    if (last && (last != own || (past.read && reduction_of(past.read) != own)))
        levels_note_read_accumulator(past.written);
}

// The load of an accumulator first looks at what has been done with it since its last update.
static void record_update(uint64_t address, struct tap *tap) {
    const struct trace *trace = traces_find(address, min_u64(tap->size, WORD));
    if (!trace) trace = traces_find(address, sizeof(uint32_t));
    if (trace && (trace->read || stamp_actor(trace->written) != tap->actor)) check_update(*trace, tap);
    COURSES[tap - TAPS].record(address, tap);
}

tap_recorder *taps_recorder_for(const struct tap *tap) {
    struct course *course = &COURSES[tap - TAPS];
    course->record = plain_recorder_for(tap);
    return course->reduction && tap->mode & MODE_READ ? record_update : course->record;
}
