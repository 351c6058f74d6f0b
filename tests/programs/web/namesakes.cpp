// Functions that share names, inlined code, and the long names of templates, for the pages to tell apart.
#include <atomic>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

std::atomic<int> counter, bumps;
void *volatile last;
volatile int sink;

static __attribute__((noinline)) void *make(int size) { return malloc(size); }
static __attribute__((noinline)) void *make(const char *text) { return calloc(1, *text); }

static inline __attribute__((always_inline)) void poke(int value) { sink = value; }
static inline __attribute__((always_inline)) void poke(long value) { sink = -value; }
static void (*volatile poke_later)(int) = poke;

static inline __attribute__((always_inline)) void bump() { bumps++; }
static void (*volatile bump_later)() = bump;

struct record {
    long key, uses;
};

template <typename Table> __attribute__((noinline)) void fill_a_table_that_has_a_long_name(Table &table) {
    for (int i = 0; i < 20; i++)
        for (int j = 0; j < 20; j++) table[std::string(30 + i, 'k')].emplace_back(40 + j, 'v');
}

int main() {
    for (int i = 0; i < 3000; i++) free(last = malloc(48));
    for (int i = 0; i < 50000; i++) poke(i);
    for (long i = 0; i < 77; i++) poke(i);
    poke_later(1);
    for (int i = 0; i < 300; i++) bump();
    bump_later();
    for (int i = 0; i < 700; i++) counter++;
    last = make(1000);
    last = make(1000);
    last = make("d");
    auto *kept = new record{1, 2};
    last = kept;
    sink = kept->key;  // NOLINT(clang-analyzer-unix.Malloc): the leaks are the point.
    std::map<std::string, std::vector<std::string>> table;
    fill_a_table_that_has_a_long_name(table);
    std::vector<std::atomic<long>> cold(1 << 16);
    for (size_t i = 0; i < cold.size(); i += 64) cold[i]++;
    int *volatile freed = new int[2];
    delete[] freed;
    sink = freed[0];  // NOLINT(clang-analyzer-cplusplus.NewDelete): so is this error.
    return 0;
}
