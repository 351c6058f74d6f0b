// Retained bytes, from the dominator tree by Lengauer and Tarjan's algorithm with simple path compression.
//
// One imaginary top node points at what the roots hold, and at each definite block. A pointer from a lost
// block counts only within its clique, so that a definite block dominates just its own indirect ones.
// Nodes are numbered in depth-first order; the top is 0.
#include "memq/reach/graph.h"

enum { TOP = 0 };

struct node {
    uint32_t block;
    uint32_t parent;  // in the depth-first tree
    uint32_t semi;    // semidominator
    union {
        uint32_t next_in_bucket;  // while it waits
        uint32_t dominator;
    };
    uint32_t ancestor;  // in the forest of finished nodes, or REACH_NONE
    uint32_t best;      // the node with the least semidominator on the way to `ancestor`
    union {
        uint32_t next_pointer;  // until the depth-first search has left it
        uint32_t bucket;        // the first of the waiting nodes whose semidominator this is, or TOP
    };
};

struct dominators {
    const struct graph *graph;
    struct node *nodes;
    uint32_t node_count;
    uint32_t *number;             // per block; TOP until it is visited
    uint32_t *path;               // has room for every node
    uint32_t *first_predecessor;  // per node, and one for the end
    uint32_t *predecessors;
};

static bool counts(const struct graph *graph, const struct reach_pointer *pointer) {
    return graph->leader[pointer->from] == graph->leader[pointer->to];
}

static uint32_t add_node(struct dominators *tree, uint32_t block, uint32_t parent) {
    uint32_t number = tree->number[block] = tree->node_count++;
    tree->nodes[number] = (struct node){
        .block = block, .parent = parent, .semi = number, .ancestor = REACH_NONE, .best = number};
    tree->nodes[number].next_pointer = tree->graph->first_pointer[block];
    return number;
}

// Numbers what a block that the top points at leads to.
static void visit_from_top(struct dominators *tree, uint32_t block) {
    const struct graph *graph = tree->graph;
    uint32_t at = tree->number[block] == TOP ? add_node(tree, block, TOP) : TOP;
    while (at != TOP) {
        if (tree->nodes[at].next_pointer == graph->first_pointer[tree->nodes[at].block + 1]) {
            tree->nodes[at].bucket = TOP;
            at = tree->nodes[at].parent;
            continue;
        }
        const struct reach_pointer *pointer = &graph->pointers.items[tree->nodes[at].next_pointer++];
        if (tree->number[pointer->to] == TOP && counts(graph, pointer)) at = add_node(tree, pointer->to, at);
    }
    tree->nodes[tree->number[block]].semi = TOP;
}

static void number_nodes(struct dominators *tree) {
    const struct graph *graph = tree->graph;
    tree->nodes[TOP].ancestor = REACH_NONE;
    tree->node_count = 1;
    for (size_t i = 0; i < graph->root_pointers.count; i++)
        visit_from_top(tree, graph->root_pointers.items[i].to);
    for (uint32_t block = 0; block < graph->block_count; block++)
        if (graph->leader[block] == block) visit_from_top(tree, block);
}

static void list_predecessors(struct dominators *tree) {
    const struct graph *graph = tree->graph;
    const struct reach_pointer *pointers = graph->pointers.items;
    uint32_t *first = tree->first_predecessor;
    for (size_t i = 0; i < graph->pointers.count; i++)
        first[tree->number[pointers[i].to]] += counts(graph, &pointers[i]);
    for (uint32_t node = 0; node < tree->node_count; node++) first[node + 1] += first[node];
    for (size_t i = 0; i < graph->pointers.count; i++)
        if (counts(graph, &pointers[i]))
            tree->predecessors[--first[tree->number[pointers[i].to]]] = tree->number[pointers[i].from];
}

