#include "memq/analyses/variables/homes.h"

#include "memq/arch/arch.h"
#include "memq/process/link.h"
#include "memq/recording/accesses/accesses.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/arena/write/map.h"
#include "memq/recording/arena/write/ranges.h"
#include "memq/recording/code/code.h"
#include "memq/recording/code/stacks.h"
#include "memq/recording/heap/sites.h"
#include "memq/recording/heap/write/address_map.h"
#include "memq/tool/code/modules.h"
#include "memq/tool/valgrind/guest.h"

struct module_homes {
    struct home_list globals, thread_locals;
    bool is_known, has_types, has_tls;
};

// glibc's vector of a thread's blocks. The entry before the first holds the length.
struct tls_entry {
    uint64_t block, allocation;
};

enum { MODULE_BITS = 20 };

struct directory homes_by_function, homes_by_site;
uint32_t homes_epoch;

static struct directory by_module;
static struct ranges mapped_modules;
static struct map typed_sites;  // homes, by a hash of the site and the text of MEMQ_TYPE
static bool has_any_types;

static struct directory by_tls_id;    // modules; the loader gives each the lowest free id from 1
static struct ranges tls_blocks;      // each with the id of the object that it began in, then its module
static uint32_t wholly_known_thread;  // all its blocks are in there

static void *entry_at(struct directory *directory, uint32_t id, size_t size) {
    if (id >= directory->length) {
        uint32_t length = 2 * id + 1;
        void *entries = VG_(calloc)("memq.variables", length, size);
        VG_(memcpy)(entries, directory->entries, directory->length * size);
        VG_(free)(directory->entries);
        *directory = (struct directory){entries, length};
    }
    return (char *)directory->entries + id * size;
}

#define ENTRY(type, directory, id) ((type *)entry_at(&(directory), id, sizeof(type)))

// Keeps the homes of the answer, and copies the rest of it to `facts`.
static struct home_list ask(enum question question, uint32_t owner, struct homes_answer *facts) {
    struct link_request request = {
        .verb = LINK_ANALYSIS, .subject = ANALYSIS_variables, .address = question, .offset = owner};
    struct link_reply reply = link_ask(request, NULL, -1);
    const struct homes_answer *answer = reply.succeeded ? reply.body : &(struct homes_answer){0};
    VARIABLES->has_gaps |= !reply.succeeded;
    const struct home *first = HOMES + HOME_COUNT;
    const struct span *runs = (const struct span *)(answer->homes + answer->count);
    for (uint32_t i = 0; i < answer->count; i++) {
        struct home home = answer->homes[i];
        size_t size = home.run_count * sizeof *runs;
        if (size) home.runs = VG_(memcpy)(arena_allocate(size), runs, size);
        runs += home.run_count;
        arena_append(REGION_HOMES, &home, sizeof home);
    }
    if (facts) *facts = *answer;
    VG_(free)(reply.body);
    return (struct home_list){first, HOMES + HOME_COUNT};
}

const struct function_homes *homes_learn_function(uint32_t function) {
    struct function_homes homes = {.is_known = true};
    if (FUNCTIONS[function].kind == FUNCTION_NAMED &&
        ENTRY(struct module_homes, by_module, FUNCTIONS[function].module)->has_types)
        homes.list = ask(ASK_FUNCTION, function, NULL);
    for (const struct home *home = homes.list.first; home < homes.list.end; home++) {
        int64_t end = home->kind == HOME_FRAME ? RETURN_ADDRESS_SIZE + home->start + home->size : INT64_MAX;
        if (end > homes.reach) homes.reach = end;
        homes.is_realigned |= home->kind == HOME_REALIGNED || home->slack;
    }
    struct function_homes *entry = ENTRY(struct function_homes, homes_by_function, function);
    *entry = homes;
    return entry;
}

static bool is_loaders(const struct site *site) {
    const struct stack *stack = &STACKS[site->stack];
    return stack->depth > 1 && modules_is_loader(LOCATIONS[stack->locations[1]].function);
}

static uint32_t find_site_home(uint32_t id) {
    const struct site *site = &SITES[id];
    if (is_loaders(site)) return SITE_OF_LOADER;
    if (!has_any_types || (!site->type && site->kind != OBJECT_HEAP)) return SITE_UNTYPED;
    uint64_t key = hash_mix(hash_mix(0, id), (uint64_t)site->type) | 1;
    if (map_get(&typed_sites, key)) return map_get(&typed_sites, key);
    struct home_list list = ask(ASK_SITE, id, NULL);
    return *map_at(&typed_sites, key) = list.first < list.end ? list.first - HOMES : SITE_UNTYPED;
}

uint32_t homes_learn_site(uint32_t site) {
    uint32_t home = find_site_home(site);
    return *ENTRY(uint32_t, homes_by_site, site) = home;
}

void homes_forget_site(uint32_t site) {
    *ENTRY(uint32_t, homes_by_site, site) = SITE_UNKNOWN;
    homes_epoch++;
}

