#include "memq/reach/reach.h"

#include "memq/reach/graph.h"

static enum reach_status classify(struct graph *graph, struct reach_verdict *verdicts) {
    if (graph_is_cancelled(graph)) return REACH_CANCELLED;
    return graph_classify(graph, verdicts) ? REACH_OK : REACH_NO_MEMORY;
}

static size_t pointer_count(const struct graph *graph) {
    return graph->pointers.count + graph->root_pointers.count;
}

static enum reach_status run_stages(struct graph *graph, struct reach_verdict *verdicts) {
    enum reach_status status = graph_find_pointers(graph);
    size_t plain_count = pointer_count(graph);
    if (status == REACH_OK) status = classify(graph, verdicts);
    if (status == REACH_OK) status = graph_find_disguised_pointers(graph, verdicts);
    if (status == REACH_OK && pointer_count(graph) > plain_count) status = classify(graph, verdicts);
    if (status != REACH_OK) return status;
    if (graph_is_cancelled(graph)) return REACH_CANCELLED;
    return graph_sum_retained(graph, verdicts) ? REACH_OK : REACH_NO_MEMORY;
}

enum reach_status reach_scan(const struct reach_input *input, struct reach_result *result) {
    *result = (struct reach_result){0};
    if (input->block_count > MAX_GRAPH_SIZE || input->root_count > MAX_GRAPH_SIZE) return REACH_TOO_LARGE;
    if (input->block_count == 0) return REACH_OK;

    struct graph graph = {.input = input, .block_count = input->block_count};
    struct reach_verdict *verdicts = array_allocate(input->block_count, sizeof *verdicts);
    graph.first_pointer = array_allocate(input->block_count + 1, sizeof *graph.first_pointer);
    graph.leader = array_allocate(input->block_count, sizeof *graph.leader);
    bool is_ready = verdicts && graph.first_pointer && graph.leader &&
                    block_index_init(&graph.index, input->blocks, graph.block_count);
    enum reach_status status = is_ready ? run_stages(&graph, verdicts) : REACH_NO_MEMORY;
    *result = (struct reach_result){verdicts, graph.pointers.items, graph.pointers.count};
    block_index_deinit(&graph.index);
    free(graph.is_strong.items);
    free(graph.first_pointer);
    free(graph.root_pointers.items);
    free(graph.leader);
    if (status != REACH_OK) reach_result_deinit(result);
    return status;
}

void reach_result_deinit(struct reach_result *result) {
    free(result->verdicts);
    free(result->pointers);
    *result = (struct reach_result){0};
}
