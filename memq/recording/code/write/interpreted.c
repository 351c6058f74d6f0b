#include "memq/recording/code/write/interpreted.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/run/run.h"

enum { CACHE_SIZE = 1 << 15 };

static struct cached_location {
    uint64_t instruction, serial;
    uint32_t location;
} cache[CACHE_SIZE];

static struct map functions;  // by a hash of name, file and line

static size_t hash_text(uint64_t *hash, const char *text) {
    size_t length = 0;
    do *hash = hash_mix(*hash, (unsigned char)text[length]);
    while (text[length++]);
    return length - 1;
}

// Code that is compiled again and again from one text is one function.
uint32_t interpreted_function_id(const struct interpreter_function *found) {
    uint64_t hash = found->line;
    size_t name_length = hash_text(&hash, found->name), file_length = hash_text(&hash, found->file);
    uint64_t *id = map_at(&functions, hash | 1);
    if (*id) return *id;
    struct interpreted_function *source = arena_allocate(sizeof *source);
    *source = (struct interpreted_function){
        .name = arena_text(found->name, name_length),
        .file = arena_text(found->file, file_length),
        .line = found->line,
        .is_importer = found->is_importer,
        .is_runtime = interpreters[RUN->interpreter.build.id]->is_runtime(found->file, found->name),
    };
    return *id = code_add_function(&(struct function){.kind = FUNCTION_INTERPRETED, .source = source});
}

static uint32_t function_of(const struct interpreter_build *build, uint64_t frame) {
    struct interpreter_function found;
    interpreters[build->id]->describe(build, frame, &found);
    return interpreted_function_id(&found);
}

uint32_t interpreted_line_location(uint32_t function, const struct interpreter_line *line) {
    return code_location((uint64_t)line->rank << 32 | line->number, function, false);
}

static __attribute__((noinline)) uint32_t find_location(struct interpreter_frame frame,
                                                        struct interpreted_cursor *cursor) {
    const struct interpreter_build *build = &RUN->interpreter.build;
    if (!cursor->function) cursor->function = function_of(build, frame.address);
    interpreters[build->id]->find_line(build, frame, &cursor->line);
    return interpreted_line_location(cursor->function, &cursor->line);
}

// The interpreter's machine code, or a part of its importer.
static bool is_machinery(const struct function *function) {
    return function->kind == FUNCTION_INTERPRETED ? function->source->is_importer
                                                  : function->module == RUN->interpreter.module;
}

bool interpreted_import_keeps(uint32_t location, uint32_t outer_location) {
    if (!is_machinery(&FUNCTIONS[LOCATIONS[location].function])) return true;
    return !is_interpreted(&LOCATIONS[location]) &&
           !is_machinery(&FUNCTIONS[LOCATIONS[outer_location].function]);
}

static bool is_importer(uint32_t location) {
    const struct function *function = &FUNCTIONS[LOCATIONS[location].function];
    return function->kind == FUNCTION_INTERPRETED && function->source->is_importer;
}

uint32_t interpreted_import_stack(const uint32_t *all, uint32_t count) {
    uint32_t next = 1, locations[IMPORT_MAX_INNER_CALLS] = {all[0]};
    while (next < count && !is_importer(all[next])) next++;
    if (next == count || !FUNCTIONS[LOCATIONS[all[0]].function].allocator.id) return 0;
    struct stack key = {.locations = locations, .depth = 1, .outer = PATH_EMPTY, .is_import = true};
    for (next = 1; next < count && !is_interpreted(&LOCATIONS[locations[key.depth - 1]]); next++) {
        if (!interpreted_import_keeps(all[next], next + 1 < count ? all[next + 1] : 0)) continue;
        if (key.depth == IMPORT_MAX_INNER_CALLS) return 0;
        locations[key.depth++] = all[next];
    }
    for (uint32_t outer = 0; count-- > next; outer = all[count])
        if (interpreted_import_keeps(all[count], outer))
            key.outer = stacks_extend_path(key.outer, all[count]);
    return stacks_intern(&key);
}

uint32_t interpreted_location(struct interpreter_frame frame, struct interpreted_cursor *cursor) {
    struct cached_location *cached = &cache[frame.instruction / 2 % CACHE_SIZE];
    if (unlikely(cached->instruction != frame.instruction || cached->serial != cursor->serial ||
                 !cursor->serial))
        *cached = (struct cached_location){frame.instruction, cursor->serial, find_location(frame, cursor)};
    cursor->function = LOCATIONS[cached->location].function;
    return cached->location;
}
