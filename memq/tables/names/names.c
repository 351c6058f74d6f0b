#include "memq/tables/names/names.h"

#include <inttypes.h>
#include <pthread.h>
#include <sqlite3.h>
#include <string.h>

#include "memq/recording/accesses/basic_blocks.h"
#include "memq/recording/run/run.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/names/interpreter_builds.h"

struct names names;

static struct key_index place_index, declaration_index;
static uint32_t named_blocks = 1;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t unlocked = PTHREAD_COND_INITIALIZER;
static bool is_locked;

void names_lock(void) {
    pthread_mutex_lock(&mutex);
    while (is_locked) pthread_cond_wait(&unlocked, &mutex);
    is_locked = true;
    pthread_mutex_unlock(&mutex);
}

void names_unlock(void) {
    pthread_mutex_lock(&mutex);
    is_locked = false;
    pthread_cond_signal(&unlocked);
    pthread_mutex_unlock(&mutex);
}

// The strings are interned, so their addresses stand for them. Returns 0 when memory runs out.
static uint32_t intern_place(const char *function, const char *file, uint32_t line) {
    for (uint64_t key = hash_mix(hash_mix(hash_mix(0, (uintptr_t)function), (uintptr_t)file), line);; key++) {
        struct place *place = ARRAY_AT_KEY(&names.places, &place_index, key);
        if (!place) return 0;
        if (place == names.places.items) continue;
        if (!place->function) *place = (struct place){function, file, line};
        if (place->function == function && place->file == file && place->line == line)
            return place - names.places.items;
    }
}

static bool describe_function(const struct function *function, struct function_name *name) {
    const char *module = name->module = MODULES[function->module].path;
    struct binary *binary = binaries_of(function->module);
    if (function->kind == FUNCTION_INTERPRETED) {
        const struct interpreted_function *source = function->source;
        name->source = (struct binary_function){0,
                                                source->name,
                                                source->name,
                                                source->file,
                                                source->line,
                                                interpreter_owns_source(source->file, source->name)};
    } else if (binary && function->kind == FUNCTION_NAMED) {
        if (!binary_function(binary, function->index, &name->source)) return false;
        name->source.is_runtime |= !strcmp(name->source.name, "_start");
    } else {
        uint64_t start = module ? MODULES[function->module].bias : function->mapping;
        name->source.name = name->source.signature =
            sqlite3_mprintf("%s+0x%llx", module ? basename(module) : "anonymous", function->address - start);
    }
    return name->source.name && (name->bare_place = intern_place(name->source.name, NULL, 0));
}

// Code that no file describes has its function's name alone, in `bare`.
static size_t frames_at(uint32_t function, uint64_t address, struct binary_frame *bare,
                        const struct binary_frame **frames) {
    const struct function_name *name = &names.functions.items[function];
    struct binary *binary = binaries_of(FUNCTIONS[function].module);
    *bare = (struct binary_frame){.function = name->source.name, .is_runtime = name->source.is_runtime};
    *frames = bare;
    if (!binary || FUNCTIONS[function].kind != FUNCTION_NAMED || !binary_info(binary)->has_debug_info)
        return 1;
    return binary_frames(binary, address - MODULES[FUNCTIONS[function].module].bias, frames);
}

static bool note_declaration(const struct binary_frame *frame) {
    if (!frame->declared_line || frame->is_runtime) return true;
    uint64_t key = hash_mix(hash_mix(hash_mix(0, (uintptr_t)frame->function), (uintptr_t)frame->file),
                            frame->declared_line);
    struct place *place = ARRAY_AT_KEY(&names.inlined_functions, &declaration_index, key);
    if (place) *place = (struct place){frame->function, frame->file, frame->declared_line};
    return place;
}

static bool describe_instruction(uint32_t index, const struct binary_frame *frames, size_t count) {
    size_t own = 0;
    while (own < count && frames[own].is_runtime) own++;
    for (size_t i = own; i < count; i++)
        if (!note_declaration(&frames[i])) return false;
    if (own && own < count &&
        !(names.instruction_callers.items[index] =
              intern_place(frames[own].function, frames[own].file, frames[own].line)))
        return false;
    return (names.instruction_places.items[index] =
                intern_place(frames->function, frames->file, frames->line));
}

static bool describe_block(const struct basic_block *bb) {
    uint32_t end = bb->first_length + basic_block_length_count(bb);
    if (!ARRAY_EXTEND(&names.instruction_places, end) || !ARRAY_EXTEND(&names.instruction_callers, end))
        return false;
    uint64_t address = bb->address;
    for (uint32_t i = bb->first_length; i < end; i++) {
        struct binary_frame bare;
        const struct binary_frame *frames;
        size_t count = frames_at(bb->function, address, &bare, &frames);
        if (!count || !describe_instruction(i, frames, count)) return false;
        address += LENGTHS[i];
    }
    return true;
}

static bool is_named_allocator(const char *function) {
    const struct run_settings *settings = &RUN->settings;
    for (uint32_t i = 0; i < settings->allocator_pattern_count; i++)
        if (sqlite3_strglob(settings->allocator_patterns[i], function) == 0) return true;
    return false;
}

static bool is_pool_function(uint32_t function) { return FUNCTIONS[function].pool_role; }

