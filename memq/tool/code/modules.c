#include "memq/tool/code/modules.h"

#include "memq/arch/arch.h"
#include "memq/process/link.h"
#include "memq/process/module_layout.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/calls/calls.h"
#include "memq/recording/calls/write/backtrace.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/write/mappings.h"
#include "memq/recording/heap/write/objects.h"
#include "memq/recording/run/run.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/code/interception.h"
#include "memq/tool/code/interpreter.h"
#include "memq/tool/valgrind/core_private.h"

// What the tool keeps of a module, beside its record in the arena.
struct loaded {
    struct link_module *layout;  // NULL if the server could not read the file
    uint32_t *functions;         // ids, by the module's own index; 0 until needed
    uint64_t address, offset;    // of the mapping that announced it
    bool has_allocator;
};

static XArray *loaded_by_id;
static struct ranges code, spans;  // of the modules now mapped, with their ids
static struct ranges anonymous;    // functions, from their entry to the end of their mapping
static struct map stubs;

static struct loaded *loaded_module(uint32_t id) { return VG_(indexXA)(loaded_by_id, id); }

static struct file_identity identify(int fd) {
    struct vg_stat status = {0};
    VG_(fstat)(fd, &status);
    return (struct file_identity){status.dev, status.ino, status.size,
                                  nanoseconds(status.mtime, status.mtime_nsec)};
}

static uint32_t find_module(struct file_identity identity, uint64_t address, uint64_t offset) {
    for (uint32_t id = MODULE_COUNT - 1; id; id--)
        if (loaded_module(id)->address == address && loaded_module(id)->offset == offset &&
            is_same_file(MODULES[id].identity, identity))
            return id;
    return 0;
}

static uint32_t add_module(int fd, const HChar *path, struct file_identity identity, uint64_t address,
                           uint64_t offset) {
    struct loaded loaded = {.layout = module_layout_ask(fd, path, identity, address, offset),
                            .address = address,
                            .offset = offset};
    if (!loaded.layout) return 0;
    loaded.functions =
        VG_(calloc)("memq.modules", loaded.layout->function_count + 1, sizeof *loaded.functions);
    VG_(addToXA)(loaded_by_id, &loaded);
    return MODULE_COUNT - 1;
}

static void add_segments(uint32_t id, bool has_data) {
    const struct link_module *layout = loaded_module(id)->layout;
    ranges_paint(&spans, MODULES[id].start, MODULES[id].end, id);
    for (const struct link_segment *segment = layout->segments;
         segment < layout->segments + layout->segment_count; segment++) {
        uint64_t start = segment->start + layout->bias;
        if (segment->is_executable) ranges_paint(&code, start, start + segment->size, id);
        if (has_data && segment->size)
            object_extras(mappings_add_segment(event_now(), start, segment->size))->name = MODULES[id].path;
    }
    if (has_data) ANALYSES_CALL(on_module, id, true);
}

static void add_allocators(struct loaded *loaded) {
    const struct link_module *layout = loaded->layout;
    for (const struct link_range *range = layout->ranges; range < layout->ranges + layout->range_count;
         range++) {
        if (range->allocator.id) interception_add(range->allocator, range->start + layout->bias);
        loaded->has_allocator |= range->allocator.id;
        if (range->pool_role && range->pool_role != POOL_ROLE_HELPER)
            RUN->settings.pool_functions[range->pool_role - 1].is_found = true;
    }
    for (uint32_t i = 0; i < RUN->settings.pool_function_count; i++) {
        struct pool_function *function = &RUN->settings.pool_functions[i];
        if (layout->pool_variables[i]) function->variable_address = layout->pool_variables[i] + layout->bias;
        function->has_clone |= layout->cloned_pool_functions >> i & 1;
    }
}

void modules_load(int fd, const HChar *path, uint64_t address, uint64_t offset, bool has_data) {
    if (!loaded_by_id) {
        loaded_by_id = VG_(newXA)(VG_(malloc), "memq.modules", VG_(free), sizeof(struct loaded));
        VG_(addToXA)(loaded_by_id, &(struct loaded){0});
    }
    struct file_identity identity = identify(fd);
    const struct range *known = ranges_find(&spans, address);
    if (known && is_same_file(MODULES[known->value].identity, identity)) return;
    uint32_t id = find_module(identity, address, offset);
    if (!id) id = add_module(fd, path, identity, address, offset);
    if (!id) return;
    add_segments(id, has_data);
    add_allocators(loaded_module(id));
    interpreter_add_module(id, loaded_module(id)->layout);
}

