#include "memq/tables/names/interpreter_builds.h"

#include "memq/recording/run/run.h"

static bool read_file(void *binary, uint64_t address, void *buffer, size_t size) {
    return binary_read(binary, address, buffer, size) == size;
}

static uint64_t find_symbol(void *binary, const char *name, uint64_t *size) {
    return binary_find_symbol(binary, name, size);
}

void interpreter_builds_find(const struct binary *binary, struct link_module *layout) {
    const struct interpreter_binary file = {{(void *)binary, read_file}, find_symbol};
    for (int id = 1; id < INTERPRETER_COUNT; id++) {
        uint64_t size;
        if (binary_info(binary)->is_vgpreload)
            layout->pool_stubs[id] = binary_find_symbol(binary, interpreters[id]->pool_stub, &size);
        else if (!binary_info(binary)->is_runtime && interpreters[id]->identify(&file, &layout->interpreter))
            return;
    }
}

bool interpreter_owns_module(uint32_t module) {
    const struct interpreter *interpreter = interpreters[RUN->interpreter.build.id];
    return interpreter && module &&
           (module == RUN->interpreter.module || interpreter->is_runtime(MODULES[module].path, NULL));
}

bool interpreter_owns_source(const char *file, const char *function) {
    const struct interpreter *interpreter = interpreters[RUN->interpreter.build.id];
    return interpreter && file && interpreter->is_runtime(file, function);
}
