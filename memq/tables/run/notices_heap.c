// Notices on a heap that memq cannot see, or cannot vouch for.
#include "memq/recording/code/stacks.h"
#include "memq/recording/heap/heap.h"
#include "memq/tables/base/columns.h"
#include "memq/tables/names/allocator_roles.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/names/names.h"
#include "memq/tables/run/notices.h"

static void add_about_preload(struct notices *notices) {
    bool is_static = false, is_dynamic = false, has_core = false, has_own = false;
    for (uint32_t id = 1; id < MODULE_COUNT; id++) {
        const struct binary_info *info = binaries_info(id);
        if (!info) continue;
        is_static |= info->is_static && !info->is_runtime;
        is_dynamic |= info->has_interpreter;
        has_core |= info->is_runtime && info->defines_malloc && !info->is_vgpreload;
        has_own |= info->is_vgpreload && strstr(info->path, "vgpreload_memq");
    }
    if (is_static && !is_dynamic)
        notices_add(
            notices, "static_binary",
            "The program is statically linked, so its allocator cannot be replaced: no heap block was "
            "recorded.");
    else if (has_core && !has_own)
        notices_add(
            notices, "no_preload",
            "vgpreload_memq was not loaded, so no heap block was recorded. It must lie beside the tool, in a "
            "directory whose path has no space or colon.");
}

static void add_about_own_functions(struct notices *notices) {
    static const char advice[] =
        "--soname-synonyms=somalloc=NAME replaces the allocator of the library NAME, or "
        "with NONE the executable's.";
    const struct own_allocator *own = &HEAP->own_allocator;
    if (own->unseen_function)
        notices_add(notices, "heap_unseen",
                    "The `operator new` of %s has memory of its own, whose blocks were not recorded. %s",
                    basename(names.functions.items[own->unseen_function].module), advice);
    if (own->observed_function && own->may_hide_bugs)
        notices_add(notices, "own_allocator",
                    "Blocks from `%s` are counted, but lie in that allocator's own memory. There a dangling "
                    "pointer can "
                    "hide a leak, and bad accesses are not found.",
                    names.functions.items[own->observed_function].source.name);
}

// An allocator whose functions have no symbols, or local ones, still has its messages.
static const char *hidden_allocator_in(struct binary *binary) {
    static const struct {
        const char *name, *text;
    } marks[] = {{"jemalloc", "<jemalloc>: "},
                 {"mimalloc", "mimalloc: warning: "},
                 {"Go's allocator", "runtime.mallocgc"}};
    struct allocator_roles roles;
    allocator_roles_find(binary, &roles);
    for (size_t i = 0; !roles.has_library && i < COUNT_OF(marks); i++)
        if (binary_has_text(binary, marks[i].text)) return marks[i].name;
    return NULL;
}

// The module outside the runtime libraries that made a mapping as large as those allocators' first, or 0.
static uint32_t mapper_of(const struct site *site) {
    enum { SMALLEST_ARENA = 2 << 20 };
    const struct stack *stack = &STACKS[site->stack];
    for (uint32_t i = 0; site->kind == OBJECT_MMAP && site->max_size >= SMALLEST_ARENA && i < stack->depth;
         i++) {
        uint32_t module = FUNCTIONS[LOCATIONS[stack->locations[i]].function].module;
        if (module && module == RUN->interpreter.module) break;  // It has a notice of its own.
        if (binaries_info(module) && !binaries_info(module)->is_runtime) return module;
    }
    return 0;
}

static void add_about_hidden_allocators(struct notices *notices) {
    static ARRAY(struct effect {
        bool is_known;
        const char *allocator;
    }) by_module;
    binaries_lock();
    notices_fail_unless(notices, ARRAY_EXTEND(&by_module, MODULE_COUNT));
    for (uint32_t id = 1; id < SITE_COUNT; id++) {
        uint32_t module = mapper_of(&SITES[id]);
        if (module && module < by_module.count && !by_module.items[module].is_known &&
            !binaries_info(module)->is_static)
            by_module.items[module] = (struct effect){true, hidden_allocator_in(binaries_of(module))};
    }
    for (uint32_t module = 1; module < by_module.count; module++)
        if (by_module.items[module].allocator)
            notices_add(
                notices, "heap_unseen",
                "%s has %s inside, with no functions that memq can replace. Its blocks were not recorded.",
                basename(MODULES[module].path), by_module.items[module].allocator);
    binaries_unlock();
}

void notices_add_about_heap(struct notices *notices) {
    if (!run_is_native()) add_about_preload(notices);
    add_about_own_functions(notices);
    add_about_hidden_allocators(notices);
}
