#include "memq/analyses/errors/strings.h"

#include "memq/analyses/errors/bounds.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/code/write/code.h"

enum { ARGUMENTS = 3, WIDE = 4, MAX_NAMES = 4 };

// How far a function reads. Arguments are numbered from 1, and 0 is none.
static const struct routine {
    const HChar *name;
    uint8_t scanned;   // is read up to whichever comes first of what follows
    uint8_t compared;  // a character that differs in this, which is read as far
    uint8_t sought;    // this character
    uint8_t limit;     // this many characters
    bool is_text;      // a terminator
    uint8_t text;      // is read up to its terminator as well
    bool is_wide;
    bool ignores_case;
    bool is_vague;  // It may stop anywhere, so only its first character is certain.
} routines[] = {
    {"memcpy", 2, .limit = 3},
    {"memmove", 2, .limit = 3},
    {"mempcpy", 2, .limit = 3},
    {"memset", .scanned = 0},
    {"memcmp", 1, .compared = 2, .limit = 3},
    {"memcmpeq", 1, .compared = 2, .limit = 3},
    {"bcmp", 1, .compared = 2, .limit = 3},
    {"memchr", 1, .sought = 2, .limit = 3},
    {"memrchr", 1, .limit = 3},
    {"rawmemchr", 1, .sought = 2},
    {"strlen", 1, .is_text = true},
    {"strnlen", 1, .limit = 2, .is_text = true},
    {"strcpy", 2, .is_text = true},
    {"stpcpy", 2, .is_text = true},
    {"strncpy", 2, .limit = 3, .is_text = true},
    {"stpncpy", 2, .limit = 3, .is_text = true},
    {"strcat", 2, .is_text = true, .text = 1},
    {"strncat", 2, .limit = 3, .is_text = true, .text = 1},
    {"strcmp", 1, .compared = 2, .is_text = true},
    {"strncmp", 1, .compared = 2, .limit = 3, .is_text = true},
    {"strcasecmp", 1, .compared = 2, .is_text = true, .ignores_case = true},
    {"strncasecmp", 1, .compared = 2, .limit = 3, .is_text = true, .ignores_case = true},
    {"strchr", 1, .sought = 2, .is_text = true},
    {"index", 1, .sought = 2, .is_text = true},
    {"strchrnul", 1, .sought = 2, .is_text = true},
    {"strrchr", 1, .is_text = true},
    {"rindex", 1, .is_text = true},
    {"strspn", 1, .text = 2, .is_vague = true},
    {"strcspn", 1, .text = 2, .is_vague = true},
    {"strpbrk", 1, .text = 2, .is_vague = true},
    {"strstr", 1, .text = 2, .is_vague = true},
    {"wcslen", 1, .is_text = true, .is_wide = true},
    {"wcsnlen", 1, .limit = 2, .is_text = true, .is_wide = true},
    {"wcscpy", 2, .is_text = true, .is_wide = true},
    {"wcscmp", 1, .compared = 2, .is_text = true, .is_wide = true},
    {"wcsncmp", 1, .compared = 2, .limit = 3, .is_text = true, .is_wide = true},
    {"wcschr", 1, .sought = 2, .is_text = true, .is_wide = true},
    {"wcsrchr", 1, .is_text = true, .is_wide = true},
    {"wmemchr", 1, .sought = 2, .limit = 3, .is_wide = true},
    {"wmemcmp", 1, .compared = 2, .limit = 3, .is_wide = true},
};

