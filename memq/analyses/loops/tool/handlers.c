// Each size, mode and kind of address has its own fast handler. That makes all its checks before it changes
// anything, and leaves whatever is unusual to refs_record, the general path.
#include "memq/analyses/loops/tool/accessors.h"
#include "memq/analyses/loops/tool/accounting.h"
#include "memq/analyses/loops/tool/data_refs.h"
#include "memq/analyses/loops/tool/node_flows.h"

enum { WIDEST = 4 * WORD };

static void record_generally(uint64_t address, struct data_ref *ref) { refs_record(address, ref->size, ref); }

static __attribute__((noinline)) void record_in_new_node(uint64_t address, struct data_ref *ref,
                                                         ref_handler *handler) {
    uint32_t node = STATE->top->node, accessor = accessors_cached(ref - REFS, node);
    if (accessor) move_to(ref, node, accessor);
    (accessor ? handler : record_generally)(address, ref);
}

static __attribute__((noinline)) void record_new_flow(uint64_t address, struct data_ref *ref,
                                                      ref_handler *handler, uint64_t written) {
    node_flows_cache(written, ref->node);
    handler(address, ref);
}

// The second half of a fast handler. It is a function of its own, so that the first saves no registers.
typedef void accountant(uint64_t address, struct data_ref *ref, struct history *history, struct history old);

// Returns the tag of a read.
hot_inline uint64_t account_fast(struct access access, enum access_mode mode, struct history old) {
    uint64_t tag = mode & MODE_READ ? account(old, STATE->top, access) : 0;
    if (mode == MODE_MODIFY) old.read = STATE->tick | access.ref->accessor | tag;
    access.direction = WRITE;
    if (mode & MODE_WRITE) account(old, STATE->top, access);
    return tag;
}

hot_inline void record_narrow(uint64_t address, struct data_ref *ref, unsigned size, enum access_mode mode,
                              ref_handler *self, accountant *second_half) {
    const struct scope *top = STATE->top;
    if (unlikely(ref->node != top->node)) return record_in_new_node(address, ref, self);
    struct history *history = history_find(address, size);
    if (unlikely(!history || history->written < STATE->fast_since)) return record_generally(address, ref);
    // A cache line holds the histories of only four bytes, and strings are longer.
    if (size == 1) __builtin_prefetch((const char *)history + CACHE_LINE);
    uint64_t written = history->written;
    if (mode & MODE_READ) {
        const struct cached_flow *flow = node_flows_slot(written, ref->node);
        if (!node_flows_has(flow, written, ref->node)) return record_new_flow(address, ref, self, written);
        *flow->bytes += size;
    }
    count(address, ref, top);
    struct history old = {written, history->read};
    uint64_t time = STATE->tick | ref->accessor;
    if (mode == MODE_READ) history->read = time;
    if (mode != MODE_READ) *history = (struct history){.written = time | size_bits(size)};
    if (written < top->iteration_start) second_half(address, ref, history, old);
}

// For vectors of whole words. As on the general path, neighbours with the same history are taken together.
hot_inline void record_wide(uint64_t address, struct data_ref *ref, unsigned size, enum access_mode mode,
                            ref_handler *self) {
    struct history *histories[WIDEST / WORD];
    const struct scope *top = STATE->top;
    if (unlikely(ref->node != top->node)) return record_in_new_node(address, ref, self);
#pragma GCC unroll 4
    for (unsigned i = 0; i < size / WORD; i++) {
        histories[i] = history_find(address + (uint64_t)i * WORD, WORD);
        if (!histories[i] || histories[i]->written < STATE->fast_since) return record_generally(address, ref);
    }
    count(address, ref, top);
    uint64_t time = STATE->tick | ref->accessor;
    for (unsigned first = 0, end; first < size / WORD; first = end) {
        struct history old = *histories[first];
        for (end = first + 1;
             end < size / WORD && histories[end]->written == old.written && histories[end]->read == old.read;)
            end++;
        struct access same = {address + (uint64_t)first * WORD, ref,  (uint64_t)(end - first) * WORD, READ,
                              ref->is_stack_relative,           false};
        if (mode == MODE_READ) node_flows_add(old.written, ref->node, same.size);
        uint64_t tag = old.written < top->iteration_start ? account_fast(same, mode, old) : 0;
        dependences_make_room();
        for (unsigned i = first; i < end; i++)
            *histories[i] =
                mode == MODE_READ ? (struct history){old.written, time | tag} : (struct history){time, 0};
    }
}

#define NARROW(name, size, mode, is_stack_relative)                                                          \
    static __attribute__((noinline)) void name##_account(uint64_t address, struct data_ref *ref,             \
                                                         struct history *history, struct history old) {      \
        uint64_t tag =                                                                                       \
            account_fast((struct access){address, ref, size, READ, is_stack_relative, false}, mode, old);    \
        if ((mode) == MODE_READ) history->read |= tag;                                                       \
        dependences_make_room();                                                                             \
    }                                                                                                        \
    static void name(uint64_t address, struct data_ref *ref) {                                               \
        record_narrow(address, ref, size, mode, name, name##_account);                                       \
    }
#define HANDLERS(name, mode, is_stack_relative)                                                              \
    NARROW(name##_1, 1, mode, is_stack_relative)                                                             \
    NARROW(name##_2, 2, mode, is_stack_relative)                                                             \
    NARROW(name##_4, 4, mode, is_stack_relative)                                                             \
    NARROW(name##_8, 8, mode, is_stack_relative)                                                             \
    static ref_handler *const name##_by_log2_size[] = {name##_1, name##_2, name##_4, name##_8};
#define WIDE(name, size, mode)                                                                               \
    static void name(uint64_t address, struct data_ref *ref) { record_wide(address, ref, size, mode, name); }

HANDLERS(ref_read, MODE_READ, false)
HANDLERS(ref_write, MODE_WRITE, false)
HANDLERS(ref_modify, MODE_MODIFY, false)
HANDLERS(ref_read_stack, MODE_READ, true)
HANDLERS(ref_write_stack, MODE_WRITE, true)
HANDLERS(ref_modify_stack, MODE_MODIFY, true)
WIDE(ref_read_16, 16, MODE_READ)
WIDE(ref_read_32, 32, MODE_READ)
WIDE(ref_write_16, 16, MODE_WRITE)
WIDE(ref_write_32, 32, MODE_WRITE)

static ref_handler *fast_handler_for(const struct data_ref *ref) {
    static ref_handler *const *const handlers[][MODE_MODIFY] = {
        {ref_read_by_log2_size, ref_write_by_log2_size, ref_modify_by_log2_size},
        {ref_read_stack_by_log2_size, ref_write_stack_by_log2_size, ref_modify_stack_by_log2_size}};
    if (ref->size == 16 && ref->mode != MODE_MODIFY)
        return ref->mode == MODE_READ ? ref_read_16 : ref_write_16;
    if (ref->size == 32 && ref->mode != MODE_MODIFY)
        return ref->mode == MODE_READ ? ref_read_32 : ref_write_32;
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
