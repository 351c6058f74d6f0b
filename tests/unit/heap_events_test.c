// A recorder with its own clock, stacks and allocator feeds the heap, with no module of accesses or calls.
#include <sys/mman.h>

#include "memq/recording/code/write/code.h"
#include "memq/recording/heap/address_map.h"
#include "memq/recording/heap/heap.h"
#include "memq/recording/heap/write/blocks.h"
#include "memq/recording/run/threads.h"
#include "memq/recording/run/write/run.h"
#include "memq/recording/shadow/write/shadow.h"
#include "tests/unit/run_tests.h"

#define BLOCK 0x7f0000001000  // beyond all that Valgrind gives a program

void arena_map_extent(const struct extent *extent) {
    void *address = (void *)extent->address;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    ck_assert_ptr_eq(mmap(address, extent->size, PROT_READ | PROT_WRITE, flags, -1, 0), address);
}

static uint64_t no_time(void) { return 0; }

static uint32_t stack_at(uint64_t address) {
    uint32_t locations[] = {code_location(0x1000, 0, false), code_location(address, 0, false)};
    return stacks_intern(&(struct stack){.locations = locations, .depth = 2, .outer = PATH_EMPTY});
}

static struct block_memory at(uint64_t offset) { return (struct block_memory){BLOCK + offset, NULL}; }
static struct object *block_at(uint64_t offset) { return address_map_find(OBJECT_HEAP, BLOCK + offset); }

START_TEST(events_alone_give_sites_threads_and_the_peak) {
    run_init();
    code_init();
    shadow_init();
    heap_init(10);
    heap_hooks.nanoseconds = no_time;
    uint32_t worker = run_add_thread(5), first = stack_at(0x2000), second = stack_at(0x3000);

    heap_record_allocation((struct heap_event){10, MAIN_THREAD, first}, at(0), 100, false);
    heap_record_allocation((struct heap_event){20, worker, first}, at(112), 50, false);
    heap_record_realloc((struct heap_event){30, worker, second}, block_at(0), at(4096), 400);
    heap_record_free((struct heap_event){50000, MAIN_THREAD, 0}, block_at(112));

    ck_assert_ptr_null(block_at(0));
    ck_assert_uint_eq(block_at(4100)->previous_id, RECENT[0].id);
    ck_assert_uint_eq(HEAP->live_bytes, 400);
    ck_assert_uint_eq(HEAP->peak_bytes, 450);
    ck_assert_uint_eq(HEAP->peak_at, 30);
    ck_assert_uint_eq(SITE_COUNT, 3);
    ck_assert_uint_eq(SITES[1].stack, first);
    ck_assert_uint_eq(site_at_peak(&SITES[1]).bytes, 50);
    ck_assert_uint_eq(SITES[1].max_lifetime, 49980);
    ck_assert_uint_eq(SITES[2].realloc_copied_bytes, 100);
    ck_assert_uint_eq(THREADS[worker].allocated_bytes, 450);
    ck_assert_uint_eq(THREADS[MAIN_THREAD].freed_bytes, 50);
    uint32_t count;
    ck_assert_uint_eq(timeline_rows(&count)->max_live_bytes, 450);
    ck_assert_uint_eq(count, 1);
}

int main(void) {
    TCase *tests = tcase_create("heap_events");
    tcase_add_test(tests, events_alone_give_sites_threads_and_the_peak);
    return run_tests("heap_events", tests);
}
