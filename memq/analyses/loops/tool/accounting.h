// What one access adds to the counts, strides, working sets and dependences. Both the fast handlers and the
// general path are made of these.
#pragma once

#include "memq/analyses/loops/tool/dependences.h"
#include "memq/analyses/loops/tool/rereads.h"
#include "memq/analyses/loops/tool/scopes.h"
#include "memq/analyses/loops/tool/shadow.h"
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

hot_inline void move_to(struct data_ref *ref, uint32_t node, uint32_t accessor) {
    if (likely(ref->node != NO_NODE)) ref_add_pending(ref, &NODES[ref->node].counts);
    ref->flushed = ref->count;
    ref->node = node;
    ref->accessor = accessor;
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
