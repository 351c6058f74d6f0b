// Regions in the style of PostgreSQL's: the pool is in a global, a reset has a handler that still uses the
// blocks, headers land where blocks were, and the chunks come from another declared allocator.
//
// memq: --collect=errors --pool-fn='take(size) pool=current' --pool-fn='take_clear(size) pool=current' --pool-fn='Region::reset(pool)' --pool-fn='Chunks::get(pool) size=4096' --pool-fn='absent(ptr)'
// cc: -O0
// cc: -O2
#include <cstring>
#include <stdexcept>

#define NOIPA __attribute__((noipa))

struct Chunks {
    alignas(16) char memory[4 * 4096];
    int used;
    NOIPA char *get() { return memory + 4096 * used++; }
} chunks;

struct Region {
    char *chunk;
    size_t used;
    long *watched;
    NOIPA void reset();
} first, second, *current;

static volatile long sink;

void Region::reset() {
    if (watched) sink = *watched;
    watched = nullptr, used = 0;
}

static inline __attribute__((always_inline)) void *carve(size_t size) {
    if (size > 1000) throw std::length_error("too large");
    if (!current->chunk) current->chunk = chunks.get();
    auto *header = reinterpret_cast<size_t *>(current->chunk + current->used);
    current->used += sizeof *header + size;
    *header = size;
    return header + 1;
}

NOIPA void *take(size_t size) { return carve(size); }
NOIPA void *take_clear(size_t size) { return std::memset(carve(size), 0, size); }

NOIPA static void serve(int request) {
    current = &first;
    auto *text = static_cast<long *>(take(8 * request));
    auto *counts = static_cast<long *>(take_clear(400));
    if (counts[49] || counts[-1] != 400 || text[-1] != 8 * request) sink = 1;
    first.watched = counts;
    try {
        take(5000);
    } catch (const std::length_error &) {
    }
    first.reset();
    if (request == 5) sink = counts[20];  // line 55
}

int main() {  // NOLINT(*-exception-escape)
    current = &second;
    auto *kept = static_cast<long *>(take_clear(16));
    for (int request = 0; request < 6; request++) serve(request);
    return kept[1];
}

// query: SELECT kind, function, line FROM errors
// expect: use_after_free|serve|55
// query: SELECT allocator, sum(allocs), sum(frees), sum(allocated_bytes) FROM sites WHERE kind = 'pool' GROUP BY 1 ORDER BY 1
// expect: Chunks::get|2|0|8192
// expect: take|6|6|120
// expect: take_clear|7|6|2416
// query: SELECT kind, message LIKE '%`absent`%' FROM notices WHERE kind GLOB 'pool*'
// expect: pool_fn_missed|1
