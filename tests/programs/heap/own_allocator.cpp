// Has a malloc or an operator new of its own, as one -D option chooses, and prints what that counted. It
// keeps a block of 700 bytes, frees one of 800, and loses one of 900.
#include <dlfcn.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstring>
#include <new>

#include "apart.h"

static size_t calls;

#if defined(FORWARDING_MALLOC)
extern "C" void *malloc(size_t size) {
    static auto next = reinterpret_cast<void *(*)(size_t)>(dlsym(RTLD_NEXT, "malloc"));
    calls += size >= 700 && size <= 900;
    return next(size);
}

#elif defined(CARVING_MALLOC)
// Each block follows its size. With -DREUSES, the block that was freed last is given out again.
static size_t *spare, *next;

extern "C" APART void *malloc(size_t size) {
    if (!next) next = static_cast<size_t *>(mmap(nullptr, 1 << 24, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    calls += size >= 700 && size <= 900;
    size_t *block = spare && spare[-2] >= size ? spare : next + 2;
    if (block == spare) return spare = nullptr, block;
    *next = size;
    next += 4 + size / 16 * 2;
    return block;
}

extern "C" APART void free([[maybe_unused]] void *block) {
#ifdef REUSES
    spare = static_cast<size_t *>(block);
#endif
}

extern "C" APART void *calloc(size_t count, size_t size) {
    return memset(opaque(malloc(count * size)), 0, count * size);
}

extern "C" APART void *realloc(void *block, size_t size) {
    void *moved = malloc(size);
    size_t old_size = block ? static_cast<size_t *>(block)[-2] : 0;
    return block ? memcpy(moved, block, old_size < size ? old_size : size) : moved;
}

#elif defined(FORWARDING_NEW)
// Only these two are its own, so the library's other forms must come here.
APART void *operator new(size_t size) {
    calls++;
    return static_cast<char *>(malloc(size + 32)) + 32;
}

APART void operator delete(void *block) noexcept {  // NOLINT(misc-new-delete-overloads)
    calls += 10;
    free(static_cast<char *>(block) - 32);
}

#elif defined(CARVING_NEW)
APART void *operator new(size_t size) {
    alignas(16) static char pool[10000];
    static size_t used;
    calls++;
    return pool + (used += size + 16 - size % 16) - (size + 16 - size % 16);
}

APART void operator delete(void *) noexcept {}
#endif

static char *volatile kept;

APART static void churn() { delete[] static_cast<char *>(opaque(new char[800])); }
APART static void keep() { kept = new char[700]; }
APART static void lose() { opaque(new char[900]); }

int main() {
    churn();
    keep();
    lose();
    std::printf("%zu calls\n", calls);
}
