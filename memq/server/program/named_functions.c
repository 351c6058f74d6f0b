#include "memq/server/program/named_functions.h"

#include <sqlite3.h>
#include <string.h>

#include "memq/recording/run/run.h"
#include "memq/tables/names/names.h"

#define FOR_EACH_NAMED(function, binary, name)                                                               \
    for (uint32_t function = 0;                                                                              \
         ((function) = binary_find_function(binary, name, function)) != BINARY_NO_FUNCTION; (function)++)

// The range with the function's entry, or NULL.
static struct link_range *entry_of(struct binary *binary, uint32_t function, struct link_module *layout) {
    const struct binary_range *range = binary_range_at(binary, binary_function_entry(binary, function));
    return range ? &layout->ranges[range - binary_info(binary)->ranges] : NULL;
}

static void mark_pauses(struct binary *binary, struct link_module *layout) {
    FOR_EACH_NAMED(function, binary, RUN->settings.pause_function) {
        struct link_range *entry = entry_of(binary, function, layout);
        if (entry) entry->pauses = true;
    }
}

// The compiler drops and reorders the arguments of such a copy. One that is named by its own symbol is taken
// as declared.
static bool has_other_arguments(struct binary *binary, uint32_t function, const char *name) {
    const char *signature = binary_function_signature(binary, function);
    if (strchr(name, '.') || !signature) return false;
    return strstr(signature, ".isra") || strstr(signature, ".constprop") || strstr(signature, ".part") ||
           strstr(signature, ".specialized");
}

static uint64_t find_global(struct binary *binary, const char *name) {
    for (size_t i = 0; i < binary_global_count(binary); i++) {
        uint64_t start, end;
        struct binary_global global;
        binary_global_bounds(binary, i, &start, &end);
        if (end - start == sizeof start && binary_global_at(binary, start, &global) &&
            !strcmp(global.name, name))
            return start;
    }
    return 0;
}

static void mark_pool_function(struct binary *binary, uint32_t index, struct link_module *layout) {
    const struct pool_function *declared = &RUN->settings.pool_functions[index];
    if (declared->variable && !declared->variable_address)
        layout->pool_variables[index] = find_global(binary, declared->variable);
    FOR_EACH_NAMED(function, binary, declared->name) {
        struct link_range *entry = entry_of(binary, function, layout);
        if (!entry || entry->kind != RANGE_ENTRY) continue;
        bool is_clone = has_other_arguments(binary, function, declared->name);
        layout->cloned_pool_functions |= (uint64_t)is_clone << index;
        if (!is_clone || !entry->pool_role) entry->pool_role = is_clone ? POOL_ROLE_HELPER : index + 1;
    }
}

static bool matches_any(const char *const *patterns, uint32_t count, const char *name) {
    for (uint32_t i = 0; name && i < count; i++)
        if (sqlite3_strglob(patterns[i], name) == 0) return true;
    return false;
}

// Callgrind matches a C++ function with its parameters, so a pattern that has some is held against those. In
// the runtime libraries only a whole name counts, or `handle_*` would match the dynamic linker's
// handle_intel.
static bool is_toggle(struct binary *binary, uint32_t function) {
    const struct run_settings *settings = &RUN->settings;
    for (uint32_t i = 0; i < settings->toggle_pattern_count; i++) {
        const char *const *pattern = &settings->toggle_patterns[i];
        if (binary_info(binary)->is_runtime && strpbrk(*pattern, "*?[")) continue;
        if (matches_any(pattern, 1, binary_function_name(binary, function)) ||
            (strchr(*pattern, '(') && matches_any(pattern, 1, binary_function_signature(binary, function))))
            return true;
    }
    return false;
}

static void mark_by_patterns(struct binary *binary, struct link_module *layout) {
    const struct run_settings *settings = &RUN->settings;
    bool has_helpers = settings->pool_function_count && settings->allocator_pattern_count;
    if (!has_helpers && !settings->toggle_pattern_count) return;
    for (uint32_t function = 0; function < layout->function_count; function++) {
        struct link_range *entry = entry_of(binary, function, layout);
        if (!entry) continue;
        entry->toggles = is_toggle(binary, function);
        if (has_helpers && matches_any(settings->allocator_patterns, settings->allocator_pattern_count,
                                       binary_function_name(binary, function)))
            entry->pool_role = POOL_ROLE_HELPER;
    }
}

void named_functions_mark(struct binary *binary, struct link_module *layout) {
    const struct run_settings *settings = &RUN->settings;
    if (!settings->pause_function && !settings->pool_function_count && !settings->toggle_pattern_count)
        return;
    names_lock();
    if (settings->pause_function) mark_pauses(binary, layout);
    mark_by_patterns(binary, layout);
    for (uint32_t i = 0; i < settings->pool_function_count; i++) mark_pool_function(binary, i, layout);
    names_unlock();
}
