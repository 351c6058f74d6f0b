#include "memq/process/module_layout.h"

#include "memq/process/link.h"
#include "memq/process/text.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/run/run.h"

static void set_bounds(struct module *module, const struct link_module *layout) {
    module->bias = layout->bias;
    module->server_pid = layout->server_pid;
    module->server_fd = layout->server_fd;
    module->start = UINT64_MAX;
    for (const struct link_segment *segment = layout->segments;
         segment < layout->segments + layout->segment_count; segment++) {
        module->start = min_u64(module->start, round_down(segment->start + layout->bias, ARENA_PAGE));
        module->end =
            max_u64(module->end, round_up(segment->start + segment->size + layout->bias, ARENA_PAGE));
    }
}

struct link_module *module_layout_ask(int fd, const char *path, struct file_identity identity,
                                      uint64_t address, uint64_t offset) {
    struct link_request request = {.verb = LINK_LOAD,
                                   .size = text_length(path),
                                   .subject = MODULE_COUNT,
                                   .address = address,
                                   .offset = offset};
    struct link_reply reply = link_ask(request, path, fd);
    if (!reply.body) RUN->notices |= NOTICE_MODULE_MISSED;
    if (!reply.body || !reply.succeeded) {
        host_free(reply.body);
        return NULL;
    }
    struct module module = {.path = arena_text(path, request.size), .identity = identity};
    set_bounds(&module, reply.body);
    arena_append(REGION_MODULES, &module, sizeof module);
    return reply.body;
}

const struct link_range *module_layout_range_at(const struct link_module *layout, uint64_t address) {
    uint32_t low = 0, high = layout->range_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (layout->ranges[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < layout->range_count && layout->ranges[low].start <= address ? &layout->ranges[low] : NULL;
}