void modules_unload(uint64_t start, uint64_t end) {
    for (const struct range *range; (range = ranges_ceiling(&anonymous, start)) && range->start < end;)
        ranges_remove(&anonymous, range->start);
    for (const struct range *range; (range = ranges_ceiling(&code, start)) && range->end <= end;) {
        uint32_t id = range->value;
        ranges_remove(&code, range->start);
        ranges_erase(&spans, MODULES[id].start, MODULES[id].end);
        ANALYSES_CALL(on_module, id, false);
        // Valgrind files the translation of a replaced function under its stub, and would keep it.
        if (loaded_module(id)->has_allocator) core_outdate_translations();
        VG_(free)(link_ask((struct link_request){.verb = LINK_UNLOAD, .subject = id}, NULL, -1).body);
    }
}

struct allocator_role modules_role_at(uint64_t address) {
    const struct range *mapped = ranges_find(&code, address);
    const struct loaded *loaded = mapped ? loaded_module(mapped->value) : NULL;
    if (!loaded || !loaded->has_allocator) return (struct allocator_role){0};
    const struct link_range *range = module_layout_range_at(loaded->layout, address - loaded->layout->bias);
    return range && range->start + loaded->layout->bias == address ? range->allocator
                                                                   : (struct allocator_role){0};
}

static struct code_range described_at(uint64_t address, uint32_t adopter) {
    const struct range *mapped = ranges_find(&code, address);
    const struct loaded *loaded = mapped ? loaded_module(mapped->value) : NULL;
    const struct link_range *part =
        loaded ? module_layout_range_at(loaded->layout, address - loaded->layout->bias) : NULL;
    if (!part) return (struct code_range){0};

    uint64_t bias = loaded->layout->bias;
    struct code_range range = {
        .end = part->end + bias, .is_described = true, .is_stub = part->kind == RANGE_STUB};
    if (range.is_stub) return range;
    uint32_t *id = &loaded->functions[part->function];
    if (!*id && part->kind == RANGE_ORPHAN_PART && FUNCTIONS[adopter].module == mapped->value) *id = adopter;
    if (!*id)
        *id = code_add_function(&(struct function){.address = part->entry + bias,
                                                   .module = mapped->value,
                                                   .index = part->function,
                                                   .allocator = modules_role_at(part->entry + bias)});
    range.function = *id;
    if (part->toggles) FUNCTIONS[*id].toggles = true;
    if (part->pool_role) FUNCTIONS[*id].pool_role = part->pool_role;
    range.is_entry = part->kind == RANGE_ENTRY && address == part->start + bias;
    range.is_orphan = part->kind == RANGE_ORPHAN_PART && FUNCTIONS[*id].index == part->function;
    range.pauses = part->pauses && range.is_entry;
    return range;
}

static struct code_range anonymous_at(uint64_t address) {
    const struct range *range = ranges_find(&anonymous, address);
    if (!range) return (struct code_range){0};
    const struct range *next = ranges_ceiling(&anonymous, address + 1);
    return (struct code_range){.function = range->value,
                               .end = next ? min_u64(next->start, range->end) : range->end,
                               .is_entry = range->start == address};
}

struct code_range modules_code_at(uint64_t address, bool is_called) {
    // A part that is reached through a table, or by an exception, belongs to the function that is open.
    const struct edge *open = is_called ? NULL : CALLS->top->edge;
    struct code_range range = described_at(address, open ? open->callee - FUNCTIONS : 0);
    // Code with neither symbols nor unwind tables is one range, which calls enter in many places.
    range.is_entry |= is_called && range.function;
    if (range.is_described) return range;
    range = anonymous_at(address);
    if (range.is_entry || (range.function && !is_called)) return range;

    const NSegment *segment = VG_(am_find_nsegment)(address);
    const struct object *holder = address_map_innermost(address);
    uint64_t start = holder ? object_address(holder) : segment ? segment->start : address;
    uint64_t end = holder ? holder->end : segment ? segment->end + 1 : address;
    uint32_t id = code_add_function(
        &(struct function){.kind = FUNCTION_ANONYMOUS, .address = address, .mapping = start});
    ranges_insert(&anonymous, address, max_u64(end, address + 1), id);
    return anonymous_at(address);
}

struct code_range modules_target_at(uint64_t address, uint32_t function) {
    struct code_range range = described_at(address, function);
    return range.is_described ? range : anonymous_at(address);
}

uint32_t modules_stub_at(uint64_t address) {
    uint32_t module = ranges_find(&code, address)->value;
    uint64_t *id = map_at(&stubs, module * USER_ADDRESS_LIMIT + address);
    if (!*id)
        *id = code_add_function(
            &(struct function){.kind = FUNCTION_STUB, .address = address, .module = module});
    return *id;
}

static const struct link_module *layout_of(uint32_t function) {
    uint32_t module = FUNCTIONS[function].module;
    return module ? loaded_module(module)->layout : NULL;
}

bool modules_is_runtime(uint32_t function) { return layout_of(function) && layout_of(function)->is_runtime; }

bool modules_is_loader(uint32_t function) { return layout_of(function) && layout_of(function)->is_loader; }

bool modules_spans(uint64_t address) { return ranges_find(&spans, address); }
