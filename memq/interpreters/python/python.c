// CPython: how to tell a build that memq can read, and how to get its small objects from malloc.
#include "memq/interpreters/python/python.h"

#include "memq/interpreters/python/layouts.h"
#include "memq/interpreters/python/pymalloc.h"

// A free-threaded build, or one that traces references, has a longer header on every object. The size that it
// states for code objects is then somewhere else.
static bool has_known_objects(const struct interpreter_binary *binary,
                              const struct interpreter_build *build) {
    const struct interpreter_memory *memory = &binary->memory;
    uint64_t size, type = binary->find(memory->context, "PyCode_Type", &size);
    return type && memory->read(memory->context, type + TP_BASICSIZE, &size, sizeof size) &&
           size == python_layout(build)->co_code_adaptive;
}

static bool identify(const struct interpreter_binary *binary, struct interpreter_build *build) {
    // A build with tail calls has a function for each bytecode, and only a short one under the loop's name.
    enum { SMALLEST_LOOP = 8192, RELEASE_CANDIDATE = 0xc0 };
    const struct interpreter_memory *memory = &binary->memory;
    uint64_t loop_size, size, version = 0;
    uint64_t loop = binary->find(memory->context, "_PyEval_EvalFrameDefault", &loop_size);
    if (!loop) return false;
    uint64_t address = binary->find(memory->context, "Py_Version", &size);
    if (address && !memory->read(memory->context, address, &version, sizeof version)) version = 0;
    *build = (struct interpreter_build){
        .id = INTERPRETER_PYTHON, .major = version >> 24, .minor = version >> 16, .loop = loop};
    build->find_thread = binary->find(memory->context, "PyGILState_GetThisThreadState", &size);
    build->is_ending =
        binary->find(memory->context, build->minor < 13 ? "_Py_IsFinalizing" : "Py_IsFinalizing", &size);
    build->has_known_layout = build->major == 3 && build->minor >= FIRST_MINOR &&
                              build->minor <= LAST_MINOR && (uint8_t)version >= RELEASE_CANDIDATE &&
                              loop_size >= SMALLEST_LOOP && has_known_objects(binary, build);
    return true;
}

// No symbol names the allocator, but it is the one variable that points to the function that maps arenas.
static bool divert_pool(const struct interpreter_mapping *mapping) {
    for (uint64_t *word = mapping->data; word + 3 <= mapping->data_end; word++) {
        if (word[1] != mapping->function || word[0] || !word[2]) continue;
        struct arena_allocator *allocator = (struct arena_allocator *)word;
        struct arena_refusal *refusal = allocator->context = mapping->memory;
        *refusal = (struct arena_refusal){allocator->allocate, mapping->size, mapping->return_address};
        word[1] = mapping->stub;
        return true;
    }
    return false;
}

const struct interpreter python_interpreter = {
    .language = "python",
    .name = "Python",
    .known_builds = "CPython 3.11 to 3.14, with the GIL and without tail calls",
    .identify = identify,
    .is_runtime = python_is_runtime,
    .find_object = python_find_object,
    .innermost = python_innermost,
    .caller = python_caller,
    .begins_loop = python_begins_loop,
    .identify_code = python_identify_code,
    .describe = python_describe,
    .find_line = python_find_line,
    .begins_object = python_begins_object,
    .divert_pool = divert_pool,
    .smallest_pool = 256 << 10,
    .pool_stub = "memq_refuse_arena",
};
