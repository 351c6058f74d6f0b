// Describes the loops of a graph: their Places, their tests, and the code that belongs to each.
#include "memq/analyses/loops/outline.h"

#include "memq/analyses/loops/carriers.h"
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
    struct carriers carriers;
    struct shape *shapes;
    uint32_t loop_count;
    ARRAY(struct outline_mark) marks;
};

static struct shape *shape_of(const struct outliner *outliner, const struct vertex *header) {
    return &outliner->shapes[header - outliner->graph.vertices.items];
}

static enum rank rank_of(const struct graph *graph, const struct vertex *vertex,
                         const struct vertex *header) {
    if (!vertex->insn.is_jump) return ANY_CODE;
    const struct vertex *target = graph_instruction_at(graph, vertex->insn.target);
    bool is_backward = target && target <= vertex && vertex_is_within(target, header);
    if (!graph_can_leave(graph, vertex, header))
        return !is_backward ? ANY_CODE : target == header ? BACKWARD_TO_HEADER : BACKWARD;
    if (target == header || vertex + 1 == header) return TO_HEADER_OR_OUT;
    return is_backward ? BACKWARD_OR_OUT : ANY_CODE;
}

static void add_to_shapes(struct outliner *outliner, const struct vertex *vertex) {
    for (const struct vertex *header = vertex_loop(vertex); header; header = header->header) {
        struct shape *shape = shape_of(outliner, header);
        if (!shape->first) shape->first = vertex;
        shape->last = vertex;
        shape->loop.has_calls |= vertex->insn.opcode == OP_CALL;
        shape->loop.does_work |=
            vertex->insn.opcode == OP_CALL || vertex->does_work || vertex->insn.memory.is_written;
        enum rank rank = header == vertex_loop(vertex) ? rank_of(&outliner->graph, vertex, header) : 0;
        if (rank < shape->rank) continue;
        shape->rank = rank;
        shape->loop.jump = vertex->insn.address;
    }
}

// Whether all that follows the exit, up to the header, only moves values between registers.
static bool is_last_work(const struct graph *graph, const struct vertex *exit, const struct vertex *header) {
    enum { MAX_MOVES = 16 };
    const struct vertex *vertex = graph_successor(graph, exit, 0);
    if (!vertex_is_within(vertex, header)) vertex = graph_successor(graph, exit, exit->edge_count - 1);
    for (int i = 0; i < MAX_MOVES && vertex != header && vertex->edge_count == 1; i++) {
        const struct instruction *insn = &vertex->insn;
        bool moves = insn->opcode == OP_COPY && !insn->memory.size;
        if (!moves && !vertex->insn.is_padding && !vertex->insn.is_jump) break;
        vertex = graph_successor(graph, vertex, 0);
    }
    return vertex == header;
}

// A loop that can end just before its header is tested at the bottom. Otherwise its test is the code from
// the header to a way out, if that does no work. GCC's unoptimised tests, which may have several ways out,
// lie below the body and end with the jump back to it.
static const struct vertex *find_test_end(const struct graph *graph, const struct vertex *header,
                                          const struct shape *shape) {
    if (!header->insn.length || shape->rank == TO_HEADER_OR_OUT) return NULL;
    bool is_below = header != shape->first && shape->last->insn.target == shape->first->insn.address;
    const struct vertex *end = NULL;
    for (const struct vertex *vertex = header; vertex <= shape->last; vertex++) {
        if (vertex->does_work || vertex_loop(vertex) != header) break;
        if (vertex->insn.is_jump && graph_can_leave(graph, vertex, header) && (!end || vertex == shape->last))
            end = vertex;
        if (vertex->insn.is_jump && !is_below) break;
    }
    return end && !is_last_work(graph, end, header) ? end : NULL;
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
        next->loop.ending = outer->ending;
        next->loop.head = outer->insn.length ? outer->insn.address : next->loop.jump;
        next->loop.stack_offset = outer->stack_offset;
        if (outer->store) next->loop.store = outer->store->insn.address;
        if (outer->store) next->loop.store_before = outer->store_before->insn.address;
        if (outer->counted_exit) next->loop.jump = outer->counted_exit->insn.address;
        next->test_end = find_test_end(&outliner->graph, outer, next);
    }
    return shape->number;
}

