#include "memq/analyses/errors/checks/strings.h"

#include "memq/analyses/errors/checks/contracts.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/code/write/code.h"

enum { MAX_NAMES = 4 };

// One may serve under several names, as memcpy's does.
struct implementation {
    const struct contract *contract;
    uint64_t names[MAX_NAMES + 1];
};

static struct map implementations;  // by entry

static const struct implementation *implementation_at(uint64_t entry) {
    return (const struct implementation *)map_get(&implementations, entry);
}

static bool matches_any(const HChar *const *patterns, const HChar *text) {
    while (*patterns && !VG_(string_match)(*patterns, text)) patterns++;
    return *patterns;
}

static bool is_in_libc(uint32_t function) {
    static const HChar *const names[] = {"libc.so*", "libc-*.so", NULL};
    uint32_t module = FUNCTIONS[function].module;
    return module && matches_any(names, VG_(basename)(MODULES[module].path));
}

// Without the prefixes of libc's aliases; empty if it has no symbol. It lasts until the next call.
static const HChar *name_of(uint32_t function) {
    const HChar *name = "";
    VG_(get_fnname)(VG_(current_DiEpoch)(), FUNCTIONS[function].address, &name);
    static const HChar *const prefixes[] = {"_", "GI_", "libc_", "new_", NULL};
    for (const HChar *const *prefix = prefixes; *prefix;) {
        bool has_it = VG_STREQN(VG_(strlen)(*prefix), name, *prefix);
        name += has_it ? VG_(strlen)(*prefix) : 0;
        prefix = has_it ? prefixes : prefix + 1;
    }
    return name;
}

// `suffixes` are patterns for what follows the contract's name.
static const struct contract *contract_named(const HChar *name, const HChar *const *suffixes) {
    for (const struct contract *contract = contracts; contract->name; contract++) {
        SizeT length = VG_(strlen)(contract->name);
        if (VG_STREQN(length, name, contract->name) && matches_any(suffixes, name + length)) return contract;
    }
    return NULL;
}

// In a libc without symbols, any function that has no name could be part of one.
static enum string_loads find_loads(uint32_t function) {
    static const HChar *const variants[] = {"", "@*", "_*", NULL};
    const struct implementation *implementation = implementation_at(FUNCTIONS[function].address);
    if (implementation)
        return contract_only_copies(implementation->contract) ? LOADS_MAY_STRAY : LOADS_UNSEEN;
    if (!is_in_libc(function) && !modules_is_loader(function)) return LOADS_CHECKED;
    const HChar *name = name_of(function);
    return !*name || contract_named(name, variants) ? LOADS_MAY_STRAY : LOADS_CHECKED;
}

enum string_loads strings_loads_in(uint32_t function) {
    static uint32_t last;
    static enum string_loads loads;
    if (function != last) loads = find_loads(last = function);
    return loads;
}

const uint64_t *strings_names(uint64_t entry) {
    const struct implementation *implementation = implementation_at(entry);
    return implementation ? implementation->names : NULL;
}

// Valgrind would name an inlined function first, so this prefers an address in none.
static uint64_t address_for_name(uint64_t entry) {
    uint64_t end = modules_target_at(entry, 0).end;
    for (uint64_t address = entry; address < end; address++) {
        InlIPCursor *cursor = VG_(new_IIPC)(VG_(current_DiEpoch)(), address);
        VG_(delete_IIPC)(cursor);
        if (!cursor) return address;
    }
    return entry;
}

// Where libc has no choice to make, the public function does the work, and its result is no function.
static void note_choice(const struct contract *contract, uint64_t name, uint64_t entry) {
    struct code_range range = modules_target_at(entry, 0);
    if (!range.is_entry || !is_in_libc(range.function)) return;
    uint64_t *known = map_at(&implementations, entry);
    if (!*known) *known = (uint64_t)arena_allocate(sizeof(struct implementation));
    struct implementation *implementation = (struct implementation *)*known;
    // What also serves as memmove allows an overlap.
    if (!implementation->contract || implementation->contract->forbids_overlap)
        implementation->contract = contract;
    uint64_t *names = implementation->names;
    while (*names && *names != name && names < implementation->names + MAX_NAMES - 1) names++;
    *names = name;
}

void strings_instrument_return(struct translation *translation) {
    static const HChar *const public[] = {"", "@*", "_chk", "_l", "_ifunc", NULL};
    uint32_t function = translation->range.function;
    if (translation->in->jumpkind != Ijk_Ret || !is_in_libc(function)) return;
    const struct contract *contract = contract_named(name_of(function), public);
    if (contract)
        IR_CALL(translation->out, NULL, note_choice, ir_pointer(contract),
                ir_constant(address_for_name(FUNCTIONS[function].address)),
                ir_register(translation->out, GUEST_RESULT));
}

static void check_call(const struct implementation *implementation, uint32_t location) {
    contracts_check(implementation->contract,
                    (struct fault){.location = location, .names = implementation->names});
}

void strings_instrument_entry(struct translation *translation) {
    const struct implementation *implementation = implementation_at(translation->address);
    if (implementation)
        IR_CALL(translation->out, NULL, check_call, ir_pointer(implementation),
                ir_constant(code_location(translation->address, translation->range.function, false)));
}
