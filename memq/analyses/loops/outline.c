// Describes the loops of a graph: their Places, their tests, and the code that belongs to each.
#include "memq/analyses/loops/outline.h"

#include "memq/analyses/loops/graph.h"
#include "memq/profile/code.h"
#include "memq/tables/binaries.h"

// How well a jump stands for its loop.
enum rank { ANY_CODE = 1, BACKWARD, BACKWARD_TO_HEADER, BACKWARD_OR_OUT, TO_HEADER_OR_OUT };

// Kept by the index of the loop's header.
struct shape {
    uint32_t number;
    struct outline_loop loop;
    enum rank rank;
    const struct vertex *first, *last;  // of its instructions, by address
    const struct vertex *test_end;      // the last instruction of a test that starts at the header
};

struct outliner {
    struct graph graph;
    struct shape *shapes;
    uint32_t loop_count;
    ARRAY(struct outline_mark) marks;
};

static struct shape *shape_of(const struct outliner *outliner, const struct vertex *header) {
    return &outliner->shapes[header - outliner->graph.vertices.items];
}

static const struct vertex *innermost(const struct vertex *vertex) {
    return vertex->is_header ? vertex : vertex->header;
}

static bool is_within(const struct vertex *vertex, const struct vertex *header) {
    while (vertex && vertex != header) vertex = vertex->header;
    return vertex;
}

static bool can_leave(const struct graph *graph, const struct vertex *vertex, const struct vertex *header) {
    for (uint32_t i = 0; i < vertex->edge_count; i++)
        if (!is_within(graph_successor(graph, vertex, i), header)) return true;
    return vertex->is_jump && vertex->falls_through && vertex->edge_count == 1;
}

static enum rank rank_of(const struct graph *graph, const struct vertex *vertex,
                         const struct vertex *header) {
    if (!vertex->is_jump) return ANY_CODE;
    const struct vertex *target = graph_instruction_at(graph, vertex->target);
    bool is_backward = target && target <= vertex && is_within(target, header);
    if (!can_leave(graph, vertex, header))
        return !is_backward ? ANY_CODE : target == header ? BACKWARD_TO_HEADER : BACKWARD;
    if (target == header || vertex + 1 == header) return TO_HEADER_OR_OUT;
    return is_backward ? BACKWARD_OR_OUT : ANY_CODE;
}

static void add_to_shapes(struct outliner *outliner, const struct vertex *vertex) {
    for (const struct vertex *header = innermost(vertex); header; header = header->header) {
        struct shape *shape = shape_of(outliner, header);
        if (!shape->first) shape->first = vertex;
        shape->last = vertex;
        shape->loop.has_calls |= vertex->is_call;
        enum rank rank = header == innermost(vertex) ? rank_of(&outliner->graph, vertex, header) : 0;
        if (rank < shape->rank) continue;
        shape->rank = rank;
        shape->loop.jump = vertex->address;
    }
}

// A loop that can end just before its header is tested at the bottom. Otherwise its test is the code from
// the header to a way out, if that stores nothing. GCC's unoptimised tests, which may have several ways out,
// lie below the body and end with the jump back to it.
static const struct vertex *find_test_end(const struct graph *graph, const struct vertex *header,
                                          const struct shape *shape) {
    if (!header->length || shape->rank == TO_HEADER_OR_OUT) return NULL;
    bool is_below = header != shape->first && shape->last->target == shape->first->address;
    const struct vertex *end = NULL;
    for (const struct vertex *vertex = header; vertex <= shape->last; vertex++) {
        if (vertex->stores || innermost(vertex) != header) break;
        if (vertex->is_jump && can_leave(graph, vertex, header) && (!end || vertex == shape->last))
            end = vertex;
        if (vertex->is_jump && !is_below) break;
    }
    return end;
}

