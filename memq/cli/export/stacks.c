#include "memq/cli/export/stacks.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <stdlib.h>

#include "memq/client/memory.h"

enum { ID, FUNCTION, FILE_PATH, LINE, MODULE, ADDRESS, INLINED, IS_ALLOCATOR, IS_RUNTIME };

static struct stack_frame read_frame(const struct picoql_value *row, const char *const *allocators) {
    struct stack_frame frame = {
        .function = text_of(row[FUNCTION]) ? text_of(row[FUNCTION]) : "???",
        .file = text_of(row[FILE_PATH]),
        .module = text_of(row[MODULE]),
        .line = integer_of(row[LINE]),
        .address = integer_of(row[ADDRESS]),
        .inlined = integer_of(row[INLINED]),
        .is_allocator = integer_of(row[IS_ALLOCATOR]),
        .is_runtime = integer_of(row[IS_RUNTIME]),
    };
    for (; allocators && *allocators; allocators++)
        frame.is_allocator |= sqlite3_strglob(*allocators, frame.function) == 0;
    return frame;
}

// An allocator may reach malloc through the runtime, as xstrdup does through strdup.
static size_t find_first_caller(const struct call_stack *stack, const struct stack_frame *frames) {
    size_t first = 0;
    for (size_t depth = 0; depth + 1 < stack->depth; depth++) {
        const struct stack_frame *frame = &frames[stack->frames[depth]];
        if (frame->is_allocator)
            first = depth + 1;
        else if (!frame->is_runtime)
            break;
    }
    return first;
}

static struct call_stack read_stack(const struct picoql_value *row, const struct picoql_result *frames) {
    const char *ids = text_of(*row) ? text_of(*row) : "";
    struct call_stack stack = {.frames = new_array(strlen(ids) / 2 + 1, sizeof(size_t)), .figures = row + 1};
    for (char *end; (ids = strpbrk(ids, "0123456789")); ids = end)
        stack.frames[stack.depth++] = find_row(frames, strtoll(ids, &end, 10));
    if (!stack.depth) stack.frames[stack.depth++] = frames->row_count;
    return stack;
}

void call_stacks_init(struct call_stacks *stacks, const struct export_job *job) {
    const struct picoql_result *frames = &job->results[0], *rows = &job->results[1];
    *stacks = (struct call_stacks){
        .frames = new_array(frames->row_count + 1, sizeof *stacks->frames),
        .frame_count = frames->row_count + 1,
        .items = new_array(rows->row_count, sizeof *stacks->items),
        .count = rows->row_count,
    };
    for (size_t i = 0; i < frames->row_count; i++)
        stacks->frames[i] = read_frame(picoql_result_row(frames, i), job->target.options.allocators);
    stacks->frames[frames->row_count].function = "???";
    for (size_t i = 0; i < rows->row_count; i++) {
        stacks->items[i] = read_stack(picoql_result_row(rows, i), frames);
        stacks->items[i].first_caller = find_first_caller(&stacks->items[i], stacks->frames);
    }
}

void call_stacks_deinit(struct call_stacks *stacks) {
    for (size_t i = 0; i < stacks->count; i++) free(stacks->items[i].frames);
    free(stacks->items);
    free(stacks->frames);
}

char *frame_description(const struct stack_frame *frame) {
    if (!frame->file)
        return new_text("0x%" PRIX64 ": %s (in %s)", frame->address, frame->function,
                        frame->module ? frame->module : "???");
    return new_text("0x%" PRIX64 ": %s (%s:%" PRId64 ")", frame->address, frame->function,
                    basename(frame->file), frame->line);
}
