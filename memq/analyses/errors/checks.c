#include "memq/analyses/errors/checks.h"

#include "memq/analyses/errors/bounds.h"
#include "memq/analyses/errors/strings.h"
#include "memq/recording/accesses/write/windows.h"
#include "memq/recording/code/write/code.h"

static bool checks_unwritten;

// An access inside a window is not checked, so none covers unwritten bytes, or memory that no object holds.
static bool window_may_open(const struct object *object, enum access_mode *settled) {
    if (!(object->flags & (OBJECT_ZEROED | OBJECT_IS_HOST))) *settled |= MODE_WRITE;
    return object->kind != OBJECT_OTHER;
}

void checks_init(bool shows_unwritten) {
    checks_unwritten = shows_unwritten;
    windows_may_open = window_may_open;
}

// A string function has many stores for one job, so they all go by its entry.
static struct fault fault_at(const struct access_site *access_site, uint64_t address) {
    const struct basic_block *bb = &BASIC_BLOCKS[access_site->bb];
    uint64_t instruction = bb->address, entry = FUNCTIONS[bb->function].address;
    for (unsigned i = 0; i < access_site->instruction; i++) instruction += LENGTHS[bb->first_length + i];
    struct fault fault = {.address = address, .size = access_site->size};
    fault.names = strings_names(entry);
    fault.location = code_location(fault.names ? entry : instruction, bb->function, false);
    return fault;
}

// Compilers and hand-written scanners load whole aligned words, since those cannot fault.
static bool is_partial_load(const struct access_site *access_site, uint64_t address, uint64_t room) {
    return access_site->mode == MODE_READ && room && access_site->size >= sizeof(uint32_t) &&
           address % access_site->size == 0;
}

static __attribute__((noinline)) void check_fully(uint64_t address, uint32_t id) {
    const struct access_site *access_site = &ACCESS_SITES[id];
    uint64_t room = bounds_room(address), end = address + min_u64(access_site->size, room);
    if (room < access_site->size && !is_partial_load(access_site, address, room)) {
        bounds_report(fault_at(access_site, address), access_site->mode & MODE_WRITE ? WRITE : READ);
    } else if (access_site->mode & MODE_READ && checks_unwritten) {
        struct span unwritten = bounds_unwritten(address, end);
        if (unwritten.start != address || unwritten.end != end) return;
        struct fault fault = fault_at(access_site, address);
        fault.kind = ERROR_UNWRITTEN_READ;
        report_fault(&fault);
    }
}

hot_inline bool is_plainly_right(uint64_t address, uint64_t size, enum access_mode mode) {
    if (unlikely(address >= DIRECTORY_LIMIT)) return false;
    const struct cell *cell = shadow_cell(address);
    const struct object *object = &OBJECTS[cell->slot];
    if (unlikely(address + size > object->end || cell->slot == SLOT_OTHER)) return false;
    return !(mode & MODE_READ) || cell->touched[WRITE] >> address % GRANULE & 1 ||
           !has_byte_states(object->kind) || object->flags & OBJECT_ZEROED;
}

// The default mode's handler for each mode and size.
enum { LARGEST_USUAL = 32 };
static access_handler *handlers_after[MODE_MODIFY + 1][LARGEST_USUAL + 1];

static __attribute__((noinline)) void check_and_record(uint64_t address, struct window *window) {
    check_fully(address, window->access_site);
    access_handler_for (&ACCESS_SITES[window->access_site])(address, window);
}

#define CHECKER(name, size, mode)                                                                            \
    static void name##_##size(uint64_t address, struct window *window) {                                     \
        if (window_count_hit(window, address, size, mode)) return;                                           \
        if (likely(is_plainly_right(address, size, mode)))                                                   \
            handlers_after[mode][size](address, window);                                                     \
        else                                                                                                 \
            check_and_record(address, window);                                                               \
    }
#define CHECKERS(name, mode)                                                                                 \
    CHECKER(name, 1, mode)                                                                                   \
    CHECKER(name, 2, mode)                                                                                   \
    CHECKER(name, 4, mode)                                                                                   \
    CHECKER(name, 8, mode)                                                                                   \
    CHECKER(name, 16, mode)                                                                                  \
    CHECKER(name, 32, mode)
#define BY_SIZE(name)                                                                                        \
    { [1] = name##_1, [2] = name##_2, [4] = name##_4, [8] = name##_8, [16] = name##_16, [32] = name##_32 }

CHECKERS(check_read, MODE_READ)
CHECKERS(check_write, MODE_WRITE)
CHECKERS(check_modify, MODE_MODIFY)

static access_handler *const checkers[MODE_MODIFY + 1][LARGEST_USUAL + 1] = {
    [MODE_READ] = BY_SIZE(check_read),
    [MODE_WRITE] = BY_SIZE(check_write),
    [MODE_MODIFY] = BY_SIZE(check_modify),
};

access_handler *checks_instrument(struct translation *translation, uint32_t id, const struct effect *effect) {
    const struct access_site *access_site = &ACCESS_SITES[id];
    if (access_site->mode == MODE_READ && strings_may_read_ahead(translation->range.function)) return NULL;
    if (access_site->kind == ACCESS_GUARDED) {
        IR_CALL(translation->out, effect->guard, check_fully, effect->address, ir_constant(id));
        return NULL;
    }
    if (access_site->size > LARGEST_USUAL || !checkers[access_site->mode][access_site->size])
        return check_and_record;
    handlers_after[access_site->mode][access_site->size] = access_handler_for(access_site);
    return checkers[access_site->mode][access_site->size];
}

void checks_kernel_buffer(const HChar *parameter, uint64_t address, uint64_t size, enum direction direction,
                          uint32_t location) {
    struct fault fault = {.location = location, .parameter = parameter};
    uint64_t room = bounds_room(address);
    if (room < size) {
        fault.address = address + room;
        fault.size = size - room;
        bounds_report(fault, direction);
    } else if (direction == READ && checks_unwritten) {
        struct span unwritten = bounds_unwritten(address, address + size);
        fault.kind = ERROR_UNWRITTEN_SYSCALL;
        fault.address = unwritten.start;
        fault.size = unwritten.end - unwritten.start;
        if (fault.size) report_fault(&fault);
    }
}
