#include "memq/native/collector/modules.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/common/array.h"
#include "memq/native/collector/program.h"
#include "memq/process/host.h"
#include "memq/process/link.h"
#include "memq/process/module_layout.h"
#include "memq/process/text.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/write/mappings.h"
#include "memq/recording/heap/write/objects.h"

struct area {
    uint64_t start, end, offset, inode;
    char access[5];
    const char *path;
};

struct loaded {
    struct link_module *layout;
    uint32_t *functions;  // ids, by the module's own index; 0 until needed
    struct area area;     // that announced it
    bool is_mapped, is_seen;
};

uint64_t modules_generation;

static ARRAY(struct loaded) by_id;
static struct ranges spans;  // of the modules now mapped, with their ids
static struct map anonymous, refused;
static uint32_t own_module;

static bool next_area(char **text, struct area *area) {
    char *line = strsep(text, "\n");
    int path = 0;
    if (!line || sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n", &area->start,
                        &area->end, area->access, &area->offset, &area->inode, &path) < 5)
        return false;
    char *deleted = strstr(line + path, " (deleted)");
    if (deleted) *deleted = '\0';
    area->path = line + path;
    return true;
}

// Only root may open a mapping's own file, which is the way to one that has been deleted or replaced.
static int open_file(const struct area *area, struct stat *status) {
    char *names[] = {host_format("map_files/%" PRIx64 "-%" PRIx64, area->start, area->end),
                     host_format("root%s", area->path), host_format("exe")};
    int found = -1;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int fd = found < 0 ? host_open_of_program(names[i]) : -1;
        if (fd >= 0 && fstat(fd, status) == 0 && S_ISREG(status->st_mode) &&
            (i < 2 || status->st_ino == area->inode))
            found = fd;
        else
            kernel_close(&fd);
        free(names[i]);
    }
    if (found < 0 && (found = open(area->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) >= 0) fstat(found, status);
    return found;
}

// Loading the same file at the same address revives its module.
static uint32_t find_or_add(const struct area *area) {
    struct stat status = {0};
    int fd = open_file(area, &status);
    if (fd < 0) return 0;
    struct file_identity identity = {status.st_dev, status.st_ino, status.st_size,
                                     nanoseconds(status.st_mtim.tv_sec, status.st_mtim.tv_nsec)};
    uint32_t id = MODULE_COUNT - 1;
    while (id && (by_id.items[id].area.start != area->start || !is_same_file(MODULES[id].identity, identity)))
        id--;
    struct link_module *layout =
        id ? NULL : module_layout_ask(fd, area->path, identity, area->start, area->offset);
    close(fd);
    if (!layout) return id;
    if (!ARRAY_EXTEND(&by_id, MODULE_COUNT)) host_out_of_memory(sizeof *by_id.items);
    by_id.items[MODULE_COUNT - 1] =
        (struct loaded){.layout = layout,
                        .functions = host_allocate(layout->function_count * sizeof(uint32_t)),
                        .area = *area};
    return MODULE_COUNT - 1;
}

void modules_announce_interpreter(void) {
    const struct running_interpreter *running = &RUN->interpreter;
    struct interpreter_build build = running->build;
    uint64_t bias = MODULES[running->module].bias;
    shared_store(channel->interpreter.id, INTERPRETER_NONE);
    if (!build.has_known_layout || !build.find_thread || !build.is_ending ||
        !by_id.items[running->module].is_mapped)
        return;
    build.id = INTERPRETER_NONE;
    build.find_thread += bias;
    build.is_ending += bias;
    channel->interpreter = build;
    shared_store(channel->interpreter.id, running->build.id);
}

// An extension may bring a second copy of the interpreter along, which then does not run. Its own pools are
// left as they are, like any allocator.
static void note_interpreter(uint32_t id) {
    struct running_interpreter *running = &RUN->interpreter;
    if (!by_id.items[id].layout->interpreter.id ||
        (running->module != id && by_id.items[running->module].is_mapped))
        return;
    const char *allocator = text_of_variable("PYTHONMALLOC");
    *running =
        (struct running_interpreter){.build = by_id.items[id].layout->interpreter,
                                     .module = id,
                                     .has_unseen_objects = !allocator || !option_skip(allocator, "malloc")};
    running->has_run = !running->build.has_known_layout;
    modules_announce_interpreter();
}