static struct outline_mark mark_of(struct outliner *outliner, const struct vertex *vertex) {
    const struct vertex *header = vertex_loop(vertex);
    // Only the unwinder reaches a catch block. It belongs to the loop in which it goes on.
    if (!header && vertex->joins) header = vertex_loop(vertex->joins);
    // A `rep` runs many times, so the pass begins after it. A table's passes begin at the jumps through it.
    bool is_head = vertex == header ? !vertex->insn.repeats : vertex - 1 == header && header->insn.repeats;
    const struct vertex *next = vertex->edge_count ? graph_successor(&outliner->graph, vertex, 0) : NULL;
    if (next && !next->insn.length && next->is_header) header = next, is_head = true;

    struct outline_mark mark = {vertex->insn.address, number_of(outliner, header), .is_head = is_head};
    const struct vertex *test_end = header ? shape_of(outliner, header)->test_end : NULL;
    mark.is_scalar = vertex->is_scalar;
    mark.is_read_after = vertex->is_read_after;
    mark.aborts_loop = vertex->aborts_loop;
    mark.reduction = vertex->reduction;
    mark.may_be_returned = vertex->may_be_returned;
    mark.is_test = test_end && vertex >= header && vertex <= test_end;
    return mark;
}

static bool add_marks(struct outliner *outliner) {
    const struct vertex *vertex = outliner->graph.vertices.items;
    const struct vertex *end = vertex + outliner->graph.instruction_count;
    for (struct outline_mark last = {.is_outside = true}; vertex < end; vertex++) {
        struct outline_mark mark = mark_of(outliner, vertex);
        bool differs = last.is_outside || mark.is_head || mark.loop != last.loop ||
                       mark.is_test != last.is_test || mark.is_scalar || mark.reduction || mark.aborts_loop;
        if (differs && !ARRAY_PUSH(&outliner->marks, last = mark)) return false;
        uint64_t after = vertex->insn.address + vertex->insn.length;
        if (vertex + 1 < end && vertex[1].insn.address == after) continue;
        last = (struct outline_mark){.address = after, .is_outside = true};
        if (!ARRAY_PUSH(&outliner->marks, last)) return false;
    }
    return true;
}

static struct outline *pack(const struct outliner *outliner, size_t *size) {
    const struct carriers *carriers = &outliner->carriers;
    struct outline counts = {outliner->marks.count, outliner->loop_count, carriers->found.count,
                             carriers->accesses.count};
    *size = sizeof counts + counts.mark_count * sizeof(struct outline_mark) + outline_loops_size(&counts);
    struct outline *outline = calloc(1, *size);
    if (!outline) return NULL;
    *outline = counts;
    for (size_t i = 0; i < outliner->marks.count; i++) outline->marks[i] = outliner->marks.items[i];
    for (const struct shape *shape = outliner->shapes;
         shape < outliner->shapes + outliner->graph.vertices.count; shape++)
        if (shape->number) outline_loops(outline)[shape->number] = shape->loop;
    for (uint32_t i = 0; i < counts.carrier_count; i++) {
        struct outline_loop *loop =
            &outline_loops(outline)[outliner->shapes[carriers->found.items[i].loop].number];
        if (!loop->carrier_count++) loop->first_carrier = i;
        outline_carriers(outline)[i] = carriers->found.items[i];
    }
    for (uint32_t i = 0; i < counts.access_count; i++)
        outline_accesses(outline)[i] = carriers->accesses.items[i];
    array_sort(outline_accesses(outline), counts.access_count, sizeof(struct outline_access),
               compare_addresses);
    return outline;
}

static bool analyse(struct outliner *outliner) {
    struct graph *graph = &outliner->graph;
    if (!graph->binary || !graph_decode(graph) || !graph_connect(graph)) return false;
    struct vertex *first = graph_instruction_at(graph, graph->entry);
    if (!first || !graph_find_loops(graph, first)) return false;
    graph_describe_calls(graph);
    carriers_find(&outliner->carriers, graph, first);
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
    free(outliner.carriers.found.items);
    free(outliner.carriers.accesses.items);
    free(outliner.shapes);
    free(outliner.marks.items);
    return outline;
}
