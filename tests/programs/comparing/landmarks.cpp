// One site of each sort, told apart by its size. The samples in tests/formats pin their fingerprints, so this
// file does not change.
#include <valgrind/valgrind.h>

#include <cstring>
#include <sys/mman.h>
#include <vector>

#include "apart.h"

namespace shop {

template <typename Item> struct Shelf {
    APART static void stock(size_t count) { delete[] static_cast<Item *>(opaque(new Item[count])); }
};

static inline __attribute__((always_inline)) void inlined() { free(opaque(malloc(1002))); }

APART static void twice_on_a_line() { free(opaque(malloc(1003))), free(opaque(malloc(1004))); }

APART static void reserve() {
    std::vector<char> letters;
    letters.reserve(1005);
    opaque(letters.data());
}

APART static void duplicate() {
    char text[1006] = "";
    memset(text, 'x', sizeof text - 1);
    free(opaque(strdup(text)));
}

APART static void carve() {
    void *pool = mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    VALGRIND_MALLOCLIKE_BLOCK(pool, 1007, 0, 0);
}

}  // namespace shop

int main() {
    shop::Shelf<char>::stock(1001);
    shop::inlined();
    shop::twice_on_a_line();
    shop::reserve();
    shop::duplicate();
    shop::carve();
}
