// Each size, mode and kind of address has its own fast handler. That makes all its checks before it changes
// anything, and leaves whatever is unusual to refs_record, the general path.
#include "memq/analyses/loops/tool/data_refs.h"

#include "memq/analyses/loops/tool/accessors.h"
#include "memq/analyses/loops/tool/dependences.h"
#include "memq/analyses/loops/tool/node_flows.h"
#include "memq/analyses/loops/tool/rereads.h"
#include "memq/analyses/loops/tool/scopes.h"
#include "memq/analyses/loops/tool/shadow.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/calls/contexts.h"

#define STATE LOOPS_STATE

// In a fast handler, all but the first two members are constants.
struct access {
    uint64_t address;
    struct data_ref *ref;
    uint64_t size;
    enum direction direction;
    bool is_stack_relative;
    bool may_meet_other_threads;
};

void refs_init(void) {
    arena_extend(REGION_LOOP_REFS, sizeof *REFS);
    arena_extend(REGION_LOOP_REF_INFO, sizeof *REF_INFO);
    arena_extend(REGION_LOOP_ACCESSORS, sizeof *ACCESSORS);
    arena_extend(REGION_LOOP_DEPENDENCES, sizeof *DEPENDENCES);
    arena_extend(REGION_LOOP_FLOWS, sizeof *NODE_FLOWS);
    loop_shadow_init();
}

struct data_ref *refs_add(struct ref_info info) {
    uint32_t access_site = info.access_site;
    struct data_ref ref = {.node = NO_NODE,
                           .size = ACCESS_SITES[access_site].size,
                           .mode = ACCESS_SITES[access_site].mode,
                           .is_stack_relative = ACCESS_SITES[access_site].kind == ACCESS_STACK,
                           .tracks_stride = info.loop != 0};
    arena_append(REGION_LOOP_REF_INFO, &info, sizeof info);
    return &REFS[arena_append(REGION_LOOP_REFS, &ref, sizeof ref)];
}

// Returns whether this is the first access since the loop was entered.
hot_inline bool follow_stride(struct stride *stride, uint64_t address, const struct scope *scope) {
    int64_t bytes = address - stride->address;
    bool is_first = stride->entry != scope->start;
    if (!is_first && (bytes != stride->bytes || !stride->regularity)) {
        stride->regularity += stride->regularity != STRIDE_VARIES;
        stride->bytes = bytes;
    }
    stride->entry = scope->start;
    stride->address = address;
    return is_first;
}

hot_inline void count(uint64_t address, struct data_ref *ref, const struct scope *top) {
    ref->count++;
    if (!ref->tracks_stride) return;
    struct ref_info *info = &REF_INFO[ref - REFS];
    if (!follow_stride(&info->stride, address, top)) {
        if (unlikely(info->stride.regularity == STRIDE_VARIES)) ref->tracks_stride = false;
    } else if (top->loop && top[-1].loop) {
        follow_stride(&info->outer_stride, address, top - 1);
    }
}

hot_inline void move_to(struct data_ref *ref, uint32_t node, const struct accessor *accessor) {
    if (likely(ref->node != NO_NODE)) ref_add_pending(ref, &NODES[ref->node].counts);
    ref->flushed = ref->count;
    ref->node = node;
    ref->accessor = accessor - ACCESSORS;
}

// The innermost scope that holds both the access at `time` and this one. No scope of this thread holds
// another thread's access.
hot_inline struct scope *common_scope(uint64_t time, enum direction direction, struct access access) {
    if (access.may_meet_other_threads && time < STATE->thread_resumed &&
        CONTEXTS[ACCESSORS[accessor_at(time)].node].thread != STATE->stack->thread) {
        STATE->stack->interleaved_at = max_u64(STATE->stack->interleaved_at, time);
        return STATE->stack->scopes;
    }
    return scopes_enclosing(time, &access.ref->guesses[direction], access.is_stack_relative);
}

hot_inline void add_to_working_sets(struct scope *top, struct scope *common, uint64_t size) {
    top->new_bytes += size;
    common->new_bytes -= size;
}

