// Runs the analyses of this folder on one function, and packs its loops into a struct forest: their source
// lines, their tests, and the code that belongs to each.
#include "memq/analyses/loops/forest.h"

#include "memq/analyses/loops/code/carried_values.h"
#include "memq/tables/names/binaries.h"

// How well a jump's source line stands for its loop.
enum rank { ANY_CODE = 1, BACKWARD, BACKWARD_TO_HEADER, BACKWARD_OR_OUT, TO_HEADER_OR_OUT };

// What is known of a loop so far. These are indexed by the vertex of the header.
struct shape {
    uint32_t number;
    struct static_loop loop;
    enum rank rank;
    const struct vertex *first, *last;  // of its instructions, by address
    const struct vertex *test_end;      // the last instruction of a test that starts at the header
};

struct builder {
    struct cfg cfg;
    struct carried_values carried_values;
    struct shape *shapes;
    uint32_t loop_count;
    ARRAY(struct annotation) annotations;
};

static struct shape *shape_of(const struct builder *builder, const struct vertex *header) {
    return &builder->shapes[header - builder->cfg.vertices.items];
}

static enum rank rank_of(const struct cfg *cfg, const struct vertex *vertex, const struct vertex *header) {
    if (!vertex->insn.is_jump) return ANY_CODE;
    const struct vertex *target = cfg_instruction_at(cfg, vertex->insn.target);
    bool is_backward = target && target <= vertex && vertex_is_within(target, header);
    if (!cfg_can_leave(cfg, vertex, header))
        return !is_backward ? ANY_CODE : target == header ? BACKWARD_TO_HEADER : BACKWARD;
    if (target == header || vertex + 1 == header) return TO_HEADER_OR_OUT;
    return is_backward ? BACKWARD_OR_OUT : ANY_CODE;
}

static void add_to_shapes(struct builder *builder, const struct vertex *vertex) {
    for (const struct vertex *header = vertex_loop(vertex); header; header = header->header) {
        struct shape *shape = shape_of(builder, header);
        if (!shape->first) shape->first = vertex;
        shape->last = vertex;
        shape->loop.has_calls |= vertex->insn.opcode == OP_CALL;
        shape->loop.does_work |=
            vertex->insn.opcode == OP_CALL || vertex->does_work || vertex->insn.memory.is_written;
        enum rank rank = header == vertex_loop(vertex) ? rank_of(&builder->cfg, vertex, header) : 0;
        if (rank < shape->rank) continue;
        shape->rank = rank;
        shape->loop.jump = vertex->insn.address;
    }
}

// Whether all that follows the exit, up to the header, only moves values between registers.
static bool is_last_work(const struct cfg *cfg, const struct vertex *exit, const struct vertex *header) {
    enum { MAX_MOVES = 16 };
    const struct vertex *vertex = cfg_successor(cfg, exit, 0);
    if (!vertex_is_within(vertex, header)) vertex = cfg_successor(cfg, exit, exit->edge_count - 1);
    for (int i = 0; i < MAX_MOVES && vertex != header && vertex->edge_count == 1; i++) {
        const struct instruction *insn = &vertex->insn;
        bool moves = insn->opcode == OP_COPY && !insn->memory.size;
        if (!moves && !vertex->insn.is_padding && !vertex->insn.is_jump) break;
        vertex = cfg_successor(cfg, vertex, 0);
    }
    return vertex == header;
}

// A loop that can end just before its header is tested at the bottom. Otherwise its test is the code from
// the header to a way out, if that does no work. GCC's unoptimised tests, which may have several ways out,
// lie below the body and end with the jump back to it.
static const struct vertex *find_test_end(const struct cfg *cfg, const struct vertex *header,
                                          const struct shape *shape) {
    if (!header->insn.length || shape->rank == TO_HEADER_OR_OUT) return NULL;
    bool is_below = header != shape->first && shape->last->insn.target == shape->first->insn.address;
    const struct vertex *end = NULL;
    for (const struct vertex *vertex = header; vertex <= shape->last; vertex++) {
        if (vertex->does_work || vertex_loop(vertex) != header) break;
        if (vertex->insn.is_jump && cfg_can_leave(cfg, vertex, header) && (!end || vertex == shape->last))
            end = vertex;
        if (vertex->insn.is_jump && !is_below) break;
    }
    return end && !is_last_work(cfg, end, header) ? end : NULL;
}

// Numbers the loop, after those around it.
static uint32_t number_of(struct builder *builder, const struct vertex *header) {
    if (!header) return 0;
    struct shape *shape = shape_of(builder, header);
    while (!shape->number) {
        const struct vertex *outer = header;
        while (outer->header && !shape_of(builder, outer->header)->number) outer = outer->header;
        struct shape *next = shape_of(builder, outer);
        next->number = ++builder->loop_count;
        next->loop.parent = outer->header ? shape_of(builder, outer->header)->number : 0;
        next->loop.ending = outer->ending;
        next->loop.head = outer->insn.length ? outer->insn.address : next->loop.jump;
        next->loop.stack_offset = outer->stack_offset;
        if (outer->store) next->loop.store = outer->store->insn.address;
        if (outer->store) next->loop.store_before = outer->store_before->insn.address;
        if (outer->counted_exit) next->loop.jump = outer->counted_exit->insn.address;
        next->test_end = find_test_end(&builder->cfg, outer, next);
    }
    return shape->number;
}

