#include "memq/analyses/errors/checks/accesses.h"

#include "memq/analyses/errors/checks/strings.h"
#include "memq/analyses/errors/memory/bounds.h"
#include "memq/analyses/errors/memory/origins.h"
#include "memq/analyses/errors/memory/stack.h"
#include "memq/analyses/errors/report/report.h"
#include "memq/arch/arch.h"
#include "memq/options/recorder.h"
#include "memq/recording/accesses/write/record.h"
#include "memq/recording/accesses/write/windows.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/validity/write/validity.h"

enum { WIDEST = 32 };

struct access_shadow access_shadow;

static bool allows_partial_loads;

void accesses_check_init(void) { allows_partial_loads = recorder_option("partial-loads-ok").number; }

// A string function has many accesses for one job, so they all go by its entry.
struct fault accesses_fault(enum fault_type type, union access_info info) {
    uint32_t function = BASIC_BLOCKS[info.bb].function;
    uint64_t entry = FUNCTIONS[function].address;
    struct fault fault = {.type = type, .size = info.size, .names = strings_names(entry)};
    uint64_t address = instruction_address((struct instruction_id){info.bb, info.instruction});
    fault.location = code_location(fault.names ? entry : address, function, false);
    return fault;
}

static void report_access(enum fault_type type, uint64_t address, union access_info info) {
    if (bounds_is_ignored(address)) return;
    struct fault fault = accesses_fault(type, info);
    fault.address = address;
    report_fault(&fault);
}

// Whether the states of an access are whole bytes, or lie in one, on a single page.
hot_inline bool is_simple(uint64_t address, uint64_t size) {
    uint64_t alignment = size > sizeof address ? STATES_PER_BYTE : size;
    return !(address & ~(VALIDITY_NEAR_LIMIT - alignment)) &&
           (size <= sizeof address || address % VALIDITY_SPAN <= VALIDITY_SPAN - size);
}

// These three are for such an access. Each reads or writes no more than it must, since a wider load would
// have to wait for the narrower stores before it.
hot_inline uint64_t states_mask(uint64_t address, uint64_t size) {
    return size < STATES_PER_BYTE ? ((1U << 2 * size) - 1) << validity_shift(address)
                                  : UINT64_MAX >> (64 - 2 * size);
}

hot_inline uint64_t read_states(const uint8_t *states, uint64_t size) {
    return size == 32   ? *(const uint64_t *)states
           : size == 16 ? *(const uint32_t *)states
           : size == 8  ? *(const uint16_t *)states
                        : *states;
}

hot_inline void write_states(uint8_t *states, uint64_t size, uint64_t value) {
    __builtin_memcpy(states, &value, max_u64(size / STATES_PER_BYTE, 1));
}

hot_inline bool is_plainly_defined(uint64_t address, uint64_t size) {
    if (unlikely(!is_simple(address, size))) return false;
    const uint8_t *states = validity_states_in(VALIDITY_DIRECTORY[address / VALIDITY_SPAN].page, address);
    return !(~read_states(states, size) & states_mask(address, size));
}

// False if it takes a closer look.
hot_inline bool try_define(uint64_t address, uint64_t size, uint64_t sp) {
    if (unlikely(!is_simple(address, size))) return false;
    const struct validity_entry *entry = &VALIDITY_DIRECTORY[address / VALIDITY_SPAN];
    uint8_t *states = validity_states_in(entry->page, address);
    uint64_t old = read_states(states, size), mask = states_mask(address, size);
    if (likely(!(~old & mask))) return true;
    bool has_inaccessible = old >> 1 & ~old & validity_pattern(1) & mask;
    bool may_be_dead = entry->is_stack && address - (sp - STACK_RED_ZONE) >= VALIDITY_SPAN;
    if (unlikely(entry->page < FIRST_OWN_PAGE || has_inaccessible || may_be_dead)) return false;
    write_states(states, size, old | mask);
    return true;
}

#define FOR_EACH_SIZE(X) X(1) X(2) X(4) X(8) X(16) X(32)

static __attribute__((noinline)) uint64_t is_unusual(uint64_t address, uint64_t size) {
    return address + size < address || validity_skip(address, address + size, BYTE_DEFINED) < address + size;
}

// Compilers and hand-written scanners load whole aligned words, since those cannot fault.
static bool is_partial_load(uint64_t address, uint64_t size) {
    if (!allows_partial_loads || size < sizeof(uint32_t) || address % size) return false;
    for (uint64_t at = address; at < address + size; at++)
        if (bounds_accessible_end(at, at + 1) > at) return true;
    return false;
}

// Of an invalid load, the inaccessible bytes are defined, so that one error does not lead to more.
static void load_bytes(uint64_t address, uint64_t size, uint8_t if_inaccessible) {
    for (uint64_t done = 0, next; done < size; done = next) {
        enum validity_state state = validity_state_at(address + done);
        next = validity_skip(address + done, address + size, state) - address;
        uint8_t bits = state == BYTE_UNDEFINED ? UINT8_MAX : state == BYTE_DEFINED ? 0 : if_inaccessible;
        for (; done < next; done++)
            access_shadow.bits[done] =
                state == BYTE_DETAILED ? validity_undefined_bits(address + done) : bits;
    }
}

