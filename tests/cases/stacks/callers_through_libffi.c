// libffi calls with its stack pointer above its own return address. Every caller survives that, each time.
// cc: -O1 -lffi
#include <ffi.h>
#include <stdlib.h>

static void *volatile block;

__attribute__((noipa)) static void callback(void) { block = malloc(111); }

__attribute__((noipa)) static void afterwards(void) { block = malloc(222); }

__attribute__((noipa)) static void dispatch(void) {
    ffi_cif interface;
    ffi_prep_cif(&interface, FFI_DEFAULT_ABI, 0, &ffi_type_void, NULL);
    for (int i = 0; i < 3; i++) {
        ffi_call(&interface, callback, NULL, NULL);
        afterwards();
    }
}

int main(void) {
    dispatch();
    return 0;
}

// query: SELECT s.allocs, sum(f.module LIKE '%libffi%'), sum(f.function IN ('ffi_call', 'dispatch', 'main')) FROM sites s JOIN frames f USING (stack_id) WHERE s.max_size = 111 GROUP BY s.id
// expect: 3|3|3
// query: SELECT f.function FROM sites s JOIN frames f USING (stack_id) WHERE s.max_size = 222 AND NOT f.in_allocator ORDER BY f.depth
// expect: afterwards
// expect: dispatch
// expect: main
// query: SELECT caller, callee FROM call_edges e JOIN functions f ON f.id = e.caller_id WHERE e.total_instructions > f.total_instructions
