#include "memq/analyses/flow/globals.h"

#include "memq/tables/binaries.h"

const struct flow_global *carrier_variable(uint32_t carrier) {
    const struct flow_global *global =
        is_global_carrier(carrier) ? &FLOW_GLOBALS[carrier - FIRST_GLOBAL_CARRIER] : NULL;
    return global && global->module ? global : NULL;
}

const char *carrier_symbol(uint32_t carrier) {
    const struct flow_global *variable = carrier_variable(carrier);
    struct binary *binary = variable ? binaries_of(variable->module) : NULL;
    if (!binary) return NULL;
    struct binary_global global;
    binaries_lock();
    bool is_named = binary_global_at(binary, variable->start - MODULES[variable->module].bias, &global);
    binaries_unlock();
    return is_named ? global.name : NULL;
}
