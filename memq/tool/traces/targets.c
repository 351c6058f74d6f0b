#include "memq/tool/traces/targets.h"

#include "memq/process/host.h"
#include "memq/process/link.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/sites.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/shadow/shadow.h"
#include "memq/tool/valgrind/valgrind.h"

struct placements {
    struct placement {
        struct trace_run run;
        uint32_t trace, size;
    } * items;
    uint32_t count;
    bool is_known;
};

struct address_filter targets_filters[2];

static struct placements statics, *by_site;
static struct address_filter static_filter;
static uint32_t site_capacity;
static bool has_fields;

void address_filter_add(struct address_filter *filter, uint64_t start, uint64_t end) {
    start -= min_u64(start, FILTER_MARGIN);
    if (filter->size) {
        end = max_u64(end, filter->start + filter->size);
        start = min_u64(start, filter->start);
    }
    *filter = (struct address_filter){start, end - start};
}

static void forget(struct placements *placements) {
    host_free(placements->items);
    *placements = (struct placements){0};
}

static void ask(uint32_t trace, uint32_t site, struct placements *placements) {
    struct link_reply reply =
        link_ask((struct link_request){.verb = LINK_TRACE, .subject = trace, .address = site}, NULL, -1);
    const struct trace_run *runs = reply.body;
    if (!reply.succeeded) RUN->notices |= NOTICE_TRACE_UNANSWERED;
    if (reply.succeeded && reply.value)
        placements->items = VG_(realloc)("memq.traces", placements->items,
                                         (placements->count + reply.value) * sizeof *placements->items);
    for (int64_t i = 0; reply.succeeded && i < reply.value; i++)
        placements->items[placements->count++] =
            (struct placement){runs[i], trace, TRACING->traces[trace].size};
    host_free(reply.body);
}

// Any object may hold a field, even one that serves as a stack. The main thread's stack is known to be none.
static void set_filters(void) {
    static_filter = (struct address_filter){0};
    for (const struct placement *each = statics.items; each < statics.items + statics.count; each++)
        address_filter_add(&static_filter, each->run.start,
                           each->run.start + (each->run.count - 1) * each->run.stride + each->size);
    targets_filters[false] = targets_filters[true] = static_filter;
    if (!has_fields) return;
    const struct thread *main = &THREADS[MAIN_THREAD];
    bool is_below_stack = static_filter.start + static_filter.size <= main->stack_start;
    targets_filters[false] = (struct address_filter){0, UINT64_MAX};
    targets_filters[true] =
        is_below_stack ? (struct address_filter){main->stack_end, main->stack_start - main->stack_end}
                       : targets_filters[false];
}

void targets_renew(void) {
    forget(&statics);
    for (uint32_t site = 0; site < site_capacity; site++) forget(&by_site[site]);
    has_fields = false;
    for (uint32_t id = 0; id < TRACING->count; id++) {
        if (!TRACING->traces[id].is_on) continue;
        ask(id, 0, &statics);
        has_fields |= TRACING->traces[id].kind == TRACE_OF_FIELD;
    }
    set_filters();
}

void targets_forget_site(uint32_t site) {
    if (site < site_capacity) forget(&by_site[site]);
}

static __attribute__((noinline)) void learn_site(uint32_t site) {
    if (site >= site_capacity) {
        uint32_t capacity = 2 * site + 1;
        by_site = VG_(realloc)("memq.traces", by_site, capacity * sizeof *by_site);
        VG_(memset)(by_site + site_capacity, 0, (capacity - site_capacity) * sizeof *by_site);
        site_capacity = capacity;
    }
    if (host_is_spawning()) return;
    by_site[site].is_known = true;
    for (uint32_t id = 0; id < TRACING->count; id++)
        if (TRACING->traces[id].is_on && TRACING->traces[id].kind == TRACE_OF_FIELD)
            ask(id, site, &by_site[site]);
}

// The runs count from the start of `holder`, and end with it.
static void visit_runs(const struct placements *placements, struct span holder, struct span written,
                       target_visitor *visit, void *context) {
    for (const struct placement *each = placements->items; each < placements->items + placements->count;
         each++) {
        uint64_t first = holder.start + each->run.start, stride = each->run.stride;
        uint64_t index =
            written.start < first + each->size ? 0 : (written.start - first - each->size) / stride + 1;
        for (uint64_t address = first + index * stride;
             index < each->run.count && address < written.end && address + each->size <= holder.end;
             index++, address += stride)
            visit(each->trace, address, context);
    }
}

hot_inline void visit_object(const struct object *object, struct span written, target_visitor *visit,
                             void *context) {
    uint32_t site = object->site_id;
    if (!is_real_site(site)) return;
    if (unlikely(site >= site_capacity || !by_site[site].is_known)) learn_site(site);
    if (by_site[site].count)
        visit_runs(&by_site[site], (struct span){object_address(object), object->end}, written, visit,
                   context);
}

static __attribute__((noinline)) void visit_objects(uint64_t start, uint64_t end, target_visitor *visit,
                                                    void *context) {
    while (start < end) {
        struct span stretch = {start, end};
        const struct object *object = NULL;
        for (enum object_kind kind = 0; !object && kind < OBJECT_OTHER; kind++)
            object = address_map_search(kind, start, &stretch);
        stretch.end = max_u64(stretch.end, start + 1);
        if (object && object->end) visit_object(object, stretch, visit, context);
        start = stretch.end;
    }
}

void targets_visit(uint64_t start, uint64_t end, target_visitor *visit, void *context) {
    if (end > static_filter.start && start < static_filter.start + static_filter.size)
        visit_runs(&statics, (struct span){0, UINT64_MAX}, (struct span){start, end}, visit, context);
    if (!has_fields) return;
    const struct object *object = &OBJECTS[shadow_cell(start)->slot];
    if (likely(end <= object->end && start >= object_address(object) && object->kind != OBJECT_OTHER &&
               !(object->flags & OBJECT_IS_HOST)))
        visit_object(object, (struct span){start, end}, visit, context);
    else
        visit_objects(start, end, visit, context);
}
