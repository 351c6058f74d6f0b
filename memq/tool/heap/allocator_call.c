#include "memq/tool/heap/allocator_call.h"

#include "memq/arch/arch.h"
#include "memq/tool/valgrind/guest.h"

// The fields of MALLOCX_ALIGN, MALLOCX_ZERO and MALLOCX_ARENA.
static void read_jemalloc_flags(struct allocator_call *call, uint32_t flags) {
    enum { LOG2_ALIGNMENT = 0x3f, ZERO = 0x40, ARENA_SHIFT = 20 };
    if (flags & LOG2_ALIGNMENT) call->alignment = 1ULL << (flags & LOG2_ALIGNMENT);
    call->is_zeroed = flags & ZERO;
    if (flags >> ARENA_SHIFT) call->heap = allocator_call_arena((flags >> ARENA_SHIFT) - 1);
}

static void apply_traits(struct allocator_call *call, unsigned traits) {
    if (traits & PAGE_ALIGNED) call->alignment = VKI_PAGE_SIZE;
    if (traits & WHOLE_PAGES) call->size = max_u64(call->size, round_up(call->size, VKI_PAGE_SIZE));
    if (traits & ROUNDS_ALIGNMENT && call->alignment > 1 && call->alignment <= 1ULL << 63)
        call->alignment = 2ULL << floor_log2(call->alignment - 1);
}

struct allocator_call allocator_call_read(struct allocator_role role, uint32_t location) {
    const struct allocator_function *function = &allocator_functions[role.id];
    struct allocator_call call = {.function = function,
                                  .vendor = role.vendor,
                                  .location = location,
                                  .is_zeroed = function->traits & ZEROES};
    uint64_t count = 1, max_length = SIZE_MAX;
    for (unsigned i = 0; function->arguments[i]; i++) {
        uint64_t value = guest_argument(i);
        switch (function->arguments[i]) {
        case 's': call.size = value; break;
        case 'n': count = value; break;
        case 'x': call.extra_size = value; break;
        case 'a': call.alignment = value; break;
        case 'o': call.offset = value; break;
        case 'p': call.block = value; break;
        case 'r': call.result = value; break;
        case 'h': call.heap = value; break;
        case 'f': read_jemalloc_flags(&call, value); break;
        case 't': call.text = value; break;
        case 'l': max_length = value; break;
        default: break;
        }
    }
    if (call.text) call.size = guest_text_length(call.text, max_length) + 1;
    if (__builtin_mul_overflow(count, call.size, &call.size)) call.size = UINT64_MAX;
    apply_traits(&call, function->traits);
    return call;
}

// The C++ library's own operators call malloc, and try again after the new-handler. So they need no change.
void allocator_call_make_fail(const struct allocator_call *call) {
    const char *arguments = call->function->arguments;
    bool could_succeed = call->size < USER_ADDRESS_LIMIT;
    if (call->vendor == VENDOR_RUNTIME && call->function->traits & IS_OPERATOR) return;
    for (unsigned i = 0; arguments[i]; i++) {
        if (arguments[i] == 's' && could_succeed) guest_set_argument(i, 1ULL << 63);
        if (arguments[i] == 'n' && could_succeed) guest_set_argument(i, 1);
        if (arguments[i] == 'p') guest_set_argument(i, 0);
        if (arguments[i] == 't') guest_set_argument(i, 0);
    }
}
