// A thread's Python frames, with their names and lines.
#include "memq/interpreters/python/layouts.h"
#include "memq/interpreters/python/python.h"

#define FIELD(type, address, offset) (*(const type *)((address) + (offset)))
#define WORD(address, offset) FIELD(uint64_t, address, offset)

static uint64_t code_of(const struct python_layout *layout, uint64_t frame) {
    return WORD(frame, layout->f_executable) & ~(uint64_t)STACKREF_TAGS;
}

// Tracebacks leave these out too: the marks of calls from C, and since 3.13 the one that checks what __init__
// returned.
static inline bool is_hidden(const struct python_layout *layout, uint64_t frame) {
    if (FIELD(uint8_t, frame, layout->owner) >= FIRST_HIDDEN_OWNER) return true;
    uint64_t code = code_of(layout, frame);
    return !code || (!FIELD(int32_t, code, layout->co_firstlineno) &&
                     WORD(code, CO_FILENAME) == WORD(code, CO_QUALNAME));
}

static inline struct interpreter_frame first_shown(const struct python_layout *layout, uint64_t frame) {
    while (frame && is_hidden(layout, frame)) frame = WORD(frame, layout->previous);
    return (struct interpreter_frame){frame, frame ? WORD(frame, INSTR_PTR) : 0};
}

struct interpreter_frame python_innermost(const struct interpreter_build *build, uint64_t thread) {
    const struct python_layout *layout = python_layout(build);
    return first_shown(layout,
                       WORD(layout->cframe ? WORD(thread, layout->cframe) : thread, layout->current_frame));
}

struct interpreter_frame python_caller(const struct interpreter_build *build, uint64_t frame) {
    const struct python_layout *layout = python_layout(build);
    return first_shown(layout, WORD(frame, layout->previous));
}

bool python_begins_loop(const struct interpreter_build *build, uint64_t frame) {
    const struct python_layout *layout = python_layout(build);
    if (build->minor == 11) return FIELD(bool, frame, IS_ENTRY_3_11);
    while ((frame = WORD(frame, layout->previous)) && is_hidden(layout, frame))
        if (FIELD(uint8_t, frame, layout->owner) >= FIRST_HIDDEN_OWNER) return true;
    return !frame;
}

uint64_t python_identify_code(const struct interpreter_build *build, uint64_t frame) {
    const struct python_layout *layout = python_layout(build);
    uint64_t code = code_of(layout, frame), file = WORD(code, CO_FILENAME), lines = WORD(code, CO_LINETABLE),
             hash = 0;
    const uint64_t parts[] = {file,
                              WORD(file, OB_SIZE),
                              WORD(code, CO_QUALNAME),
                              lines,
                              WORD(lines, OB_SIZE),
                              WORD(code, OB_SIZE),
                              FIELD(uint32_t, code, layout->co_firstlineno)};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) hash = hash * 0x100000001b3 + parts[i];
    return hash;
}

// Python keeps the bytes of a path that are not UTF-8 as surrogates from U+DC80 on.
static char *append_character(char *text, uint32_t character) {
    if (!character || (character >= 0xd800 && character < 0xe000)) {
        *text++ = (char)(character >= 0xdc80 && character < 0xdd00 ? character - 0xdc00 : '?');
        return text;
    }
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    *text++ = (char)((more ? 0xff80 >> more : 0) | character >> 6 * more);
    while (more--) *text++ = (char)(0x80 | (character >> 6 * more & 0x3f));
    return text;
}

static void copy_string(const struct python_layout *layout, uint64_t string, char *text, size_t size) {
    enum { LONGEST_CHARACTER = 4 };
    uint8_t state = FIELD(uint8_t, string, UNICODE_STATE), width = state >> UNICODE_KIND_SHIFT & 7;
    uint64_t data = !(state & UNICODE_COMPACT) ? WORD(string, layout->compact_size)
                    : state & UNICODE_ASCII    ? string + layout->ascii_size
                                               : string + layout->compact_size;
    const char *last = text + size - 1 - LONGEST_CHARACTER;
    for (uint64_t i = 0; data && i < WORD(string, OB_SIZE) && text <= last; i++)
        text = append_character(text, width == 1   ? FIELD(uint8_t, data, i)
                                      : width == 2 ? FIELD(uint16_t, data, 2 * i)
                                                   : FIELD(uint32_t, data, 4 * i));
    *text = '\0';
}

void python_describe(const struct interpreter_build *build, uint64_t frame,
                     struct interpreter_function *function) {
    const struct python_layout *layout = python_layout(build);
    uint64_t code = code_of(layout, frame);
    copy_string(layout, WORD(code, CO_QUALNAME), function->name, sizeof function->name);
    copy_string(layout, WORD(code, CO_FILENAME), function->file, sizeof function->file);
    function->line = FIELD(int32_t, code, layout->co_firstlineno);
    function->is_importer = python_is_importer(function->file);
}

// An entry of co_linetable begins with the only byte that has its top bit set. Four bits of that give the
// entry's form, and three the number of two-byte code units that it covers, less one.
enum { ENTRY_START = 0x80, FORM_ONE_LINE = 10, FORM_NO_COLUMNS = 13, FORM_NO_LINE = 15 };

static int32_t line_step(const uint8_t *entry, const uint8_t *end) {
    enum { CHUNK_BITS = 6, CONTINUES = 1 << CHUNK_BITS };
    int form = *entry >> 3 & 15;
    if (form < FORM_ONE_LINE || form == FORM_NO_LINE) return 0;
    if (form < FORM_NO_COLUMNS) return form - FORM_ONE_LINE;
    uint32_t value = 0;
    for (int shift = 0; ++entry < end && shift < 32; shift += CHUNK_BITS) {
        value |= (uint32_t)(*entry % CONTINUES) << shift;
        if (!(*entry & CONTINUES)) break;
    }
    return value & 1 ? -(int32_t)(value >> 1) : (int32_t)(value >> 1);
}

void python_find_line(const struct interpreter_build *build, struct interpreter_frame frame,
                      struct interpreter_line *line) {
    const struct python_layout *layout = python_layout(build);
    uint64_t code = code_of(layout, frame.address), first = code + layout->co_code_adaptive;
    uint64_t unit = frame.instruction > first ? (frame.instruction - first) / 2 : 0;
    uint64_t bytes = WORD(code, CO_LINETABLE);
    const uint8_t *table = (const uint8_t *)(bytes + OB_SVAL), *end = table + WORD(bytes, OB_SIZE);
    int32_t first_line = FIELD(int32_t, code, layout->co_firstlineno);
    if (!line->next_entry || unit < line->start) *line = (struct interpreter_line){.running = first_line};
    for (const uint8_t *entry = table + line->next_entry; entry < end && unit >= line->end;) {
        line->running = (int32_t)((uint32_t)line->running + line_step(entry, end));
        if (line->running > line->highest) line->highest = line->running, line->rank++;
        line->start = line->end;
        line->end += (*entry & 7) + 1;
        do entry++;
        while (entry < end && !(*entry & ENTRY_START));
        line->next_entry = entry - table;
    }
    line->number = line->running > 0 ? line->running : first_line;
}