static struct annotation annotation_of(struct builder *builder, const struct vertex *vertex) {
    const struct vertex *header = vertex_loop(vertex);
    // Only the unwinder reaches a catch block. It belongs to the loop in which it goes on.
    if (!header && vertex->joins) header = vertex_loop(vertex->joins);
    // A repeating instruction runs many times, so an iteration begins after it. When the header is a jump
    // table, iterations begin at the jumps through it.
    bool is_head = vertex == header ? !vertex->insn.repeats : vertex - 1 == header && header->insn.repeats;
    const struct vertex *next = vertex->edge_count ? cfg_successor(&builder->cfg, vertex, 0) : NULL;
    if (next && !next->insn.length && next->is_header) header = next, is_head = true;

    struct annotation annotation = {vertex->insn.address, number_of(builder, header), .is_head = is_head};
    const struct vertex *test_end = header ? shape_of(builder, header)->test_end : NULL;
    annotation.is_scalar = vertex->is_scalar;
    annotation.is_read_after = vertex->is_read_after;
    annotation.aborts_loop = vertex->aborts_loop;
    annotation.reduction = vertex->reduction;
    annotation.may_be_returned = vertex->may_be_returned;
    annotation.is_test = test_end && vertex >= header && vertex <= test_end;
    return annotation;
}

static bool annotate(struct builder *builder) {
    const struct vertex *vertex = builder->cfg.vertices.items;
    const struct vertex *end = vertex + builder->cfg.instruction_count;
    for (struct annotation last = {.is_outside = true}; vertex < end; vertex++) {
        struct annotation annotation = annotation_of(builder, vertex);
        bool differs = last.is_outside || annotation.is_head || annotation.loop != last.loop ||
                       annotation.is_test != last.is_test || annotation.is_scalar || annotation.reduction ||
                       annotation.aborts_loop;
        if (differs && !ARRAY_PUSH(&builder->annotations, last = annotation)) return false;
        uint64_t after = vertex->insn.address + vertex->insn.length;
        if (vertex + 1 < end && vertex[1].insn.address == after) continue;
        last = (struct annotation){.address = after, .is_outside = true};
        if (!ARRAY_PUSH(&builder->annotations, last)) return false;
    }
    return true;
}

static struct forest *pack(const struct builder *builder, size_t *size) {
    const struct carried_values *carried_values = &builder->carried_values;
    struct forest counts = {builder->annotations.count, builder->loop_count, carried_values->found.count,
                            carried_values->accesses.count};
    *size = sizeof counts + counts.annotation_count * sizeof(struct annotation) + forest_loops_size(&counts);
    struct forest *forest = calloc(1, *size);
    if (!forest) return NULL;
    *forest = counts;
    for (size_t i = 0; i < builder->annotations.count; i++)
        forest->annotations[i] = builder->annotations.items[i];
    for (const struct shape *shape = builder->shapes; shape < builder->shapes + builder->cfg.vertices.count;
         shape++)
        if (shape->number) forest_loops(forest)[shape->number] = shape->loop;
    for (uint32_t i = 0; i < counts.carried_count; i++) {
        struct static_loop *loop =
            &forest_loops(forest)[builder->shapes[carried_values->found.items[i].loop].number];
        if (!loop->carried_count++) loop->first_carried = i;
        forest_carried(forest)[i] = carried_values->found.items[i];
    }
    for (uint32_t i = 0; i < counts.access_count; i++)
        forest_accesses(forest)[i] = carried_values->accesses.items[i];
    array_sort(forest_accesses(forest), counts.access_count, sizeof(struct carried_access),
               compare_addresses);
    return forest;
}

static bool analyse(struct builder *builder) {
    struct cfg *cfg = &builder->cfg;
    if (!cfg->binary || !cfg_decode(cfg) || !cfg_connect(cfg)) return false;
    struct vertex *first = cfg_instruction_at(cfg, cfg->entry);
    if (!first || !cfg_find_loops(cfg, first)) return false;
    cfg_describe_calls(cfg);
    carried_values_find(&builder->carried_values, cfg, first);
    if (!(builder->shapes = calloc(cfg->vertices.count, sizeof *builder->shapes))) return false;
    for (size_t i = 0; i < cfg->instruction_count; i++) add_to_shapes(builder, &cfg->vertices.items[i]);
    return annotate(builder);
}

void *forest_of_function(const struct link_request *request, size_t *size) {
    struct builder builder = {.cfg = {.binary = binaries_of(request->offset),
                                      .bias = MODULES[request->offset].bias,
                                      .entry = request->address}};
    struct forest *forest = analyse(&builder) ? pack(&builder, size) : NULL;
    free(builder.cfg.vertices.items);
    free(builder.cfg.edges.items);
    free(builder.carried_values.found.items);
    free(builder.carried_values.accesses.items);
    free(builder.shapes);
    free(builder.annotations.items);
    return forest;
}