uint64_t accesses_load(uint64_t address, union access_info info) {
    __builtin_memset(access_shadow.bits, 0, WIDEST);
    if (!accesses_handlers(info.size)->test(address, info.size)) return false;
    uint64_t end = address + info.size;
    bool is_valid = end > address && bounds_accessible_end(address, end) == end;
    bool is_partial = !is_valid && !info.may_stray && is_partial_load(address, info.size);
    if (!is_valid && !info.may_stray && !is_partial) {
        report_access(FAULT_READ, address, info);
        if (end < address || stack_is_dead(address)) return false;
    }
    load_bytes(address, info.size, is_partial ? UINT8_MAX : 0);
    for (uint64_t i = 0; i < info.size; i++) {
        if (!access_shadow.bits[i]) continue;
        bool is_beyond = validity_state_at(address + i) == BYTE_INACCESSIBLE;
        access_shadow.origin = is_beyond ? origins_at(address) : origins_at(address + i) - i;
        return true;
    }
    return false;
}

// An invalid store defines what it reaches of accessible memory, so that one error does not lead to more.
static bool check_store(uint64_t address, union access_info info) {
    uint64_t end = bounds_end(address, info.size), valid_end = bounds_accessible_end(address, end);
    if (valid_end == address + info.size) return true;
    if (validity_state_at(valid_end) == BYTE_INACCESSIBLE)
        validity_replace(address, end, ACCESSIBLE_STATES, BYTE_DEFINED);
    report_access(FAULT_WRITE, address, info);
    return false;
}

static __attribute__((noinline)) void define_carefully(uint64_t address, union access_info info) {
    if (is_unusual(address, info.size) && check_store(address, info))
        validity_set(address, address + info.size, BYTE_DEFINED);
}

void accesses_store(uint64_t address, union access_info info, uint64_t sp, uint64_t is_undefined) {
    if (!is_undefined)
        accesses_handlers(info.size)->define(address, info, sp);
    else if (check_store(address, info))
        validity_set_bits(address, access_shadow.bits, info.size, access_shadow.origin);
}

void accesses_store_whole(uint64_t address, union access_info info, uint64_t is_undefined, uint64_t origin) {
    __builtin_memset(access_shadow.bits, is_undefined ? UINT8_MAX : 0, info.size);
    access_shadow.origin = origin;
    accesses_store(address, info, 0, true);
}

// The default mode's handler for each direction and size.
static access_handler *handlers_after[DIRECTIONS][WIDEST + 1];

static __attribute__((noinline)) uint64_t test_and_record(uint64_t address, struct window *window,
                                                          uint64_t size) {
    if (is_unusual(address, size)) return true;
    handlers_after[READ][size](address, window);
    return false;
}

static __attribute__((noinline)) void define_and_record(uint64_t address, struct window *window) {
    const struct access_site *access_site = &ACCESS_SITES[window->access_site];
    define_carefully(
        address, (union access_info){{access_site->bb, access_site->instruction, .size = access_site->size}});
    handlers_after[WRITE][access_site->size](address, window);
}

#define HANDLERS(size)                                                                                       \
    static uint64_t test_##size(uint64_t address, uint64_t unused) {                                         \
        return (void)unused, likely(is_plainly_defined(address, size)) ? false : is_unusual(address, size);  \
    }                                                                                                        \
    static void define_##size(uint64_t address, union access_info info, uint64_t sp) {                       \
        if (unlikely(!try_define(address, size, sp))) define_carefully(address, info);                       \
    }                                                                                                        \
    static uint64_t load_##size(uint64_t address, struct window *window) {                                   \
        if (unlikely(!is_plainly_defined(address, size))) return test_and_record(address, window, size);     \
        if (!window_count_hit(window, address, size, MODE_READ))                                             \
            handlers_after[READ][size](address, window);                                                     \
        return false;                                                                                        \
    }                                                                                                        \
    static void store_##size(uint64_t address, struct window *window, uint64_t sp) {                         \
        if (unlikely(!try_define(address, size, sp)))                                                        \
            define_and_record(address, window);                                                              \
        else if (!window_count_hit(window, address, size, MODE_WRITE))                                       \
            handlers_after[WRITE][size](address, window);                                                    \
    }
FOR_EACH_SIZE(HANDLERS)

static void define_any(uint64_t address, union access_info info, uint64_t sp) {
    (void)sp, define_carefully(address, info);
}

const struct access_handlers *accesses_handlers(uint64_t size) {
#define LISTED(size) [size] = {test_##size, define_##size, {load_##size, store_##size}},
    static const struct access_handlers by_size[WIDEST + 1] = {FOR_EACH_SIZE(LISTED)};
    static const struct access_handlers any_size = {is_unusual, define_any, {NULL, NULL}};
    return size <= WIDEST && by_size[size].test ? &by_size[size] : &any_size;
}

void *accesses_joined_handler(const struct access_site *access_site) {
    enum direction direction = access_site->mode == MODE_READ ? READ : WRITE;
    void *joined =
        access_site->mode == MODE_MODIFY ? NULL : accesses_handlers(access_site->size)->joined[direction];
    if (joined) handlers_after[direction][access_site->size] = access_handler_for(access_site);
    return joined;
}
