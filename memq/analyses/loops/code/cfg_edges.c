// Connects a function's instructions.
//
// A jump table is an address that the function refers to, at which lie addresses of its own instructions,
// or their 32-bit distances from the table. An indirect jump uses the table that was last mentioned on the
// way to it, or last put in a register that it indexes; failing those, a table of labels.
#include "memq/analyses/loops/code/cfg.h"

#include "memq/tables/leaks/program_memory.h"

enum { MAX_TABLE_ENTRIES = 4096, DISPATCH_LENGTH = 10 };

struct table {
    uint64_t address;
    uint32_t entry_size;
    uint32_t limit;   // of its entries, by the comparison that guards a jump; or 0
    uint32_t vertex;  // or 0, while no jump uses it
};

struct connector {
    struct cfg *cfg;
    ARRAY(struct table) tables;  // in order of address
};

// A constant address that the instruction takes, or indexes as an array of pointers; or 0.
static uint64_t possible_table(const struct instruction *insn) {
    if (insn->memory.base == INPUT_NONE && insn->memory.scale == sizeof(void *))
        return insn->memory.displacement;
    return insn->opcode == OP_ADDRESS ? instruction_fixed_address(insn) : 0;
}

// Returns 0 past the table's end.
static uint64_t read_entry(const struct cfg *cfg, const struct table *table, uint64_t index) {
    uint64_t target = 0;
    if (program_memory_read(table->address + index * table->entry_size, &target, table->entry_size) !=
        table->entry_size)
        return 0;
    if (table->entry_size == sizeof(int32_t)) target = table->address + (int32_t)target;
    if (target == cfg->entry) return 0;  // That is a table of functions.
    return cfg_instruction_at(cfg, target) || cfg_part_at(cfg, target) ? target : 0;
}

static bool find_tables(struct connector *connector) {
    const struct cfg *cfg = connector->cfg;
    for (size_t i = 0; i < cfg->instruction_count; i++) {
        struct table table = {.address = possible_table(&cfg->vertices.items[i].insn),
                              .entry_size = sizeof(int32_t)};
        if (!table.address) continue;
        if (!read_entry(cfg, &table, 0)) table.entry_size = sizeof(uint64_t);
        if (read_entry(cfg, &table, 0) && !ARRAY_PUSH(&connector->tables, table)) return false;
    }
    ARRAY_SORT(&connector->tables, compare_addresses);
    return true;
}

static struct table *table_at(const struct connector *connector, uint64_t address) {
    struct table *table = ARRAY_FLOOR(&connector->tables, address);
    return table && table->address == address ? table : NULL;
}

// A switch jumps through its table at once. Computed gotos may first gather at one jump.
static bool is_of_labels(const struct connector *connector, const struct table *table) {
    const struct cfg *cfg = connector->cfg;
    for (size_t i = 0; i < cfg->instruction_count; i++)
        if (possible_table(&cfg->vertices.items[i].insn) == table->address &&
            cfg->vertices.items[i].insn.is_jump)
            return false;
    return table->entry_size == sizeof(uint64_t);
}

static struct table *table_of_jump(const struct connector *connector, size_t jump) {
    const struct vertex *vertices = connector->cfg->vertices.items;
    size_t count = connector->cfg->instruction_count;
    struct table *table = NULL;
    uint64_t bases = 0;
    uint32_t limit = 0;
    for (size_t back = 0; back < DISPATCH_LENGTH && back <= jump && !limit; back++) {
        const struct vertex *vertex = &vertices[jump - back];
        if (back && (!vertex->insn.falls_through || vertex->insn.opcode == OP_CALL)) break;
        if (!table) table = table_at(connector, possible_table(&vertex->insn));
        if (back && vertex[1].insn.is_jump && vertex->insn.opcode == OP_COMPARE &&
            vertex->insn.inputs[1] == INPUT_IMMEDIATE)
            limit = vertex->insn.immediate + 1;
        bases |= REG_BIT(vertex->insn.memory.base);
    }
    for (size_t back = 1; back < count && !table; back++) {
        const struct vertex *vertex = &vertices[(jump + count - back) % count];
        if (vertex->insn.opcode == OP_ADDRESS && vertex->insn.writes & bases)
            table = table_at(connector, possible_table(&vertex->insn));
    }
    for (size_t i = 0;
         i < connector->tables.count && !table && !instruction_fixed_address(&vertices[jump].insn); i++)
        if (is_of_labels(connector, &connector->tables.items[i]))
            table = table_at(connector, connector->tables.items[i].address);
    if (table && table->entry_size == sizeof(int32_t) && limit > table->limit) table->limit = limit;
    return table;
}

static bool add_edge(struct cfg *cfg, size_t from, size_t to) {
    struct vertex *vertex = &cfg->vertices.items[from];
    if (!vertex->edge_count++) vertex->first_edge = cfg->edges.count;
    return ARRAY_PUSH(&cfg->edges, to);
}

static bool add_edge_to(struct cfg *cfg, size_t from, uint64_t address) {
    const struct vertex *to = cfg_instruction_at(cfg, address);
    return !to || add_edge(cfg, from, to - cfg->vertices.items);
}

static bool connect_instruction(struct connector *connector, size_t index) {
    struct cfg *cfg = connector->cfg;
    struct vertex vertex = cfg->vertices.items[index];
    if (vertex.insn.falls_through && !add_edge(cfg, index, index + 1)) return false;
    if (!vertex.insn.is_jump) return true;
    if (vertex.insn.target) return add_edge_to(cfg, index, vertex.insn.target);
    struct table *table = table_of_jump(connector, index);
    if (!table) return true;
    if (!table->vertex) table->vertex = cfg->vertices.count;
    return ARRAY_EXTEND(&cfg->vertices, table->vertex + 1) && add_edge(cfg, index, table->vertex);
}

static bool connect_table(struct connector *connector, const struct table *table) {
    for (uint64_t i = 0; i < (table->limit ? table->limit : MAX_TABLE_ENTRIES); i++) {
        uint64_t target = read_entry(connector->cfg, table, i);
        if (!target || (i && table_at(connector, table->address + i * table->entry_size))) break;
        if (!add_edge_to(connector->cfg, table->vertex, target)) return false;
    }
    return true;
}

static bool has_indirect_jump(const struct cfg *cfg) {
    for (size_t i = 0; i < cfg->instruction_count; i++)
        if (cfg->vertices.items[i].insn.is_jump && !cfg->vertices.items[i].insn.target) return true;
    return false;
}

bool cfg_connect(struct cfg *cfg) {
    struct connector connector = {.cfg = cfg};
    bool succeeded = !has_indirect_jump(cfg) || find_tables(&connector);
    for (size_t i = 0; succeeded && i < cfg->instruction_count; i++)
        succeeded = connect_instruction(&connector, i);
    for (size_t i = 0; succeeded && i < connector.tables.count; i++)
        if (connector.tables.items[i].vertex)
            succeeded = connect_table(&connector, &connector.tables.items[i]);
    free(connector.tables.items);
    return succeeded;
}
