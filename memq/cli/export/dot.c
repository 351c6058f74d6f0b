// A Graphviz graph. sql/export/dot_GRAPH.sql gives a caption and every node and edge, heaviest first; this
// draws those that fit the limits, and adds to the caption what it left out.
#include <inttypes.h>
#include <stdlib.h>

#include "memq/cli/export/export.h"
#include "memq/cli/printable.h"
#include "memq/client/memory.h"
#include "memq/common/abridge.h"
#include "memq/common/array.h"

enum { CAPTION, NODES, EDGES };
enum { CAPTION_WHOLE, CAPTION_LINES };
enum { NODE_ID, NODE_WEIGHT, NODE_SHAPE, NODE_LINES };
enum { EDGE_FROM, EDGE_TO, EDGE_WEIGHT, EDGE_LINES };

enum { MAX_LINE_BYTES = 100, EDGES_PER_NODE = 2 };

struct node {
    uint64_t id;
    bool is_entered;
};

struct drawing {
    FILE *out;
    const struct export_job *job;
    double whole;
    struct node *nodes;  // By id, once all are drawn.
    size_t node_count, edge_count;
};

static double share_of(const struct drawing *drawing, struct picoql_value weight) {
    return drawing->whole > 0 ? (double)integer_of(weight) / drawing->whole : 0;
}

static bool is_heavy(const struct drawing *drawing, struct picoql_value weight) {
    return 100 * share_of(drawing, weight) >= drawing->job->min_percent;
}

// Graphviz reads entities and backslash sequences in a label.
static void write_line(FILE *out, const char *whole) {
    char *line = abridge(new_text("%s", whole));
    int size = (int)strnlen(line, MAX_LINE_BYTES);
    while (size && (line[size] & 0xc0) == 0x80) size--;
    char *shortened = new_text("%.*s%s", size, line, line[size] ? "..." : "");
    char *text = printable_name(shortened, "");
    fputc(' ', out);  // Keeps a label off its edge.
    for (const char *each = text; *each; each++) {
        if (*each == '"' || *each == '\\') fputc('\\', out);
        fputc(*each, out);
        if (*each == '&') fputs("amp;", out);
    }
    fputs(" \\n", out);
    free(text);
    free(shortened);
    free(line);
}

// The row's columns from `first` on, without the closing quote.
static void begin_label(FILE *out, const struct picoql_result *rows, size_t position, int first) {
    const struct picoql_value *row = picoql_result_row(rows, position);
    fputs("label=\"", out);
    for (int i = first; i < rows->column_count; i++)
        if (text_of(row[i])) write_line(out, row[i].bytes);
}

static void draw_nodes(struct drawing *drawing) {
    const struct picoql_result *rows = &drawing->job->results[NODES];
    for (size_t i = 0; i < rows->row_count && i < drawing->job->limit; i++) {
        const struct picoql_value *row = picoql_result_row(rows, i);
        if (!is_heavy(drawing, row[NODE_WEIGHT])) break;
        drawing->nodes[drawing->node_count++].id = integer_of(row[NODE_ID]);
        fprintf(drawing->out, "  %" PRId64 " [shape=%s, fillcolor=\"0.07 %.3f 1\", ",
                integer_of(row[NODE_ID]), row[NODE_SHAPE].bytes,
                0.04 + 0.56 * share_of(drawing, row[NODE_WEIGHT]));
        begin_label(drawing->out, rows, i, NODE_LINES);
        fputs("\"]\n", drawing->out);
    }
    array_sort(drawing->nodes, drawing->node_count, sizeof *drawing->nodes, compare_addresses);
}

static struct node *find_node(const struct drawing *drawing, struct picoql_value id) {
    uint64_t key = integer_of(id);
    return bsearch(&key, drawing->nodes, drawing->node_count, sizeof *drawing->nodes, compare_addresses);
}

// The heaviest edge into a node is drawn whatever the limits, so that the graph does not fall apart.
static void draw_edges(struct drawing *drawing) {
    const struct picoql_result *rows = &drawing->job->results[EDGES];
    for (size_t i = 0; i < rows->row_count; i++) {
        const struct picoql_value *row = picoql_result_row(rows, i);
        struct node *from = find_node(drawing, row[EDGE_FROM]), *to = find_node(drawing, row[EDGE_TO]);
        if (!from || !to) continue;
        bool fits =
            is_heavy(drawing, row[EDGE_WEIGHT]) && drawing->edge_count / EDGES_PER_NODE < drawing->job->limit;
        if (to->is_entered && !fits) continue;
        to->is_entered |= from != to;
        drawing->edge_count++;
        fprintf(drawing->out, "  %" PRIu64 " -> %" PRIu64 " [penwidth=%.2f, ", from->id, to->id,
                1 + 4 * share_of(drawing, row[EDGE_WEIGHT]));
        begin_label(drawing->out, rows, i, EDGE_LINES);
        fputs("\"]\n", drawing->out);
    }
}

static void draw_caption(const struct drawing *drawing) {
    const struct export_job *job = drawing->job;
    size_t nodes = job->results[NODES].row_count, edges = job->results[EDGES].row_count;
    fputs("  ", drawing->out);
    begin_label(drawing->out, &job->results[CAPTION], 0, CAPTION_LINES);
    if (drawing->node_count == nodes && drawing->edge_count == edges)
        fputs("Nothing is pruned.", drawing->out);
    else
        fprintf(drawing->out, "Pruned %zu of %zu nodes and %zu of %zu edges by --limit=%zu --min-percent=%g.",
                nodes - drawing->node_count, nodes, edges - drawing->edge_count, edges, job->limit,
                job->min_percent);
    fputs("\\n \"\n", drawing->out);
}

bool export_dot(struct export_job *job, FILE *out, struct picoql_error *error) {
    char *name = new_text("dot_%s", job->graph);
    const char *script = export_sql(name);
    free(name);
    if (!export_gather(job, (const char *[]){script, NULL}, error)) return false;
    struct drawing drawing = {
        .out = out,
        .job = job,
        .whole = (double)integer_of(job->results[CAPTION].values[CAPTION_WHOLE]),
        .nodes = new_array(job->results[NODES].row_count, sizeof *drawing.nodes),
    };
    fprintf(out,
            "digraph %s {\n"
            "  graph [fontname=Helvetica, fontsize=12, labelloc=t]\n"
            "  node [fontname=Helvetica, fontsize=11, style=filled, color=gray40]\n"
            "  edge [fontname=Helvetica, fontsize=9, color=gray55]\n",
            job->graph);
    draw_nodes(&drawing);
    draw_edges(&drawing);
    draw_caption(&drawing);
    fputs("}\n", out);
    free(drawing.nodes);
    return true;
}
