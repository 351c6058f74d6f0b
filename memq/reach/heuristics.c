#include "memq/reach/heuristics.h"

// Memcheck takes for a vtable what starts with two pointers to code, within so many words, NULLs apart.
enum { VTABLE_WORDS = 21, VTABLE_FUNCTIONS = 2 };

// The old libstdc++ string: length, capacity and reference count, then the characters and a zero.
enum { STRING_HEADER_SIZE = 3 * WORD_SIZE };

bool heuristics_init(struct heuristics *heuristics, const struct reach_input *input) {
    *heuristics = (struct heuristics){.input = input,
                                      .heads = array_allocate(input->block_count, sizeof *heuristics->heads)};
    return heuristics->heads != NULL;
}

void heuristics_deinit(struct heuristics *heuristics) {
    free(heuristics->heads);
    free(heuristics->inner_vptrs.items);
}

static const struct reach_mapping *mapping_at(const struct reach_input *input, uint64_t address) {
    const struct reach_mapping *mapping =
        array_floor(input->mappings, input->mapping_count, sizeof *mapping, address);
    return mapping && address < mapping->end ? mapping : NULL;
}

static bool may_be_vptr(const struct reach_input *input, uint64_t word) {
    return word % WORD_SIZE == 0 && mapping_at(input, word);
}

static struct reach_block given_part(const struct reach_input *input, uint32_t block) {
    const struct reach_callbacks *callbacks = &input->callbacks;
    return callbacks->given_part ? callbacks->given_part(callbacks->context, block) : input->blocks[block];
}

bool heuristics_note_words(struct heuristics *heuristics, uint32_t block, uint64_t address,
                           const uint64_t *words, size_t count) {
    uint64_t start = given_part(heuristics->input, block).address;
    if (start % WORD_SIZE != 0 || address + count * WORD_SIZE <= start) return true;
    for (; address < start; address += WORD_SIZE) words++, count--;
    uint64_t *head = heuristics->heads[block];
    size_t first = (address - start) / WORD_SIZE;
    for (size_t i = 0; i < count && first + i < HEAD_WORDS; i++) head[first + i] = words[i];

    if (!may_be_vptr(heuristics->input, head[0])) return true;
    for (size_t i = first == 0; i < count; i++)
        if (may_be_vptr(heuristics->input, words[i]) &&
            !ARRAY_PUSH(&heuristics->inner_vptrs, (struct inner_vptr){address + i * WORD_SIZE, words[i]}))
            return false;
    return true;
}

static bool holds_functions(const struct reach_input *input, uint64_t address) {
    uint64_t words[VTABLE_WORDS];
    uint64_t room = mapping_at(input, address)->end - address;
    size_t size = input->callbacks.read(input->callbacks.context, address, words,
                                        room < sizeof words ? room : sizeof words);
    int functions = 0;
    for (size_t i = 0; i < size / WORD_SIZE && functions < VTABLE_FUNCTIONS; i++) {
        if (words[i] == 0) continue;
        const struct reach_mapping *code = mapping_at(input, words[i]);
        if (!code || !code->executable) return false;
        functions++;
    }
    return functions == VTABLE_FUNCTIONS;
}

static bool is_vtable(struct heuristics *heuristics, uint64_t address) {
    size_t slot = address / WORD_SIZE % VTABLE_CACHE_SIZE;
    if (heuristics->vtables[slot].address != address) {
        heuristics->vtables[slot].address = address;
        heuristics->vtables[slot].is_vtable = holds_functions(heuristics->input, address);
    }
    return heuristics->vtables[slot].is_vtable;
}

static bool is_string_text(const uint64_t *head, uint64_t offset, uint64_t size) {
    return offset == STRING_HEADER_SIZE && head[1] == size - STRING_HEADER_SIZE - 1 && head[0] <= head[1];
}

// What follows the element count of new[], or a length in bytes such as SQLite keeps.
static bool is_counted_array(const uint64_t *head, uint64_t offset, uint64_t size, unsigned used) {
    if (offset != WORD_SIZE || head[0] == 0) return false;
    return used & REACH_NEWARRAY ? (size - WORD_SIZE) % head[0] == 0
                                 : used & REACH_LENGTH64 && size - WORD_SIZE == head[0];
}

// A second base class, under multiple inheritance.
static bool is_base_object(struct heuristics *heuristics, const uint64_t *head, uint64_t pointer) {
    const struct inner_vptr *inner = ARRAY_FLOOR(&heuristics->inner_vptrs, pointer);
    return inner && inner->address == pointer && is_vtable(heuristics, inner->value) &&
           is_vtable(heuristics, head[0]);
}

bool heuristics_explain(struct heuristics *heuristics, uint32_t block, uint64_t pointer) {
    const struct reach_input *input = heuristics->input;
    const uint64_t *head = heuristics->heads[block];
    const struct reach_callbacks *callbacks = &input->callbacks;
    if (callbacks->is_start &&
        callbacks->is_start(callbacks->context, block, pointer - input->blocks[block].address))
        return true;
    struct reach_block part = given_part(input, block);
    uint64_t header = part.address - input->blocks[block].address, offset = pointer - part.address;
    if (offset == 0 || header + offset == input->header_size) return true;
    unsigned used = ~input->ignored_heuristics;
    bool fits = (used & REACH_STDSTRING && is_string_text(head, offset, part.size) &&
                 word_is_written(input, block, header + WORD_SIZE)) ||
                is_counted_array(head, offset, part.size, used) ||
                (used & REACH_MULTIPLE_INHERITANCE && is_base_object(heuristics, head, pointer) &&
                 word_is_written(input, block, header + offset));
    return fits && word_is_written(input, block, header);
}