// Numbers the loop, after those around it.
static uint32_t number_of(struct outliner *outliner, const struct vertex *header) {
    if (!header) return 0;
    struct shape *shape = shape_of(outliner, header);
    while (!shape->number) {
        const struct vertex *outer = header;
        while (outer->header && !shape_of(outliner, outer->header)->number) outer = outer->header;
        struct shape *next = shape_of(outliner, outer);
        next->number = ++outliner->loop_count;
        next->loop.parent = outer->header ? shape_of(outliner, outer->header)->number : 0;
        next->test_end = find_test_end(&outliner->graph, outer, next);
    }
    return shape->number;
}

static struct outline_mark mark_of(struct outliner *outliner, const struct vertex *vertex) {
    const struct vertex *header = innermost(vertex);
    // Only the unwinder reaches a catch block. It belongs to the loop in which it goes on.
    if (!header && vertex->joins) header = innermost(vertex->joins);
    // A `rep` runs many times, so the pass begins after it. A table's passes begin at the jumps through it.
    bool is_head = vertex == header ? !vertex->repeats : vertex - 1 == header && header->repeats;
    const struct vertex *next = vertex->edge_count ? graph_successor(&outliner->graph, vertex, 0) : NULL;
    if (next && !next->length && next->is_header) header = next, is_head = true;

    struct outline_mark mark = {vertex->address, number_of(outliner, header), .is_head = is_head};
    const struct vertex *test_end = header ? shape_of(outliner, header)->test_end : NULL;
    mark.is_test = test_end && vertex >= header && vertex <= test_end;
    return mark;
}

static bool add_marks(struct outliner *outliner) {
    const struct vertex *vertex = outliner->graph.vertices.items;
    const struct vertex *end = vertex + outliner->graph.instruction_count;
    for (struct outline_mark last = {.is_outside = true}; vertex < end; vertex++) {
        struct outline_mark mark = mark_of(outliner, vertex);
        bool differs =
            last.is_outside || mark.is_head || mark.loop != last.loop || mark.is_test != last.is_test;
        if (differs && !ARRAY_PUSH(&outliner->marks, last = mark)) return false;
        uint64_t after = vertex->address + vertex->length;
        if (vertex + 1 < end && vertex[1].address == after) continue;
        last = (struct outline_mark){.address = after, .is_outside = true};
        if (!ARRAY_PUSH(&outliner->marks, last)) return false;
    }
    return true;
}

static struct outline *pack(const struct outliner *outliner, size_t *size) {
    size_t marks_size = outliner->marks.count * sizeof(struct outline_mark);
    *size = sizeof(struct outline) + marks_size + (outliner->loop_count + 1) * sizeof(struct outline_loop);
    struct outline *outline = calloc(1, *size);
    if (!outline) return NULL;
    *outline = (struct outline){.mark_count = outliner->marks.count, .loop_count = outliner->loop_count};
    for (size_t i = 0; i < outliner->marks.count; i++) outline->marks[i] = outliner->marks.items[i];
    for (const struct shape *shape = outliner->shapes;
         shape < outliner->shapes + outliner->graph.vertices.count; shape++)
        if (shape->number) outline_loops(outline)[shape->number] = shape->loop;
    return outline;
}

static bool analyse(struct outliner *outliner) {
    struct graph *graph = &outliner->graph;
    if (!graph->binary || !graph_decode(graph) || !graph_connect(graph)) return false;
    struct vertex *first = graph_instruction_at(graph, graph->entry);
    if (!first || !graph_find_loops(graph, first)) return false;
    if (!(outliner->shapes = calloc(graph->vertices.count, sizeof *outliner->shapes))) return false;
    for (size_t i = 0; i < graph->instruction_count; i++) add_to_shapes(outliner, &graph->vertices.items[i]);
    return add_marks(outliner);
}

void *outline_function(const struct link_request *request, size_t *size) {
    struct outliner outliner = {.graph = {.binary = binaries_of(request->offset),
                                          .bias = MODULES[request->offset].bias,
                                          .entry = request->address}};
    struct outline *outline = analyse(&outliner) ? pack(&outliner, size) : NULL;
    free(outliner.graph.vertices.items);
    free(outliner.graph.edges.items);
    free(outliner.shapes);
    free(outliner.marks.items);
    return outline;
}
