#include "memq/tables/data/globals.h"

#include "memq/tables/data/elements.h"
#include "memq/tables/names/binaries.h"

// A name that is written in full goes before one that lacks its scopes, and the program's own variables go
// before the runtime's.
enum fit { NO_FIT, SHORT_IN_RUNTIME, FULL_IN_RUNTIME, SHORT, FULL };

struct candidate {
    const struct data_variable *variable;
    uint32_t module;
};

static bool ends_with_name(const char *qualified, const char *name) {
    size_t length = strlen(qualified), own = strlen(name);
    return length >= own && !strcmp(qualified + length - own, name) &&
           (length == own || qualified[length - own - 1] == ':');
}

static bool is_in_scope(const char *name, const char *scope, const struct data_variable *variable) {
    size_t length = scope ? strlen(scope) : 0;
    return length && !strncmp(name, scope, length) && !strncmp(name + length, "::", 2) &&
           ends_with_name(variable->name, name + length + 2);
}

static const char *file_of(const struct data_variable *variable) {
    return variable->file ? basename(variable->file) : NULL;
}

static enum fit fit_of(const char *name, const struct data_variable *variable, bool is_runtime) {
    if ((!variable->function && !strcmp(name, variable->name)) ||
        is_in_scope(name, variable->function, variable) ||
        (!variable->function && is_in_scope(name, file_of(variable), variable)))
        return is_runtime ? FULL_IN_RUNTIME : FULL;
    if (!ends_with_name(variable->name, name) && !is_in_scope(name, file_of(variable), variable))
        return NO_FIT;
    return is_runtime ? SHORT_IN_RUNTIME : SHORT;
}

static bool fail_on_rivals(const char *name, struct candidate best, struct candidate rival,
                           struct picoql_error *error) {
    const char *scopes[2];
    for (int i = 0; i < 2; i++) {
        const struct data_variable *variable = (i ? rival : best).variable;
        scopes[i] = variable->function            ? variable->function
                    : strchr(variable->name, ':') ? NULL
                                                  : file_of(variable);
    }
    return picoql_fail(error, PICOQL_ERROR_FAILED,
                       "several variables are called `%s`; say `%s%s%s` or `%s%s%s`", name,
                       scopes[0] ? scopes[0] : "", scopes[0] ? "::" : "", best.variable->name,
                       scopes[1] ? scopes[1] : "", scopes[1] ? "::" : "", rival.variable->name);
}

bool global_find(const char *name, uint64_t *address, struct data_part *part, struct picoql_error *error) {
    struct candidate best = {0}, typed = {0}, rival = {0};
    enum fit best_fit = NO_FIT;
    for (uint32_t module = 1; module < MODULE_COUNT; module++) {
        struct binary *binary = binaries_of(module);
        if (!binary || binary_info(binary)->is_vgpreload || !module_is_loaded(module)) continue;
        data_enable(binary);
        const struct data_variable *variables;
        size_t count = data_statics(binary, &variables);
        for (size_t i = 0; i < count; i++) {
            struct candidate candidate = {&variables[i], module};
            enum fit fit = fit_of(name, &variables[i], binary_info(binary)->is_runtime);
            if (fit > best_fit) {
                best = typed = candidate;
                best_fit = fit;
                rival.variable = NULL;
            } else if (fit && fit == best_fit) {
                // A program has its own copy of a library's variable, which only the library describes.
                bool is_copy =
                    module != best.module && fit != SHORT && variables[i].size == best.variable->size;
                if (!is_copy || (typed.variable->type && variables[i].line != typed.variable->line))
                    rival = candidate;
                else if (!typed.variable->type)
                    typed = candidate;
            }
        }
    }
    if (!best.variable)
        return picoql_fail(error, PICOQL_ERROR_UNAVAILABLE,
                           "the program has no global or static variable `%s`", name);
    if (rival.variable) return fail_on_rivals(name, best, rival, error);
    if (best.variable->kind != VARIABLE_GLOBAL)
        return picoql_fail(error, PICOQL_ERROR_FAILED, "`%s` is thread-local, so it has no one address",
                           name);
    *address = best.variable->address + MODULES[best.module].bias;
    *part = (struct data_part){
        .binary = binaries_of(typed.module), .type = typed.variable->type_die, .size = best.variable->size};
    return true;
}
