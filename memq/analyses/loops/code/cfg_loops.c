// Finds the nest of loops in one depth-first search, by the method of Wei, Mao, Zou and Chen (SAS 2007). A
// cycle with several ways in is one loop, headed by the vertex that the search meets first.
#include "memq/analyses/loops/code/cfg.h"

struct visit {
    struct vertex *parent;
    uint32_t depth;  // on the search's path, from 1; 0 when off it
    uint32_t next_edge;
    bool is_seen;
};

struct search {
    const struct cfg *cfg;
    struct visit *visits;
};

static struct visit *visit_of(const struct search *search, const struct vertex *vertex) {
    return &search->visits[vertex - search->cfg->vertices.items];
}

// Adds `header` to the vertex's chain of headers, which is kept in order of depth.
static void add_header(const struct search *search, struct vertex *vertex, struct vertex *header) {
    while (header && vertex != header) {
        struct vertex *next = vertex->header;
        if (!next || visit_of(search, next)->depth < visit_of(search, header)->depth) {
            vertex->header = header;
            vertex = header;
            header = next;
        } else {
            vertex = next;
        }
    }
}

static void follow_edge(const struct search *search, struct vertex *from, struct vertex *to) {
    if (!from->joins) from->joins = to->joins;
    if (visit_of(search, to)->depth) to->is_header = true;
    while (to && !visit_of(search, to)->depth) to = to->header;
    add_header(search, from, to);
}

static void search_from(const struct search *search, struct vertex *vertex, bool is_entry) {
    *visit_of(search, vertex) = (struct visit){.depth = 1, .is_seen = true};
    while (vertex) {
        struct visit *visit = visit_of(search, vertex);
        if (is_entry) vertex->joins = vertex;
        if (visit->next_edge == vertex->edge_count) {
            visit->depth = 0;
            if (visit->parent) follow_edge(search, visit->parent, vertex);
            vertex = visit->parent;
            continue;
        }
        struct vertex *next = cfg_successor(search->cfg, vertex, visit->next_edge++);
        if (visit_of(search, next)->is_seen) {
            follow_edge(search, vertex, next);
        } else {
            *visit_of(search, next) =
                (struct visit){.parent = vertex, .depth = visit->depth + 1, .is_seen = true};
            vertex = next;
        }
    }
}

bool cfg_find_loops(struct cfg *cfg, struct vertex *entry) {
    struct search search = {cfg, calloc(cfg->vertices.count, sizeof *search.visits)};
    if (!search.visits) return false;
    search_from(&search, entry, true);
    for (size_t i = 0; i < cfg->instruction_count; i++)
        if (!search.visits[i].is_seen) search_from(&search, &cfg->vertices.items[i], false);
    free(search.visits);
    return true;
}
