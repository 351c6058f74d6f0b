#include "memq/analyses/errors/checks/contracts.h"

#include "memq/analyses/errors/memory/bounds.h"
#include "memq/analyses/errors/memory/origins.h"
#include "memq/analyses/errors/memory/registers.h"
#include "memq/analyses/errors/report/report.h"
#include "memq/recording/validity/validity.h"

enum { ARGUMENTS = 3, WIDE = 4, STRIDE = 64 };

const struct contract contracts[] = {
    {"memcpy", 2, .limit = 3, .forbids_overlap = true},
    {"memmove", 2, .limit = 3},
    {"mempcpy", 2, .limit = 3, .forbids_overlap = true},
    {"memset", .scanned = 0},
    {"memcmp", 1, .compared = 2, .limit = 3},
    {"memcmpeq", 1, .compared = 2, .limit = 3},
    {"bcmp", 1, .compared = 2, .limit = 3},
    {"memchr", 1, .sought = 2, .limit = 3},
    {"memrchr", 1, .sought = 2, .limit = 3, .goes_backwards = true},
    {"rawmemchr", 1, .sought = 2},
    {"strlen", 1, .is_text = true},
    {"strnlen", 1, .limit = 2, .is_text = true},
    {"strcpy", 2, .is_text = true, .forbids_overlap = true},
    {"stpcpy", 2, .is_text = true, .forbids_overlap = true},
    {"strncpy", 2, .limit = 3, .is_text = true, .forbids_overlap = true},
    {"stpncpy", 2, .limit = 3, .is_text = true, .forbids_overlap = true},
    {"strcat", 2, .is_text = true, .text = 1, .forbids_overlap = true},
    {"strncat", 2, .limit = 3, .is_text = true, .text = 1, .forbids_overlap = true},
    {"strcmp", 1, .compared = 2, .is_text = true},
    {"strncmp", 1, .compared = 2, .limit = 3, .is_text = true},
    {"strcasecmp", 1, .compared = 2, .is_text = true, .ignores_case = true},
    {"strncasecmp", 1, .compared = 2, .limit = 3, .is_text = true, .ignores_case = true},
    {"strchr", 1, .sought = 2, .is_text = true},
    {"index", 1, .sought = 2, .is_text = true},
    {"strchrnul", 1, .sought = 2, .is_text = true},
    {"strrchr", 1, .is_text = true},
    {"rindex", 1, .is_text = true},
    {"strspn", 1, .is_text = true, .stop = STOPS_OUTSIDE_SET, .text = 2},
    {"strcspn", 1, .is_text = true, .stop = STOPS_IN_SET, .text = 2},
    {"strpbrk", 1, .is_text = true, .stop = STOPS_IN_SET, .text = 2},
    {"strstr", 1, .is_text = true, .stop = STOPS_AFTER_MATCH, .text = 2},
    {"wcslen", 1, .is_text = true, .is_wide = true},
    {"wcsnlen", 1, .limit = 2, .is_text = true, .is_wide = true},
    {"wcscpy", 2, .is_text = true, .is_wide = true, .forbids_overlap = true},
    {"wcscmp", 1, .compared = 2, .is_text = true, .is_wide = true},
    {"wcsncmp", 1, .compared = 2, .limit = 3, .is_text = true, .is_wide = true},
    {"wcschr", 1, .sought = 2, .is_text = true, .is_wide = true},
    {"wcsrchr", 1, .is_text = true, .is_wide = true},
    {"wmemchr", 1, .sought = 2, .limit = 3, .is_wide = true},
    {"wmemcmp", 1, .compared = 2, .limit = 3, .is_wide = true},
    {0},
};

struct call {
    const struct contract *contract;
    uint64_t arguments[1 + ARGUMENTS];
    struct fault fault;
    bool has_undefined, has_invalid;  // Each is reported once.
};

// One of the call's inputs.
struct input {
    uint64_t start;
    struct span defined;  // known so far
};

struct character {
    uint32_t value, undefined_bits;
};

static uint64_t width_of(const struct contract *contract) { return contract->is_wide ? WIDE : 1; }

static void report_invalid(struct call *call, uint64_t address, uint64_t size) {
    struct fault fault = call->fault;
    fault.type = FAULT_READ, fault.address = address, fault.size = size;
    if (!call->has_invalid && !bounds_is_ignored(address)) report_fault(&fault);
    call->has_invalid = true;
}

static void report_undefined(struct call *call, enum fault_type type, uint64_t origin) {
    struct fault fault = call->fault;
    fault.type = type, fault.origin = origin, fault.size = type == FAULT_ADDRESS ? sizeof(void *) : 0;
    if (!call->has_undefined) report_fault(&fault);
    call->has_undefined = true;
}

// False if it may not be read.
hot_inline bool read_character(struct call *call, struct input *input, uint64_t address, uint64_t width,
                               struct character *character) {
    *character = (struct character){0};
    if (unlikely(address < input->defined.start || address + width > input->defined.end)) {
        input->defined =
            (struct span){address, validity_skip(address, bounds_end(address, STRIDE), BYTE_DEFINED)};
        if (address + width > input->defined.end &&
            bounds_accessible_end(address, address + width) != address + width)
            return report_invalid(call, address, width), false;
        for (uint64_t i = input->defined.end - address; i < width; i++)
            character->undefined_bits |= (uint32_t)validity_undefined_bits(address + i) << 8 * i;
    }
    character->value = width == WIDE ? *(const uint32_t *)address : *(const uint8_t *)address;
    return true;
}

