#include "memq/analyses/flow/server/globals.h"

#include "memq/tables/names/binaries.h"

const struct flow_global *storage_variable(uint32_t storage) {
    const struct flow_global *global =
        is_global_storage(storage) ? &FLOW_GLOBALS[storage - FIRST_GLOBAL_STORAGE] : NULL;
    return global && global->module ? global : NULL;
}

const char *storage_symbol(uint32_t storage) {
    const struct flow_global *variable = storage_variable(storage);
    struct binary *binary = variable ? binaries_of(variable->module) : NULL;
    if (!binary) return NULL;
    struct binary_global global;
    binaries_lock();
    bool is_named = binary_global_at(binary, variable->start - MODULES[variable->module].bias, &global);
    binaries_unlock();
    return is_named ? global.name : NULL;
}
