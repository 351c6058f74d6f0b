#include "memq/server/program/modules.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "memq/recording/run/run.h"
#include "memq/server/program/named_functions.h"
#include "memq/tables/names/allocator_roles.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/names/interpreter_builds.h"
#include "memq/tables/names/names.h"

static bool find_bias(const struct binary_info *info, const struct link_request *request, uint64_t *bias) {
    for (const struct binary_segment *segment = info->segments;
         segment < info->segments + info->segment_count; segment++) {
        if (!(segment->flags & PF_X) || request->offset < round_down(segment->file_offset, ARENA_PAGE) ||
            request->offset >= segment->file_offset + segment->file_size)
            continue;
        *bias = request->address - request->offset - (segment->address - segment->file_offset);
        return true;
    }
    return false;
}

static void describe_segments(const struct binary_info *info, struct link_module *layout) {
    layout->segment_count = min_u64(info->segment_count, LINK_MAX_SEGMENTS);
    for (uint32_t i = 0; i < layout->segment_count; i++) {
        const struct binary_segment *segment = &info->segments[i];
        layout->segments[i] =
            (struct link_segment){segment->address, segment->memory_size, segment->flags & PF_X};
    }
}

static struct link_range describe_range(const struct binary *binary, const struct binary_range *range) {
    struct link_range described = {
        .start = range->start, .end = range->end, .function = range->function, .kind = RANGE_STUB};
    if (range->kind == BINARY_RANGE_STUB) return described;
    described.entry = binary_function_entry(binary, range->function);
    described.kind = range->kind == BINARY_RANGE_MAIN  ? RANGE_ENTRY
                     : described.entry == range->start ? RANGE_ORPHAN_PART
                                                       : RANGE_PART;
    return described;
}

// A program may start thousands of processes, and each would wait for a dead debuginfod server again. So a
// server that has waited binds an abstract socket, named after the process tree, which the others look for.
static void share_stall(void) {
    static bool is_bound;
    if (is_bound || !getenv("DEBUGINFOD_URLS")) return;
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "memq-debuginfod-stalled-%" PRIu64,
             RUN->settings.tree_started_ns);
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0) return;
    if (binaries_search.has_stalled)
        is_bound = bind(fd, (struct sockaddr *)&name, sizeof name) == 0;
    else if (connect(fd, (struct sockaddr *)&name, sizeof name) == 0)
        binaries_search.has_stalled = true;
    if (!is_bound) close(fd);
}

static int add_binary(uint32_t module, int fd, const char *path) {
    share_stall();
    return binaries_add(module, fd, path);
}

static void mark_allocators(const struct binary *binary, struct link_module *layout) {
    struct allocator_roles roles;
    allocator_roles_find(binary, &roles);
    for (const struct allocator_entry *entry = roles.entries; entry < roles.entries + roles.count; entry++) {
        const struct binary_range *range = binary_range_at(binary, entry->address);
        if (range && range->start == entry->address)
            layout->ranges[range - binary_info(binary)->ranges].allocator = entry->role;
    }
}

struct link_module *modules_load(const struct link_request *request, const char *path, int fd, size_t *size) {
    int kept_fd = add_binary(request->subject, fd, path);
    if (kept_fd < 0) return NULL;
    struct binary *binary = binaries_of(request->subject);
    const struct binary_info *info = binary_info(binary);
    uint64_t bias;
    *size = sizeof(struct link_module) + info->range_count * sizeof(struct link_range);
    struct link_module *layout = find_bias(info, request, &bias) ? calloc(1, *size) : NULL;
    if (!layout) return NULL;
    *layout = (struct link_module){
        .bias = bias,
        .server_pid = getpid(),
        .server_fd = kept_fd,
        .is_runtime = info->is_runtime,
        .is_loader = info->is_runtime && !strncmp(basename(path), "ld", 2),
        .range_count = info->range_count,
        .function_count = info->function_count,
    };
    describe_segments(info, layout);
    for (size_t i = 0; i < info->range_count; i++)
        layout->ranges[i] = describe_range(binary, &info->ranges[i]);
    named_functions_mark(binary, layout);
    mark_allocators(binary, layout);
    interpreter_builds_find(binary, layout);
    return layout;
}

void modules_unload(uint32_t module) {
    names_lock();
    if (binaries_of(module)) binary_read_all(binaries_of(module));
    names_unlock();
}

static int open_if_same(const char *path, struct file_identity identity) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || is_same_file(binaries_identify(fd), identity)) return fd;
    close(fd);
    return -1;
}

// A file that has been deleted or replaced is still open in the server that first read it.
void modules_inherit(void) {
    binaries_search.extra_path = RUN->settings.extra_debuginfo_path;
    for (uint32_t id = 1; id < MODULE_COUNT; id++) {
        const struct module *module = &MODULES[id];
        char kept[sizeof "/proc/4294967295/fd/4294967295"];
        snprintf(kept, sizeof kept, "/proc/%d/fd/%d", module->server_pid, module->server_fd);
        int fd = open_if_same(module->path, module->identity);
        if (fd < 0) fd = open_if_same(kept, module->identity);
        if (fd >= 0) add_binary(id, fd, module->path);
    }
}