// The node with the least semidominator on the forest's path up from `start`. Shortens that path.
static uint32_t evaluate(struct dominators *tree, uint32_t start) {
    struct node *nodes = tree->nodes;
    if (nodes[start].ancestor == REACH_NONE) return start;
    uint32_t length = 0;
    for (uint32_t at = start; nodes[nodes[at].ancestor].ancestor != REACH_NONE; at = nodes[at].ancestor)
        tree->path[length++] = at;
    while (length > 0) {
        struct node *node = &nodes[tree->path[--length]];
        const struct node *above = &nodes[node->ancestor];
        if (nodes[above->best].semi < nodes[node->best].semi) node->best = above->best;
        node->ancestor = above->ancestor;
    }
    return nodes[start].best;
}

// An earlier predecessor stands for itself, even if the top has already become its semidominator.
static uint32_t candidate_semi(struct dominators *tree, uint32_t node, uint32_t predecessor) {
    return predecessor <= node ? predecessor : tree->nodes[evaluate(tree, predecessor)].semi;
}

static void find_dominators(struct dominators *tree) {
    struct node *nodes = tree->nodes;
    for (uint32_t at = tree->node_count - 1; at != TOP; at--) {
        struct node *node = &nodes[at];
        for (uint32_t i = tree->first_predecessor[at]; i < tree->first_predecessor[at + 1]; i++) {
            uint32_t semi = candidate_semi(tree, at, tree->predecessors[i]);
            if (semi < node->semi) node->semi = semi;
        }
        node->next_in_bucket = nodes[node->semi].bucket;
        nodes[node->semi].bucket = at;
        node->ancestor = node->parent;
        for (uint32_t waiting = nodes[node->parent].bucket, next; waiting != TOP; waiting = next) {
            next = nodes[waiting].next_in_bucket;
            uint32_t best = evaluate(tree, waiting);
            nodes[waiting].dominator = nodes[best].semi < nodes[waiting].semi ? best : node->parent;
        }
        nodes[node->parent].bucket = TOP;
    }
    for (uint32_t at = 1; at < tree->node_count; at++)
        if (nodes[at].dominator != nodes[at].semi) nodes[at].dominator = nodes[nodes[at].dominator].dominator;
}

// The bytes of a nested block are not its host's as well.
static void set_own_sizes(const struct graph *graph, struct reach_verdict *verdicts) {
    for (uint32_t block = 0; block < graph->block_count; block++) {
        uint64_t size = verdicts[block].retained_bytes = graph->input->blocks[block].size;
        uint32_t host = block_host(&graph->index, block);
        uint64_t *left = host == REACH_NONE ? NULL : &verdicts[host].retained_bytes;
        if (left) *left -= size < *left ? size : *left;
    }
}

static void sum_sizes(const struct dominators *tree, struct reach_verdict *verdicts) {
    set_own_sizes(tree->graph, verdicts);
    for (uint32_t at = tree->node_count - 1; at != TOP; at--) {
        const struct node *node = &tree->nodes[at];
        if (node->dominator != TOP)
            verdicts[tree->nodes[node->dominator].block].retained_bytes +=
                verdicts[node->block].retained_bytes;
    }
}

bool graph_sum_retained(const struct graph *graph, struct reach_verdict *verdicts) {
    size_t node_count = (size_t)graph->block_count + 1;
    struct dominators tree = {
        .graph = graph,
        .nodes = array_allocate(node_count, sizeof *tree.nodes),
        .number = array_allocate(node_count, sizeof *tree.number),
        .path = array_allocate(node_count, sizeof *tree.path),
        .first_predecessor = array_allocate(node_count + 1, sizeof *tree.first_predecessor),
        .predecessors = array_allocate(graph->pointers.count + 1, sizeof *tree.predecessors)};
    bool ok = tree.nodes && tree.number && tree.path && tree.first_predecessor && tree.predecessors;
    if (ok) {
        number_nodes(&tree);
        list_predecessors(&tree);
        find_dominators(&tree);
        sum_sizes(&tree, verdicts);
    }
    free(tree.nodes);
    free(tree.number);
    free(tree.path);
    free(tree.first_predecessor);
    free(tree.predecessors);
    return ok;
}