// Adds the bytes to the working sets that lack them, and queues the dependences on their `old` history. For a
// read, returns the tag for its timestamp (see rereads.h).
hot_inline uint64_t account(struct history old, struct scope *top, struct access access) {
    uint64_t recent = top->iteration_start;
    if (access.may_meet_other_threads) recent = max_u64(recent, STATE->thread_resumed);
    if (access.may_meet_other_threads && old.written >= recent) return 0;  // A fast handler has checked.
    if (access.is_stack_relative && access.address < top->stack_floor) {
        add_to_working_sets(top, common_scope(max_u64(old.written, old.read), READ, access), access.size);
        return 0;
    }
    struct scope *common = common_scope(old.written, WRITE, access);
    dependences_consider(old.written, common, access.ref, access.direction == READ ? RAW : WAW,
                         access.address, access.is_stack_relative, old.read);
    uint64_t tag = reread_tag_of(old.read);
    if (access.direction == WRITE && unlikely(tag))
        rereads_consider(access.address, old.read, common, access.ref);
    if (old.read >= recent) return tag;
    if (old.read) {
        struct scope *reader = common_scope(old.read, READ, access);
        if (access.direction == WRITE)
            dependences_consider(old.read, reader, access.ref, WAR, access.address, access.is_stack_relative,
                                 reader > common);
        if (!access.may_meet_other_threads || reader > common) {
            if (access.direction == READ) tag = reread_tag(access.address, old.read, reader, common);
            common = reader;
        } else {
            tag = 0;
        }
    }
    add_to_working_sets(top, common, access.size);
    return tag;
}

// Adds the tag to the timestamps that a read has just left.
static __attribute__((noinline)) void tag_runs(uint64_t address, uint64_t end, uint64_t tag) {
    for (uint64_t base = round_down(address, WORD); base < end; base += WORD) {
        struct shadow_page page = page_if_near(base);
        if (!page.index) page = page_prepare(base, 0);
        struct word word = {page_history(page, base), page.scale};
        unsigned last = min_u64(end - base, WORD);
        for (unsigned offset = max_u64(address, base) - base; offset < last;
             offset += history_size(word_run(word, offset)))
            word_run(word, offset)->read |= tag;
    }
}

hot_inline void account_generally(struct history old, struct access access) {
    if (dependences_is_full()) dependences_drain();
    if (access.direction == READ) {
        if (node_flows_is_full()) node_flows_drain();
        node_flows_queue(old.written < STATE->slept_at ? 0 : old.written, STATE->top->node, access.size);
    }
    uint64_t tag = account(old, STATE->top, access);
    if (access.direction == READ && tag) tag_runs(access.address, access.address + access.size, tag);
}

// Neighbouring runs often have the same history, and are then accounted for together.
hot_inline void touch_runs(uint64_t address, uint64_t end, struct data_ref *ref, enum direction direction) {
    struct access same = {address, ref, 0, direction, ref->is_stack_relative, .may_meet_other_threads = true};
    struct history old = {0};
    uint64_t time = STATE->tick | ref->accessor;
    for (uint64_t base = round_down(address, WORD); base < end; base += WORD) {
        unsigned first = max_u64(address, base) - base, last = min_u64(end - base, WORD);
        struct word word = word_isolate(base, first, last);
        for (unsigned offset = first, size; offset < last; offset += size) {
            struct history *history = word_run(word, offset), met = history_resized(*history, WORD);
            if (same.size && (met.written != old.written || met.read != old.read)) {
                account_generally(old, same);
                same.address = base + offset;
                same.size = 0;
            }
            old = met;
            same.size += size = history_size(history);
            if (direction == READ) history->read = time;
        }
        if (direction == WRITE) word_join(word, first, last, (struct history){.written = time});
    }
    if (same.size) account_generally(old, same);
}

void refs_record(uint64_t address, uint64_t size, struct data_ref *ref) {
    if (ACCOUNTING->is_counting_off) return;
    const struct scope *top = STATE->top;
    if (ref->node != top->node) {
        const struct accessor *accessor = accessors_cached(ref - REFS, top->node);
        move_to(ref, top->node, accessor ? accessor : accessors_find(ref - REFS, top->node));
    }
    count(address, ref, top);
    ref->flushed++;
    counts_record(&NODES[top->node].counts, ref->mode, 1, size);
    if (STATE->notices & LOOPS_EXHAUSTED) return;
    if (ref->mode & MODE_READ) touch_runs(address, address + size, ref, READ);
    if (ref->mode & MODE_WRITE) touch_runs(address, address + size, ref, WRITE);
}

void refs_drain(void) {
    node_flows_drain();
    dependences_drain();
}

static void record_generally(uint64_t address, struct data_ref *ref) { refs_record(address, ref->size, ref); }

static __attribute__((noinline)) void record_in_new_node(uint64_t address, struct data_ref *ref,
                                                         ref_handler *handler) {
    uint32_t node = STATE->top->node;
    const struct accessor *accessor = accessors_cached(ref - REFS, node);
    if (accessor) move_to(ref, node, accessor);
    (accessor ? handler : record_generally)(address, ref);
}

static __attribute__((noinline)) void record_after_draining(uint64_t address, struct data_ref *ref,
                                                            ref_handler *handler) {
    if (node_flows_is_full()) node_flows_drain();
    if (dependences_is_full()) dependences_drain();
    handler(address, ref);
}

// The second half of a fast handler. It is a function of its own, so that the first saves no registers.
typedef void accountant(uint64_t address, struct data_ref *ref, struct history *history, struct history old);

