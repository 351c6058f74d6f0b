#include "memq/native/collector/events.h"

#include "memq/native/collector/options.h"
#include "memq/native/collector/program.h"
#include "memq/native/collector/stacks.h"
#include "memq/native/collector/threads.h"
#include "memq/process/host.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/code/write/interpreted.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/write/mappings.h"
#include "memq/recording/heap/write/objects.h"
#include "memq/recording/heap/write/timeline.h"

static void add_data(struct source *source, const struct event *event) {
    size_t start = source->data.count, size = min_u64(event->extra, 2 * sizeof event->address);
    if (start + size > MAX_DATA_BYTES) return;
    if (!ARRAY_EXTEND(&source->data, start + size)) host_out_of_memory(size);
    memcpy(source->data.items + start, (uint64_t[]){event->address, event->size}, size);
}

static const char *text_of(const struct source *source) {
    return objects_intern(source->data.items, source->data.count);
}

static void add_line(struct source *source, const struct event *event) {
    static struct interpreter_function function;
    if (!source->data.count || source->data.items[source->data.count - 1]) return;
    const char *name = source->data.items, *file = name + min_u64(strlen(name) + 1, source->data.count - 1);
    snprintf(function.name, sizeof function.name, "%s", name);
    snprintf(function.file, sizeof function.file, "%s", file);
    function.line = event->extra;
    function.is_importer = event->flags & EVENT_IS_IMPORTER;
    source->lines[event->stack % CACHED_STACKS] =
        interpreted_line_location(interpreted_function_id(&function),
                                  &(struct interpreter_line){.number = event->address, .rank = event->size});
    RUN->interpreter.has_run = true;
}

static void add_interpreted(struct source *source, const struct event *event) {
    struct interpreted_frame frame = {source->lines[event->stack % CACHED_STACKS],
                                      event->flags & EVENT_BEGINS_LOOP};
    if (frame.location && source->interpreted.count < MAX_FRAMES && !ARRAY_PUSH(&source->interpreted, frame))
        host_out_of_memory(sizeof frame);
}

static void add_stack(struct source *source, const struct event *event) {
    size_t count = source->data.count / sizeof(uint64_t);
    if (count)
        source->stacks[event->stack % CACHED_STACKS] = stacks_from_frames(
            (const uint64_t *)source->data.items, count, &source->interpreted, event->flags & EVENT_IS_CUT);
    source->interpreted.count = 0;
}

static void unmap(struct heap_event at, struct span span) {
    mappings_unmap(at, span.start, round_up(span.end, CHANNEL_PAGE));
}

static void begin_remap(struct source *source, const struct event *event) {
    const struct object *old = address_map_find(OBJECT_MMAP, event->address);
    source->remapping = (struct span){event->address, event->address + event->size};
    source->remapping_id = old ? old->id : 0;
}

// Another thread may have mapped the old range since the kernel took it.
static void remap(struct heap_event at, const struct source *source, const struct event *event) {
    const struct object *old = address_map_with_id(source->remapping_id, source->remapping.start);
    const struct extras *extras = old ? object_find_extras(old) : NULL;
    const char *name = extras ? extras->name : NULL;
    if (old && !(event->flags & EVENT_KEEPS_OLD)) unmap(at, source->remapping);
    struct object *mapping = mappings_map(at, event->address, event->size, source->remapping_id);
    if (name) object_extras(mapping)->name = name;
}

static void label(const struct source *source, const struct event *event) {
    struct object *object = address_map_innermost(event->address);
    if (!object) object = blocks_around(event->address);
    if (object && event->kind == EVENT_NAME)
        object_extras(object)->name = text_of(source);
    else if (object && is_real_site(object->site_id))
        SITES[object->site_id].type = text_of(source);
}

void events_note_child(void) {
    RUN->notices |= options.traces_children ? NOTICE_CHILDREN : NOTICE_CHILDREN_UNTRACED;
    RUN->children++;
}

static __attribute__((noinline)) void record_other(struct heap_event at, struct source *source,
                                                   const struct event *event) {
    struct object *mapping;
    switch (event->kind) {
    case EVENT_DATA: add_data(source, event); return;
    case EVENT_REQUEST:
        source->is_asking = true;
        source->request = *event;
        return;
    case EVENT_LINE: add_line(source, event); break;
    case EVENT_INTERPRETED: add_interpreted(source, event); break;
    case EVENT_STACK: add_stack(source, event); break;
    case EVENT_NOT_MOVED: blocks_cancel_move(&source->moving); break;
    case EVENT_MAP:
        mapping = mappings_map(at, event->address, event->size, 0);
        if (source->data.count) object_extras(mapping)->name = text_of(source);
        break;
    case EVENT_UNMAP: unmap(at, (struct span){event->address, event->address + event->size}); break;
    case EVENT_REMAPPING: begin_remap(source, event); break;
    case EVENT_REMAP: remap(at, source, event); break;
    case EVENT_THREAD_BORN: threads_add(source); break;
    case EVENT_THREAD_RUNS: threads_note_start(source); break;
    case EVENT_THREAD_ENDS: threads_note_ending(source, !event->address); break;
    case EVENT_NAME:
    case EVENT_TYPE: label(source, event); break;
    case EVENT_PHASE: timeline_begin_phase(text_of(source), at.time, &(struct counts){0}); break;
    case EVENT_CHILD: events_note_child(); break;
    default: break;
    }
    source->data.count = 0;
}

// The program can write over its rings, so an event that lacks its stack is passed over.
void events_record(struct source *source, const struct event *event) {
    struct heap_event at = {NOW->clock, source->thread, source->stacks[event->stack % CACHED_STACKS]};
    bool makes_object = event->kind == EVENT_ALLOCATE || event->kind == EVENT_MAP ||
                        event->kind == EVENT_REMAP || (event->kind == EVENT_REALLOCATE && event->address);
    if (unlikely(makes_object &&
                 (!at.stack || !event->address || (event->address | event->size) >= USER_ADDRESS_LIMIT)))
        return;
    switch (event->kind) {
    case EVENT_ALLOCATE: blocks_allocate(at, event); break;
    case EVENT_FREE: blocks_free(at, event); break;
    case EVENT_MOVING: blocks_begin_move(&source->moving, event); break;
    case EVENT_REALLOCATE: blocks_end_move(at, &source->moving, event); break;
    default: record_other(at, source, event);
    }
}
