// A function named after each kind of finding that has just that problem, and tidy_ functions that come close
// to one and have none.
#include <valgrind/valgrind.h>

#include <cstdio>
#include <cstring>
#include <vector>

#include "apart.h"

namespace {

enum { LARGE = 1000000, MANY = 20000 };

void *kept[MANY];
void *volatile lost;

APART void *use(void *block, size_t size) {
    write_bytes(block, size);
    read_bytes(block, size);
    return block;
}

void free_kept() {
    for (void *&block : kept) {
        free(block);
        block = nullptr;
    }
}

APART void *wrapper(size_t size) { return opaque(malloc(size)); }

}  // namespace

APART void leak() {
    lost = malloc(40);
    *static_cast<void *volatile *>(lost) = malloc(60);
    lost = nullptr;
}

APART void unwritten() { free(use(malloc(LARGE), LARGE / 10)); }

APART void unwritten_calloc() { free(use(calloc(LARGE, 1), LARGE / 5)); }

APART void unwritten_among_others() {
    free(use(wrapper(LARGE / 2), LARGE / 4));
    free(use(wrapper(2 * size_t{LARGE}), 2 * size_t{LARGE}));
}

APART void unread() {
    void *block = malloc(LARGE);
    write_bytes(block, LARGE);
    read_bytes(block, LARGE / 4);
    free(block);
}

APART void temporary() {
    for (int i = 0; i < 2000; i++) free(use(malloc(256), 8));
}

APART void temporary_strdup(const char *text) {
    for (int i = 0; i < 3000; i++) free(use(strdup(text), 4));
}

APART void short_lived() {
    for (int i = 0; i < 1500; i++) {
        void *blocks[3];
        for (volatile int j = 0; j < 3; j = j + 1) blocks[j] = use(malloc(20), 20);
        for (void *block : blocks) free(block);
    }
}

APART void small() {
    for (void *&block : kept) block = use(malloc(8), 8);
    free_kept();
}

APART void recycled() {
    for (int i = 0; i < 200; i++) free(use(malloc(10000), 10000));
}

APART void realloc_growth() {
    void *array = nullptr;
    for (size_t size = 100; size <= 10000; size += 100) array = opaque(reallocarray(array, size, 1));
    free(use(array, 10000));
}

APART void container_growth() {
    std::vector<int> numbers;
    for (int i = 0; i < 70000; i++) numbers.push_back(i);  // NOLINT(performance-inefficient-vector-operation)
    read_bytes(numbers.data(), numbers.size() * sizeof(int));
}

APART void tidy_vector() {
    std::vector<int> numbers;
    numbers.reserve(70000);
    for (int i = 0; i < 70000; i++) numbers.push_back(i);
    read_bytes(numbers.data(), numbers.size() * sizeof(int));
}

APART void tidy_calloc() {
    void *table = opaque(calloc(LARGE, 1));
    read_bytes(table, LARGE);
    free(table);
}

APART void tidy_stdio() {
    for (int i = 0; i < 1100; i++) {
        FILE *file = fopen("/dev/null", "w");
        if (!file || fputs("x", file) < 0 || fclose(file)) abort();
    }
}

APART void tidy_pool() {
    void *arena = opaque(malloc(LARGE));
    for (int i = 0; i < MANY; i++) {
        VALGRIND_MALLOCLIKE_BLOCK(arena, 8, 0, 0);
        use(arena, 8);
        VALGRIND_FREELIKE_BLOCK(arena, 0);
    }
    free(arena);
}

APART void tidy_nodes() {
    for (void *&block : kept) block = use(malloc(48), 48);
    free_kept();
}

APART void tidy_interior_pointer() { kept[0] = static_cast<char *>(use(malloc(100), 100)) + 3; }

int main() {
    leak();
    unwritten();
    unwritten_calloc();
    unwritten_among_others();
    unread();
    temporary();
    temporary_strdup("abc");
    short_lived();
    small();
    recycled();
    realloc_growth();
    container_growth();
    tidy_vector();
    tidy_calloc();
    tidy_stdio();
    tidy_pool();
    tidy_nodes();
    tidy_interior_pointer();
}