// A file that the program has mapped itself stays a mapping. The preloaded library's data are not the
// program's.
static void load(struct heap_event at, const struct area *area) {
    uint64_t key = hash_mix(area->start, area->inode) | 1;
    uint32_t id = map_get(&refused, key) ? 0 : find_or_add(area);
    if (!id) {
        *map_at(&refused, key) = true;
        return;
    }
    struct loaded *loaded = &by_id.items[id];
    loaded->is_mapped = loaded->is_seen = true;
    ranges_paint(&spans, MODULES[id].start, MODULES[id].end, id);
    if (channel->library - MODULES[id].start < MODULES[id].end - MODULES[id].start) own_module = id;
    if (id == own_module || address_map_find(OBJECT_MMAP, area->start)) return;
    note_interpreter(id);
    const struct link_module *layout = loaded->layout;
    for (const struct link_segment *segment = layout->segments;
         segment < layout->segments + layout->segment_count; segment++)
        if (segment->size)
            object_extras(mappings_add_segment(at, segment->start + layout->bias, segment->size))->name =
                MODULES[id].path;
}

static void unload(struct heap_event at, uint32_t id) {
    by_id.items[id].is_mapped = false;
    modules_generation++;
    if (id == RUN->interpreter.module) modules_announce_interpreter();
    ranges_erase(&spans, MODULES[id].start, MODULES[id].end);
    mappings_end_segments(at, MODULES[id].start, MODULES[id].end);
    free(link_ask((struct link_request){.verb = LINK_UNLOAD, .subject = id}, NULL, -1).body);
}

// The loader keeps its tables there, and the main thread's variables. An area may begin in a module's bss.
static void add_loader_memory(struct heap_event at, const struct area *area) {
    const struct range *module = ranges_find(&spans, area->start);
    uint64_t start = module ? module->end : area->start;
    if (*area->path || strcmp(area->access, "rw-p") != 0 || start >= area->end) return;
    object_extras(mappings_add_segment(at, start, area->end - start))->name =
        objects_intern("[loader]", strlen("[loader]"));
}

void modules_update(struct heap_event at, char *maps, bool is_start) {
    ARRAY(struct area) areas = {0};
    struct area area;
    for (char *rest = maps; next_area(&rest, &area);)
        if ((is_start || area.access[2] == 'x') && !ARRAY_PUSH(&areas, area)) host_out_of_memory(sizeof area);
    for (size_t id = 1; id < by_id.count; id++)
        by_id.items[id].is_seen = !areas.count;  // The program is gone.
    for (size_t i = 0; i < areas.count; i++) {
        const struct range *known = ranges_find(&spans, areas.items[i].start);
        if (known && by_id.items[known->value].area.inode == areas.items[i].inode)
            by_id.items[known->value].is_seen = true;
    }
    for (size_t id = 1; id < by_id.count; id++)
        if (by_id.items[id].is_mapped && !by_id.items[id].is_seen) unload(at, id);
    for (const struct area *each = areas.items; each < areas.items + areas.count; each++)
        if (each->access[2] == 'x' && *each->path == '/' && !ranges_find(&spans, each->start)) load(at, each);
    for (size_t i = 0; is_start && i < areas.count; i++) add_loader_memory(at, &areas.items[i]);
    free(areas.items);
    free(maps);
}

struct code_part modules_part_at(uint64_t address) {
    const struct range *mapped = ranges_find(&spans, address);
    const struct link_module *layout = mapped ? by_id.items[mapped->value].layout : NULL;
    const struct link_range *range = layout ? module_layout_range_at(layout, address - layout->bias) : NULL;
    if (!range) return (struct code_part){0};
    return (struct code_part){range->start + layout->bias, range->end + layout->bias,
                              range->entry + layout->bias, mapped->value, range};
}

uint32_t modules_function_at(uint64_t address) {
    struct code_part part = modules_part_at(address);
    if (!part.range || part.range->kind == RANGE_STUB) {
        const struct object *holder = address_map_innermost(address);
        uint64_t *id = map_at(&anonymous, address | 1ULL << 63);
        if (!*id)
            *id = code_add_function(&(struct function){.kind = FUNCTION_ANONYMOUS,
                                                       .address = address,
                                                       .mapping = holder ? object_address(holder) : 0});
        return *id;
    }
    uint32_t *id = &by_id.items[part.module].functions[part.range->function];
    if (*id) return *id;
    const struct link_range *first = modules_part_at(part.entry).range;
    return *id = code_add_function(&(struct function){.address = part.entry,
                                                      .module = part.module,
                                                      .index = part.range->function,
                                                      .allocator = (first ? first : part.range)->allocator});
}

bool modules_is_own(uint32_t module) { return module && module == own_module; }