// One may serve under several names, as memcpy's does.
struct implementation {
    const struct routine *routine;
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

// In a libc without symbols, any function that has no name could be one.
bool strings_may_read_ahead(uint32_t function) {
    static const HChar *const stems[] = {"",     "str*",  "stp*",   "mem*",    "rawmem*", "wcs*",
                                         "wcp*", "wmem*", "index*", "rindex*", "bcmp*",   NULL};
    static uint32_t last;
    static bool may;
    if (function == last) return may;
    last = function;
    may = is_in_libc(function) || modules_is_loader(function);
    const HChar *name = may ? name_of(function) : "";
    return may = may && matches_any(stems, name) && !VG_(string_match)("???to[dfilu]*", name);
}

const uint64_t *strings_names(uint64_t entry) {
    const struct implementation *implementation = implementation_at(entry);
    return implementation ? implementation->names : NULL;
}

static const struct routine *routine_named(const HChar *name) {
    static const HChar *const suffixes[] = {"", "@*", "_chk", "_l", "_ifunc", NULL};
    for (const struct routine *routine = routines; routine < routines + sizeof routines / sizeof *routine;
         routine++) {
        SizeT length = VG_(strlen)(routine->name);
        if (VG_STREQN(length, name, routine->name) && matches_any(suffixes, name + length)) return routine;
    }
    return NULL;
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
static void note_choice(const struct routine *routine, uint64_t name, uint64_t entry) {
    struct code_range range = modules_target_at(entry, 0);
    if (!range.is_entry || !is_in_libc(range.function)) return;
    uint64_t *known = map_at(&implementations, entry);
    if (!*known) *known = (uint64_t)arena_allocate(sizeof(struct implementation));
    struct implementation *implementation = (struct implementation *)*known;
    implementation->routine = routine;
    uint64_t *names = implementation->names;
    while (*names && *names != name && names < implementation->names + MAX_NAMES - 1) names++;
    *names = name;
}

void strings_instrument_return(struct translation *translation, uint32_t bb, const IRStmt *exit) {
    (void)bb;
    uint32_t function = translation->range.function;
    if (exit || translation->in->jumpkind != Ijk_Ret || !is_in_libc(function)) return;
    const struct routine *routine = routine_named(name_of(function));
    if (routine)
        IR_CALL(translation->out, NULL, note_choice, ir_pointer(routine),
                ir_constant(address_for_name(FUNCTIONS[function].address)),
                ir_register(translation->out, GUEST_RESULT));
}

static uint32_t character_at(const struct routine *routine, uint64_t text, uint64_t index) {
    if (routine->is_wide) return ((const uint32_t *)text)[index];
    uint8_t character = ((const uint8_t *)text)[index];
    return routine->ignores_case && character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

static bool stops_within(const struct routine *routine, const uint64_t *arguments, uint64_t length) {
    uint32_t sought = routine->is_wide ? arguments[routine->sought] : (uint8_t)arguments[routine->sought];
    for (uint64_t i = 0; i < length; i++) {
        uint32_t character = character_at(routine, arguments[routine->scanned], i);
        if ((routine->is_text && !character) || (routine->sought && character == sought) ||
            (routine->compared && character != character_at(routine, arguments[routine->compared], i)))
            return true;
    }
    return false;
}

static void check_scan(const struct routine *routine, const uint64_t *arguments, uint32_t location) {
    uint64_t start = arguments[routine->scanned], room = bounds_room(start);
    uint64_t other_room = routine->compared ? bounds_room(arguments[routine->compared]) : BOUNDLESS;
    if (other_room < room) start = arguments[routine->compared], room = other_room;
    uint64_t width = routine->is_wide ? WIDE : 1, length = room / width;
    uint64_t limit = routine->is_vague ? 1 : routine->limit ? arguments[routine->limit] : BOUNDLESS;
    if (room == BOUNDLESS || limit <= length) return;
    bool can_stop = routine->is_text || routine->sought || routine->compared;
    if (can_stop && stops_within(routine, arguments, length)) return;
    struct fault fault = {.location = location,
                          .address = start + length * width,
                          .size = can_stop ? width : limit - length,
                          .names = strings_names(LOCATIONS[location].address)};
    bounds_report(fault, READ);
}

static void check_call(const struct routine *routine, uint32_t location, uint64_t first, uint64_t second,
                       uint64_t third) {
    const uint64_t arguments[1 + ARGUMENTS] = {0, first, second, third};
    if (routine->text)
        check_scan(&(struct routine){.scanned = routine->text, .is_text = true}, arguments, location);
    check_scan(routine, arguments, location);
}

static uint64_t first_address(const IRSB *superblock) {
    IRStmt *const *statement = superblock->stmts;
    while ((*statement)->tag != Ist_IMark) statement++;
    return (*statement)->Ist.IMark.addr;
}

// Only at the start of a superblock are the registers sure to be in place.
void strings_instrument_entry(struct translation *translation, uint32_t bb, unsigned index) {
    (void)bb, (void)index;
    if (!translation->has_entry || translation->address != first_address(translation->in)) return;
    const struct implementation *implementation = implementation_at(translation->address);
    if (!implementation || !implementation->routine->scanned) return;
    IRSB *out = translation->out;
    IR_CALL(out, NULL, check_call, ir_pointer(implementation->routine),
            ir_constant(code_location(translation->address, translation->range.function, false)),
            ir_register(out, guest_argument_offset(0)), ir_register(out, guest_argument_offset(1)),
            ir_register(out, guest_argument_offset(2)));
}