hot_inline void account_fast(struct access access, enum access_mode mode, struct history *history,
                             struct history old) {
    uint64_t tag = mode & MODE_READ ? account(old, STATE->top, access) : 0;
    if (mode == MODE_READ) history->read |= tag;
    if (mode == MODE_MODIFY) old.read = STATE->tick | access.ref->accessor | tag;
    access.direction = WRITE;
    if (mode & MODE_WRITE) account(old, STATE->top, access);
}

// False, with nothing changed, if the access takes the general path.
hot_inline bool try_record(uint64_t address, struct data_ref *ref, unsigned size, enum access_mode mode,
                           accountant *second_half) {
    struct history *history = history_find(address, size);
    if (unlikely(!history || history->written < STATE->fast_since)) return false;
    // A cache line holds the histories of only four bytes, and strings are longer.
    if (size == 1) __builtin_prefetch((const char *)history + CACHE_LINE);
    const struct scope *top = STATE->top;
    count(address, ref, top);
    struct history old = *history;
    uint64_t time = STATE->tick | ref->accessor;
    if (mode & MODE_READ) node_flows_queue(old.written, ref->node, size);
    if (mode == MODE_READ) history->read = time;
    if (mode != MODE_READ) *history = (struct history){.written = time | size_bits(size)};
    if (old.written < top->iteration_start) second_half(address, ref, history, old);
    return true;
}

#define HANDLER(name, size, mode, is_stack_relative)                                                         \
    static __attribute__((noinline)) void name##_account(uint64_t address, struct data_ref *ref,             \
                                                         struct history *history, struct history old) {      \
        account_fast((struct access){address, ref, size, READ, is_stack_relative, false}, mode, history,     \
                     old);                                                                                   \
    }                                                                                                        \
    static void name(uint64_t address, struct data_ref *ref) {                                               \
        if (unlikely(ref->node != STATE->top->node))                                                         \
            record_in_new_node(address, ref, name);                                                          \
        else if (unlikely(((mode)&MODE_READ && node_flows_is_full()) || dependences_is_full()))              \
            record_after_draining(address, ref, name);                                                       \
        else if (!try_record(address, ref, size, mode, name##_account))                                      \
            record_generally(address, ref);                                                                  \
    }
#define HANDLERS(name, mode, is_stack_relative)                                                              \
    HANDLER(name##_1, 1, mode, is_stack_relative)                                                            \
    HANDLER(name##_2, 2, mode, is_stack_relative)                                                            \
    HANDLER(name##_4, 4, mode, is_stack_relative)                                                            \
    HANDLER(name##_8, 8, mode, is_stack_relative)                                                            \
    static ref_handler *const name##_by_log2_size[] = {name##_1, name##_2, name##_4, name##_8};

HANDLERS(ref_read, MODE_READ, false)
HANDLERS(ref_write, MODE_WRITE, false)
HANDLERS(ref_modify, MODE_MODIFY, false)
HANDLERS(ref_read_stack, MODE_READ, true)
HANDLERS(ref_write_stack, MODE_WRITE, true)
HANDLERS(ref_modify_stack, MODE_MODIFY, true)

static ref_handler *fast_handler_for(const struct data_ref *ref) {
    static ref_handler *const *const handlers[][MODE_MODIFY] = {
        {ref_read_by_log2_size, ref_write_by_log2_size, ref_modify_by_log2_size},
        {ref_read_stack_by_log2_size, ref_write_stack_by_log2_size, ref_modify_stack_by_log2_size}};
    if (ref->size > WORD || __builtin_popcount(ref->size) != 1) return record_generally;
    return handlers[ref->is_stack_relative][ref->mode - MODE_READ][floor_log2(ref->size)];
}

static uint8_t reduction_of(uint64_t time) { return REF_INFO[ACCESSORS[accessor_at(time)].ref].reduction; }

static void check_update(struct history old, const struct data_ref *ref) {
    uint8_t own = REF_INFO[ref - REFS].reduction, last = reduction_of(old.written);
    if (last && (last != own || (old.read && reduction_of(old.read) != own)))
        scopes_note_read_accumulator(old.written);
}

// The load of an accumulator first checks whether other code has used it since its last update.
static void record_update(uint64_t address, struct data_ref *ref) {
    const struct history *history = history_find(address, min_u64(ref->size, WORD));
    if (!history) history = history_find(address, sizeof(uint32_t));
    if (history && (history->read || accessor_at(history->written) != ref->accessor))
        check_update(*history, ref);
    REF_INFO[ref - REFS].record(address, ref);
}

ref_handler *refs_handler_for(const struct data_ref *ref) {
    struct ref_info *info = &REF_INFO[ref - REFS];
    info->record = fast_handler_for(ref);
    return info->reduction && ref->mode & MODE_READ ? record_update : info->record;
}