// The program's own may be inlined, and then has only its name to show what it is.
static bool is_global_new(const char *function) {
    return !strcmp(function, "operator new") || !strcmp(function, "operator new[]");
}

// These are libc's or OpenMP's, but their caller decides how much they allocate.
static bool allocates_for_caller(const char *function) {
    static const char *const patterns[] = {"*strdup",    "*strndup",   "wcsdup",    "*reallocarray",
                                           "*asprintf*", "omp_*alloc", "GOMP_alloc"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (sqlite3_strglob(patterns[i], function) == 0) return true;
    return false;
}

// The libraries of C++ and Fortran allocate for their callers. The reserve for C++'s exceptions is the
// library's own, even when it is linked into the program.
static bool sizes_for_itself(const struct binary_info *info, const char *function) {
    if (!strcmp(function, "_GLOBAL__sub_I_eh_alloc.cc")) return true;
    if (!info || !info->is_runtime || allocates_for_caller(function)) return false;
    return !strstr(basename(info->path), "c++") && !strstr(basename(info->path), "fortran");
}

static bool describe_interpreted(const struct location *location, struct frame_span *span) {
    const struct binary_function *function = &names.functions.items[location->function].source;
    struct source_frame frame = {.place =
                                     intern_place(function->name, function->file, interpreted_line(location)),
                                 .language = interpreters[RUN->interpreter.build.id]->language,
                                 .is_runtime = function->is_runtime,
                                 .is_allocator = is_named_allocator(function->name)};
    *span = (struct frame_span){.first = names.frames.count, .count = 1};
    return frame.place && ARRAY_PUSH(&names.frames, frame);
}

static bool describe_location(const struct location *location, struct frame_span *span) {
    if (is_interpreted(location)) return describe_interpreted(location, span);
    const struct function_name *name = &names.functions.items[location->function];
    const struct binary_info *info = binaries_info(FUNCTIONS[location->function].module);
    struct binary_frame bare;
    const struct binary_frame *frames;
    *span = (struct frame_span){
        .first = names.frames.count,
        .count = frames_at(location->function, location->address, &bare, &frames),
        .is_main = !strcmp(name->source.name, "main"),
        .is_start_up = sqlite3_strglob("__libc_start_*", name->source.name) == 0,
    };
    if (!span->count || !ARRAY_EXTEND(&names.frames, span->first + span->count)) return false;
    bool is_in_allocator = FUNCTIONS[location->function].allocator.id || (info && info->is_vgpreload);
    bool is_in_libc = sizes_for_itself(info, name->source.name);
    bool is_in_interpreter = interpreter_owns_module(FUNCTIONS[location->function].module);
    for (uint32_t i = 0; i < span->count; i++) {
        struct source_frame *frame = &names.frames.items[span->first + i];
        *frame = (struct source_frame){
            .place = intern_place(frames[i].function, frames[i].file, frames[i].line),
            .module = name->module,
            .address = location->address,
            .language = "native",
            .inlined = frames[i].inlined,
            .is_interpreter =
                is_in_interpreter || interpreter_owns_source(frames[i].file, frames[i].function),
            .is_runtime = frames[i].is_runtime || (name->source.is_runtime && !frames[i].inlined),
            .is_in_libc = is_in_libc,
            .is_forwarder = location->is_jump && strstr(frames[i].function, "+0x"),
            .is_entry_point = (is_in_allocator && !frames[i].inlined) || is_global_new(frames[i].function),
        };
        frame->is_runtime |= frame->is_interpreter;
        frame->is_allocator = is_in_allocator || frame->is_entry_point ||
                              is_pool_function(location->function) || is_named_allocator(frames[i].function);
        if (!frame->place) return false;
    }
    return true;
}

bool names_describe(const struct location *location, struct frame_span *span) {
    static ARRAY(struct frame_span) spans;
    static struct key_index index;
    struct frame_span *known =
        ARRAY_AT_KEY(&spans, &index, hash_mix(hash_mix(0, location->address), location->function));
    if (!known || (!known->count && !describe_location(location, span))) return false;
    if (!known->count) *known = *span;
    *span = *known;
    return true;
}

// Blocks and locations refer to functions, which are therefore counted last.
struct code_extent names_code_extent(void) {
    struct code_extent extent = {.blocks = BASIC_BLOCK_COUNT, .locations = LOCATION_COUNT};
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    extent.functions = FUNCTION_COUNT;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return extent;
}

bool names_update(struct code_extent extent) {
    if (!ARRAY_EXTEND(&names.functions, 1) || !ARRAY_EXTEND(&names.locations, 1) ||
        !ARRAY_EXTEND(&names.frames, 1))
        return false;
    while (names.functions.count < extent.functions) {
        struct function_name name = {0};
        if (!describe_function(&FUNCTIONS[names.functions.count], &name) ||
            !ARRAY_PUSH(&names.functions, name))
            return false;
    }
    for (; named_blocks < extent.blocks; named_blocks++)
        if (!describe_block(&BASIC_BLOCKS[named_blocks])) return false;
    while (names.locations.count < extent.locations) {
        struct frame_span span;
        if (!describe_location(&LOCATIONS[names.locations.count], &span) ||
            !ARRAY_PUSH(&names.locations, span))
            return false;
    }
    return true;
}
