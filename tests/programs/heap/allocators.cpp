// Calls every form of new and delete and the whole malloc family, each with a size of its own from 1001 on.
#include <malloc.h>

#include <cstdint>
#include <cstring>
#include <new>

#include "apart.h"

namespace {

constexpr size_t ALIGNMENT = 256;
constexpr std::align_val_t ALIGNED{ALIGNMENT};

void *aligned(void *block, size_t alignment = ALIGNMENT) {
    if (reinterpret_cast<uintptr_t>(opaque(block)) % alignment) abort();
    return block;
}

}  // namespace

APART void single() {
    operator delete(opaque(operator new(1001)));
    operator delete(opaque(operator new(1002)), 1002);
    operator delete(opaque(operator new(1003, std::nothrow)), std::nothrow);
    operator delete(aligned(operator new(1004, ALIGNED)), ALIGNED);
    operator delete(aligned(operator new(1005, ALIGNED)), 1005, ALIGNED);
    operator delete(aligned(operator new(1006, ALIGNED, std::nothrow)), ALIGNED, std::nothrow);
}

APART void arrays() {
    operator delete[](opaque(operator new[](1011)));
    operator delete[](opaque(operator new[](1012)), 1012);
    operator delete[](opaque(operator new[](1013, std::nothrow)), std::nothrow);
    operator delete[](aligned(operator new[](1014, ALIGNED)), ALIGNED);
    operator delete[](aligned(operator new[](1015, ALIGNED)), 1015, ALIGNED);
    operator delete[](aligned(operator new[](1016, ALIGNED, std::nothrow)), ALIGNED, std::nothrow);
}

APART void family() {
    void *block = opaque(malloc(1021));
    if (malloc_usable_size(block) < 1021) abort();
    block = opaque(realloc(block, 1022));
    free(opaque(reallocarray(block, 341, 3)));
    free(aligned(aligned_alloc(ALIGNMENT, 1024)));
    free(opaque(calloc(205, 5)));
    free(aligned(memalign(ALIGNMENT, 1026)));
    if (posix_memalign(&block, ALIGNMENT, 1027)) abort();
    free(aligned(block));
    free(aligned(valloc(1028), 4096));
    char text[1029] = {};
    memset(opaque(text), 'x', sizeof text - 1);
    free(opaque(strdup(text)));
}

APART void failures() {
    volatile size_t too_much = SIZE_MAX / 4;
    void *volatile none = malloc(too_much);
    if (none || (none = calloc(too_much, 8)) || (none = operator new(too_much, std::nothrow))) abort();
}

int main() {
    single();
    arrays();
    family();
    failures();
}
