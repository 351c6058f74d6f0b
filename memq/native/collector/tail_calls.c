#include "memq/native/collector/tail_calls.h"

#include <stdlib.h>

#include "memq/arch/linkage.h"
#include "memq/native/collector/modules.h"
#include "memq/native/collector/program.h"
#include "memq/process/host.h"

enum { MAX_CALL_BYTES = 8, STUB_BYTES = 16, MAX_STUBS = 3, MAX_FUNCTION_BYTES = 1 << 16, MAX_VISITS = 128 };

// The function whose entry a transfer leads to, through any stubs; else all zeros.
static struct code_part destination_of(struct linkage_call transfer) {
    for (int stubs = 0; stubs < MAX_STUBS; stubs++) {
        uint64_t target = transfer.target;
        if (transfer.is_through_got && !program_read(transfer.target, &target, sizeof target)) break;
        struct code_part part = modules_part_at(target);
        if (!part.range) break;
        if (part.range->kind != RANGE_STUB) return part.entry == target ? part : (struct code_part){0};
        uint8_t code[STUB_BYTES];
        if (!program_read(target, code, sizeof code) ||
            !linkage_next_jump(code, sizeof code, target, &(size_t){0}, &transfer))
            break;
    }
    return (struct code_part){0};
}

// One of the library's functions may give its stack another's name, and is the last in any case.
static bool is_callee(struct code_part part, struct code_part callee) {
    return part.entry == callee.entry ||
           (modules_is_own(part.module) && modules_is_own(callee.module) && part.range->allocator.id &&
            part.range->allocator.id != ALLOCATOR_free);
}

struct search {
    struct code_part callee;
    struct call_path path, tried;
    uint64_t entries[MAX_TAIL_CALLS];  // of the functions that have the jumps of `tried`
    unsigned visits;
};

// Where two ways lead to the callee, either may have been taken. So the path ends where they part, with the
// entry of that function for its line.
static void note_way(struct search *search) {
    struct call_path *path = &search->path;
    if (!path->jump_count) *path = search->tried;
    for (unsigned i = 0; i < min_u64(path->jump_count, search->tried.jump_count); i++) {
        if (path->jumps[i] == search->tried.jumps[i]) continue;
        path->jumps[i] = search->entries[i];
        path->jump_count = i + 1;
    }
}

static bool is_on_way(const struct search *search, uint64_t entry) {
    for (unsigned i = 0; i < search->tried.jump_count; i++)
        if (search->entries[i] == entry) return true;
    return false;
}

// Tries each jump out of `from`.
static void follow(struct search *search, struct code_part from) {  // NOLINT(misc-no-recursion)
    size_t size = min_u64(from.end - from.start, MAX_FUNCTION_BYTES);
    unsigned depth = search->tried.jump_count;
    if (depth == MAX_TAIL_CALLS || is_on_way(search, from.entry) || ++search->visits > MAX_VISITS) return;
    uint8_t *code = host_allocate(size);
    bool is_read = program_read(from.start, code, size);
    struct linkage_call jump;
    search->entries[search->tried.jump_count++] = from.entry;
    for (size_t offset = 0; is_read && linkage_next_jump(code, size, from.start, &offset, &jump);) {
        struct code_part to = jump.target - from.start < size ? (struct code_part){0} : destination_of(jump);
        if (!to.range) continue;
        search->tried.jumps[depth] = jump.address;
        if (is_callee(to, search->callee))
            note_way(search);
        else
            follow(search, to);
    }
    search->tried.jump_count--;
    free(code);
}

struct call_path tail_calls_find(uint64_t return_address, uint64_t callee) {
    struct search search = {.callee = modules_part_at(callee), .path.call = return_address - 1};
    uint8_t code[MAX_CALL_BYTES];
    struct linkage_call call;
    struct code_part called = {0};
    if (!program_read(return_address - sizeof code, code, sizeof code)) return search.path;
    for (size_t offset = 0;
         !called.range && linkage_next_call(code, sizeof code, return_address - sizeof code, &offset, &call);)
        if (call.address + call.size == return_address) called = destination_of(call);
    if (!called.range) return search.path;
    search.path.call = search.tried.call = call.address;
    if (!search.callee.range || is_callee(called, search.callee)) return search.path;
    follow(&search, called);
    if (search.path.jump_count) return search.path;
    // The called function was there, and left through a register. Which of its lines did that is not known.
    if (search.callee.range->kind != RANGE_ORPHAN_PART)
        search.path.jumps[search.path.jump_count++] = called.entry;
    return search.path;
}
