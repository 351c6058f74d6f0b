// Gives each block its kind and its holder, by breadth-first searches. Every block starts as definite, and
// stays so unless a search comes to it.
#include "memq/reach/graph.h"

struct search {
    struct graph *graph;
    struct reach_verdict *verdicts;
    uint32_t *queue;  // has room for every block
    uint32_t queued;
    uint32_t *depth;  // per block
};

static void claim_from_roots(struct search *search, enum reach_kind kind, size_t root_count) {
    for (size_t i = 0; i < search->graph->root_pointers.count; i++) {
        const struct root_pointer *pointer = &search->graph->root_pointers.items[i];
        struct reach_verdict *verdict = &search->verdicts[pointer->to];
        if (pointer->root >= root_count) continue;
        if (verdict->kind != REACH_DEFINITE || (kind == REACH_REACHABLE && !pointer->is_strong)) continue;
        *verdict = (struct reach_verdict){kind, pointer->position, REACH_NONE, pointer->root, 0};
        search->queue[search->queued++] = pointer->to;
    }
}

static void claim_from_block(struct search *search, uint32_t from, enum reach_kind kind) {
    const struct graph *graph = search->graph;
    const struct reach_verdict *holder = &search->verdicts[from];
    for (uint32_t i = graph->first_pointer[from]; i < graph->first_pointer[from + 1]; i++) {
        uint32_t to = graph->pointers.items[i].to;
        if (search->verdicts[to].kind != REACH_DEFINITE ||
            (kind == REACH_REACHABLE && !graph->is_strong.items[i]))
            continue;
        search->verdicts[to] = (struct reach_verdict){kind, holder->root_position, from, holder->root, 0};
        search->depth[to] = search->depth[from] + 1;
        search->queue[search->queued++] = to;
    }
}

static void find_reachable(struct search *search, size_t root_count) {
    uint32_t next = search->queued;
    claim_from_roots(search, REACH_REACHABLE, root_count);
    for (; next < search->queued; next++) claim_from_block(search, search->queue[next], REACH_REACHABLE);
}

static bool is_nearer(const struct search *search, uint32_t a, uint32_t b) {
    if (search->depth[a] != search->depth[b]) return search->depth[a] < search->depth[b];
    return search->verdicts[a].root <= search->verdicts[b].root;
}

// Reachable and possible blocks can both hold possible ones. Each kind is queued by depth, so merging the
// two keeps the paths shortest.
static void find_possible(struct search *search) {
    const uint32_t *queue = search->queue;
    uint32_t reachable = 0, reachable_end = search->queued, possible = search->queued;
    claim_from_roots(search, REACH_POSSIBLE, SIZE_MAX);
    while (reachable < reachable_end || possible < search->queued) {
        bool take_reachable =
            reachable < reachable_end &&
            (possible == search->queued || is_nearer(search, queue[reachable], queue[possible]));
        claim_from_block(search, queue[take_reachable ? reachable++ : possible++], REACH_POSSIBLE);
    }
}

// As in Memcheck, each block that is still definite, in order of address, makes indirect all the definite
// ones that it leads to: earlier leaders too.
static void gather_cliques(struct search *search) {
    struct graph *graph = search->graph;
    for (uint32_t leader = 0; leader < graph->block_count; leader++) {
        if (search->verdicts[leader].kind != REACH_DEFINITE) continue;
        search->verdicts[leader].kind = REACH_INDIRECT;  // for now, so that a cycle does not claim it
        search->queue[0] = leader;
        search->queued = 1;
        for (uint32_t next = 0; next < search->queued; next++) {
            graph->leader[search->queue[next]] = leader;
            claim_from_block(search, search->queue[next], REACH_INDIRECT);
        }
        search->verdicts[leader].kind = REACH_DEFINITE;
    }
}

// The members of a leader that joined a later clique follow it there.
static void merge_cliques(struct graph *graph) {
    for (uint32_t block = 0; block < graph->block_count; block++) {
        if (graph->leader[block] == REACH_NONE) continue;
        uint32_t last = block;
        while (graph->leader[last] != last) last = graph->leader[last];
        for (uint32_t member = block, next; member != last; member = next) {
            next = graph->leader[member];
            graph->leader[member] = last;
        }
    }
}

// A merged clique can have shorter paths than the ones by which its parts were gathered.
static void find_paths_to_leaders(struct search *search) {
    const struct graph *graph = search->graph;
    search->queued = 0;
    for (uint32_t block = 0; block < graph->block_count; block++) {
        if (graph->leader[block] != REACH_NONE) search->verdicts[block].held_by = REACH_NONE;
        if (graph->leader[block] == block) search->queue[search->queued++] = block;
    }
    for (uint32_t next = 0; next < search->queued; next++) {
        uint32_t from = search->queue[next];
        for (uint32_t i = graph->first_pointer[from]; i < graph->first_pointer[from + 1]; i++) {
            uint32_t to = graph->pointers.items[i].to;
            struct reach_verdict *verdict = &search->verdicts[to];
            if (verdict->kind != REACH_INDIRECT || verdict->held_by != REACH_NONE ||
                graph->leader[to] != graph->leader[from])
                continue;
            verdict->held_by = from;
            search->queue[search->queued++] = to;
        }
    }
}

bool graph_classify(struct graph *graph, struct reach_verdict *verdicts) {
    struct search search = {.graph = graph,
                            .verdicts = verdicts,
                            .queue = array_allocate(graph->block_count, sizeof *search.queue),
                            .depth = array_allocate(graph->block_count, sizeof *search.depth)};
    bool ok = search.queue && search.depth;
    if (ok) {
        for (uint32_t block = 0; block < graph->block_count; block++) {
            verdicts[block] =
                (struct reach_verdict){.kind = REACH_DEFINITE, .held_by = REACH_NONE, .root = REACH_NONE};
            graph->leader[block] = REACH_NONE;
        }
        find_reachable(&search, graph->input->preferred_root_count);
        find_reachable(&search, SIZE_MAX);
        find_possible(&search);
        gather_cliques(&search);
        merge_cliques(graph);
        find_paths_to_leaders(&search);
    }
    free(search.queue);
    free(search.depth);
    return ok;
}