hot_inline bool are_equal(struct call *call, struct character one, struct character other, uint64_t address,
                          uint64_t other_address) {
    uint32_t undefined = one.undefined_bits | other.undefined_bits;
    if (unlikely(undefined) && !((one.value ^ other.value) & ~undefined))
        report_undefined(
            call, FAULT_BRANCH,
            origins_at(origin_within(one.undefined_bits ? address : other_address,
                                     one.undefined_bits ? one.undefined_bits : other.undefined_bits)));
    return one.value == other.value;
}

static uint32_t to_lower(uint32_t character) {
    return character - 'A' < 26 ? character - 'A' + 'a' : character;
}

static bool stops_by_text(const struct call *call, uint64_t start, uint64_t address, uint64_t text_length) {
    const HChar *text = (const HChar *)call->arguments[call->contract->text];
    if (call->contract->stop != STOPS_AFTER_MATCH)
        return !VG_(strchr)(text, *(const HChar *)address) == (call->contract->stop == STOPS_OUTSIDE_SET);
    return address + 1 - start >= text_length &&
           !VG_(memcmp)((const HChar *)address + 1 - text_length, text, text_length);
}

// Returns how many characters the function takes from the argument `scanned`.
hot_inline uint64_t scan_as(struct call *call, const struct contract *contract, uint64_t text_length,
                            uint64_t width) {
    struct input input = {.start = call->arguments[contract->scanned]};
    struct input other = {.start = call->arguments[contract->compared]};
    uint64_t limit = contract->limit ? call->arguments[contract->limit] : UINT64_MAX;
    struct character sought = {.value = call->arguments[contract->sought] & UINT32_MAX >> 8 * (WIDE - width)};
    for (uint64_t count = 0; count < limit; count++) {
        uint64_t offset = (contract->goes_backwards ? limit - 1 - count : count) * width,
                 at = input.start + offset;
        struct character character, compared;
        if (!read_character(call, &input, at, width, &character)) return count;
        if (contract->compared) {
            if (!read_character(call, &other, other.start + offset, width, &compared)) return count;
            if (contract->ignores_case)
                character.value = to_lower(character.value), compared.value = to_lower(compared.value);
            if (!are_equal(call, character, compared, at, other.start + offset)) return count + 1;
        }
        if ((contract->sought && are_equal(call, character, sought, at, 0)) ||
            (contract->is_text && are_equal(call, character, (struct character){0}, at, 0)) ||
            (contract->stop && stops_by_text(call, input.start, at, text_length)))
            return count + 1;
    }
    return limit;
}

static uint64_t scan(struct call *call, const struct contract *contract, uint64_t text_length) {
    if (contract->is_wide) return scan_as(call, contract, text_length, WIDE);
    if (!contract_only_copies(contract)) return scan_as(call, contract, text_length, 1);
    uint64_t start = call->arguments[contract->scanned],
             end = bounds_end(start, call->arguments[contract->limit]);
    uint64_t valid_end = bounds_accessible_end(start, end);
    if (valid_end < end) report_invalid(call, valid_end, end - valid_end);
    return end - start;
}

static void read_arguments(struct call *call) {
    const struct contract *contract = call->contract;
    ThreadId tid = VG_(get_running_tid)();
    uint64_t origin, may_be_undefined = guest_slot(tid, SLOT_UNDEFINED_PARTS);
    for (unsigned i = 1; i <= ARGUMENTS; i++) {
        int offset = guest_argument_offset(i - 1);
        call->arguments[i] = guest_register(tid, offset);
        if (likely(!may_be_undefined)) continue;
        bool is_pointer = i == 1 || i == contract->scanned || i == contract->compared || i == contract->text;
        if (!is_pointer && i != contract->limit && i != contract->sought) continue;
        int size = i == contract->sought ? width_of(contract) : sizeof(void *);
        if (!registers_find_undefined(tid, offset, size, &origin)) continue;
        registers_define(tid, offset, sizeof(void *));
        report_undefined(call, is_pointer ? FAULT_ADDRESS : FAULT_BRANCH, origin);
    }
}

// Compilers copy a struct onto itself with memcpy.
static void check_overlap(struct call *call, uint64_t kept, uint64_t copied) {
    const struct contract *contract = call->contract;
    uint64_t to = call->arguments[1], from = call->arguments[contract->scanned], width = width_of(contract);
    if (!copied || to >= from + copied * width || from >= to + (kept + copied) * width) return;
    if (to == from && contract_only_copies(contract)) return;
    struct fault fault = call->fault;
    fault.type = FAULT_OVERLAP, fault.parameter = contract->name;
    fault.address = to, fault.source = from, fault.size = call->arguments[contract->limit];
    report_fault(&fault);
}

void contracts_check(const struct contract *contract, struct fault fault) {
    struct call call = {.contract = contract, .fault = fault};
    read_arguments(&call);
    uint64_t text_length = 0;
    if (contract->text)
        text_length = scan(&call, &(struct contract){.scanned = contract->text, .is_text = true}, 0) - 1;
    if (!contract->scanned || call.has_invalid) return;
    uint64_t length = scan(&call, contract, text_length);
    if (contract->forbids_overlap) check_overlap(&call, text_length, length);
}
