// Uses the allocator that -DJEMALLOC, -DTCMALLOC or -DMIMALLOC names through its own functions, and prints
// what must be the same under memq as without it. Each block that it loses has a size of 9,000 or more.
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <new>
#include <string>
#include <vector>

#include "apart.h"

#define SHOW(condition) std::printf("%s: %d\n", #condition, static_cast<int>(condition))

static volatile size_t too_much = SIZE_MAX / 4;

static bool is_aligned(const void *block, size_t alignment) {
    return block && reinterpret_cast<uintptr_t>(block) % alignment == 0;
}

[[maybe_unused]] static bool is_zero(const void *block, size_t from, size_t to) {
    return std::string(static_cast<const char *>(block) + from, to - from) == std::string(to - from, '\0');
}

static char *filled(void *block, size_t size) {
    return static_cast<char *>(memset(opaque(block), 'x', size));
}

#if defined(JEMALLOC)
#include <jemalloc/jemalloc.h>

static size_t figure(const char *name) {
    uint64_t epoch = 1;
    size_t value = 0, size = sizeof value;
    mallctl("epoch", nullptr, nullptr, &epoch, sizeof epoch);
    mallctl(name, &value, &size, nullptr, 0);
    return value;
}

APART static void use() {
    size_t before = figure("stats.allocated"), own = figure("thread.allocated");
    char *block = filled(mallocx(1000000, MALLOCX_ALIGN(4096)), 1000000);
    SHOW(is_aligned(block, 4096) && sallocx(block, 0) >= nallocx(1000000, 0));
    SHOW(figure("stats.allocated") - before >= 1000000 && figure("thread.allocated") - own >= 1000000);
    sdallocx(block, 1000000, MALLOCX_ALIGN(4096));

    block = filled(mallocx(100, MALLOCX_ZERO), 100);
    SHOW(xallocx(block, 110, 0, MALLOCX_ZERO) >= 110 && is_zero(block, 100, 110));
    SHOW(xallocx(block, 100000, 0, 0) < 100000);
    block = static_cast<char *>(rallocx(block, 5000, MALLOCX_ZERO | MALLOCX_ALIGN(512)));
    SHOW(is_aligned(block, 512) && block[99] == 'x' && is_zero(block, 112, 5000));
    SHOW(!rallocx(block, too_much, 0) && !mallocx(too_much, 0));
    free(block);

    unsigned arena;
    size_t size = sizeof arena;
    mallctl("arenas.create", &arena, &size, nullptr, 0);
    int flags = MALLOCX_ARENA(arena) | MALLOCX_TCACHE_NONE;
    block = filled(rallocx(filled(mallocx(300, flags), 300), 7001, flags), 7001);
    unsigned found = 0;
    SHOW(!mallctl("arenas.lookup", &found, &size, &block, sizeof block) && found == arena);
    dallocx(mallocx(7002, flags), flags);
    SHOW(!mallctl(("arena." + std::to_string(arena) + ".reset").c_str(), nullptr, nullptr, nullptr, 0));
}

APART static void lose() { filled(mallocx(9001, 0), 9001); }

#elif defined(TCMALLOC)
#include <gperftools/malloc_extension.h>
#include <gperftools/nallocx.h>
#include <gperftools/tcmalloc.h>

static size_t allocated() {
    size_t value = 0;
    MallocExtension::instance()->GetNumericProperty("generic.current_allocated_bytes", &value);
    return value;
}

APART static void use() {
    MallocExtension *extension = MallocExtension::instance();
    size_t before = allocated();
    char *block = filled(tc_memalign(4096, 1000000), 1000000);
    SHOW(is_aligned(block, 4096) && allocated() - before >= 1000000);
    SHOW(extension->GetAllocatedSize(block) >= nallocx(1000000, 0) && tc_malloc_size(block) >= 1000000);
    SHOW(extension->GetOwnership(block) == MallocExtension::kOwned);
    SHOW(extension->GetOwnership(&before) == MallocExtension::kNotOwned);
    block = static_cast<char *>(tc_realloc(block, 7001));
    SHOW(block[7000] == 'x');
    tc_free_sized(block, 7001);
    tc_deletearray(tc_newarray(7002));
    free(tc_malloc_skip_new_handler(50));
    extension->ReleaseFreeMemory();
}

APART static void lose() { filled(tc_malloc(9001), 9001); }

#else
#include <mimalloc.h>

static bool count_block(const mi_heap_t *, const mi_heap_area_t *, void *block, size_t, void *count) {
    *static_cast<int *>(count) += block != nullptr;
    return true;
}

APART static void use() {
    char *block = filled(mi_zalloc_aligned(100, 4096), 100);
    SHOW(is_aligned(block, 4096) && mi_usable_size(block) >= 100 && mi_is_in_heap_region(block));
    SHOW(mi_expand(block, 90) == block && !mi_expand(block, 1000000));
    block = static_cast<char *>(mi_rezalloc(block, 7001));
    SHOW(block[89] == 'x' && is_zero(block, 5000, 7001));
    mi_free(block);
    block = mi_strndup("abcdef", 3);
    SHOW(!strcmp(block, "abc"));
    free(block);
    block = filled(mi_malloc_aligned_at(200, 64, 8), 200);
    SHOW(is_aligned(block + 8, 64));
    mi_free(block);

    mi_heap_t *heap = mi_heap_new();
    block = filled(mi_heap_realloc(heap, mi_heap_malloc(heap, 10), 7002), 7002);
    mi_heap_t *usual = mi_heap_set_default(heap);
    opaque(mi_malloc(70));
    mi_heap_set_default(usual);
    int count = 0;
    SHOW(mi_heap_contains_block(heap, block) && mi_heap_visit_blocks(heap, true, count_block, &count));
    SHOW(count == 2);
    mi_heap_destroy(heap);
}

APART static void lose() { filled(mi_malloc(9001), 9001); }
#endif

APART static void use_standard_functions() {
    std::vector<std::string> texts(100, std::string(100, 'x'));
    errno = 0;
    SHOW(!opaque_or_null(malloc(too_much)) && errno == ENOMEM);
    SHOW(!opaque_or_null(operator new(too_much, std::nothrow)));
    delete[] static_cast<int *>(opaque(new int[50]));
    filled(malloc(9002), 9002);
}

int main() {
    use();
    lose();
    use_standard_functions();
}