static struct module_homes learn_module(uint32_t module) {
    struct homes_answer facts;
    struct home_list all = ask(ASK_MODULE, module, &facts);
    const struct home *middle = all.first;
    while (middle < all.end && middle->kind == HOME_GLOBAL) middle++;
    has_any_types |= facts.has_types;
    return (struct module_homes){
        {all.first, middle}, {middle, all.end}, true, facts.has_types, facts.has_tls};
}

static void replace_tls_module(uint32_t old, uint32_t module) {
    uint32_t id = 1;
    while (*ENTRY(uint32_t, by_tls_id, id) != old) id++;
    *ENTRY(uint32_t, by_tls_id, id) = module;
    ranges_erase(&tls_blocks, 0, UINT64_MAX);
    wholly_known_thread = 0;
}

void homes_note_module(uint32_t module, bool is_loaded) {
    struct module_homes *homes = ENTRY(struct module_homes, by_module, module);
    if (!homes->is_known) *homes = learn_module(module);
    const struct range *mapped = ranges_find(&mapped_modules, MODULES[module].start);
    if (is_loaded == (mapped && mapped->value == module)) return;
    if (is_loaded)
        ranges_paint(&mapped_modules, MODULES[module].start, MODULES[module].end, module);
    else
        ranges_erase(&mapped_modules, MODULES[module].start, MODULES[module].end);
    if (homes->has_tls) replace_tls_module(is_loaded ? 0 : module, is_loaded ? module : 0);
    homes_epoch++;
}

// The homes are sorted, and count from `base`.
static struct static_place search(struct home_list list, uint64_t base, struct span bounds,
                                  uint64_t address) {
    const struct home *low = list.first, *high = list.end;
    while (low < high) {
        const struct home *middle = low + (high - low) / 2;
        if (base + middle->start + middle->size <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < list.end && base + low->start <= address)
        return (struct static_place){{base + low->start, base + low->start + low->size}, low};
    if (low > list.first) bounds.start = base + low[-1].start + low[-1].size;
    if (low < list.end) bounds.end = base + low->start;
    return (struct static_place){bounds, NULL};
}

struct static_place homes_find_global(uint64_t address) {
    const struct range *mapped = ranges_find(&mapped_modules, address);
    if (!mapped) return (struct static_place){{address, address}, NULL};
    return search(ENTRY(struct module_homes, by_module, mapped->value)->globals, 0,
                  (struct span){mapped->start, mapped->end}, address);
}

static bool read_word(uint64_t address, uint64_t *word) {
    bool is_readable = guest_can_access(address, sizeof *word, VKI_PROT_READ);
    if (is_readable) *word = *(const uint64_t *)address;
    return is_readable;
}

static uint64_t block_stamp(uint64_t start, uint32_t module) {
    return address_map_resolve(start)->id << MODULE_BITS | module;
}

static uint32_t block_module(const struct range *block) { return block->value % (1 << MODULE_BITS); }

// A block of a library from dlopen is made when a thread first uses it.
static bool learn_tls_block(uint64_t vector, uint32_t id, uint32_t module) {
    struct home_list homes = ENTRY(struct module_homes, by_module, module)->thread_locals;
    if (homes.first == homes.end) return true;
    uint64_t length, start;
    if (!read_word(vector - sizeof(struct tls_entry), &length) || id > length ||
        !read_word(vector + id * sizeof(struct tls_entry), &start) || !start || start == UINT64_MAX)
        return false;
    const struct range *known = ranges_find(&tls_blocks, start);
    if (known && known->start == start && known->value == block_stamp(start, module)) return true;
    uint64_t end = start + homes.end[-1].start + homes.end[-1].size;
    for (const struct range *old; (old = ranges_first_overlap(&tls_blocks, start, end));)
        ranges_remove(&tls_blocks, old->start);
    ranges_insert(&tls_blocks, start, end, block_stamp(start, module));
    homes_epoch++;
    return true;
}

static void learn_tls_blocks(void) {
    uint64_t thread_pointer = guest_thread_pointer(VG_(get_running_tid)()), vector;
    if (!read_word(thread_pointer + THREAD_DTV_WORD * sizeof vector, &vector)) return;
    bool is_whole = true;
    const uint32_t *modules = by_tls_id.entries;
    for (uint32_t id = 1; id < by_tls_id.length; id++)
        if (modules[id]) is_whole &= learn_tls_block(vector, id, modules[id]);
    if (is_whole) wholly_known_thread = NOW->thread;
}

struct static_place homes_find_thread_local(uint64_t address, bool is_on_heap) {
    if (is_on_heap || wholly_known_thread != NOW->thread) learn_tls_blocks();
    const struct range *below = ranges_floor(&tls_blocks, address);
    if (below && address < below->end) {
        struct span span = {below->start, below->end};
        if (below->value != block_stamp(below->start, block_module(below)))
            return (struct static_place){span, NULL};
        return search(ENTRY(struct module_homes, by_module, block_module(below))->thread_locals, span.start,
                      span, address);
    }
    const struct range *above = ranges_ceiling(&tls_blocks, address);
    return (struct static_place){{below ? below->end : 0, above ? above->start : UINT64_MAX}, NULL};
}
