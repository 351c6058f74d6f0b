#include "memq/tool/code/interception.h"

#include "memq/tool/code/modules.h"
#include "memq/tool/valgrind/core_private.h"

static uint64_t stubs[ALLOCATOR_COUNT];
static bool has_own_functions, has_shared_functions, watches_returns;

// Whether --soname-synonyms=somalloc=PATTERN names the module at `address`; or without the option,
// `otherwise`.
static bool is_chosen(uint64_t address, bool otherwise) {
    static const HChar key[] = "somalloc=";
    const HChar *synonyms = core_soname_synonyms(), *found = synonyms ? VG_(strstr)(synonyms, key) : NULL;
    if (!found) return otherwise;
    HChar *pattern = VG_(strdup)("memq.interception", found + sizeof key - 1);
    pattern[VG_(strcspn)(pattern, ",")] = '\0';
    const DebugInfo *module = VG_(find_DebugInfo)(VG_(current_DiEpoch)(), address);
    bool matches = module && VG_(string_match)(pattern, VG_(DebugInfo_get_soname)(module));
    VG_(free)(pattern);
    return matches;
}

bool interception_replaces(struct allocator_role role, uint64_t address) {
    if (!role.id || role.vendor == VENDOR_STUB) return false;
    if (role.vendor == VENDOR_RUNTIME)
        return !(allocator_functions[role.id].traits & IS_OPERATOR && has_own_functions);
    return is_chosen(address, role.vendor != VENDOR_PROGRAM);
}

void interception_add(struct allocator_role role, uint64_t address) {
    if (role.vendor == VENDOR_STUB) stubs[role.id] = address;
    if (role.vendor == VENDOR_STUB || role.vendor == VENDOR_RUNTIME) return;
    has_shared_functions |= role.is_shared;
    // Valgrind may not have read the module's name yet, and so any choice may leave the function to run.
    has_own_functions |= role.vendor == VENDOR_PROGRAM || core_soname_synonyms();
    if (!watches_returns) core_outdate_translations();
    watches_returns = true;
}

uint64_t interception_redirect(uint64_t address) {
    struct allocator_role role = modules_role_at(address);
    return stubs[role.id] && interception_replaces(role, address) ? stubs[role.id] : address;
}

uint64_t interception_stub(enum allocator_id id) { return stubs[id]; }

bool interception_has_own_functions(void) { return has_own_functions; }

bool interception_knows_families(void) { return !has_shared_functions; }

bool interception_watches_returns(void) { return watches_returns; }
