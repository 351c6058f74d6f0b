// A trace misses no kind of store, in any translation, and takes no neighbour's store for its own.
// memq: --trace-writes=cell.middle --trace-writes=cell.small --trace-writes=cell.flag --trace-writes=cell.text
// cc: -O0
// cc: -O2
// cc: -O2 -static
#include <emmintrin.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define NOIPA __attribute__((noipa))

struct cell {
    long before, middle, after;
    signed char small;
    int other : 3, flag : 4;
    char text[10];
} cell;

NOIPA static void constant(void) { cell.middle = 1; }
NOIPA static void pointer(long *place) { *place = 2; }
NOIPA static void vector(void *place) { _mm_storeu_si128(place, _mm_set_epi64x(3, 99)); }
NOIPA static void atomic(void) { __atomic_add_fetch(&cell.middle, 1, __ATOMIC_SEQ_CST); }
NOIPA static void swap(long expected) { __sync_bool_compare_and_swap(&cell.middle, expected, 5); }
NOIPA static void copy(size_t size) { memcpy(&cell.middle, &(long){6}, size); }
NOIPA static void string(void *place, size_t count) {
    __asm__ volatile("rep stosq" : "+D"(place), "+c"(count) : "a"(7L) : "memory");
}
NOIPA static void push(long *above) {
    __asm__ volatile("xchg %0, %%rsp; pushq $8; pop %%rax; xchg %0, %%rsp" : "+r"(above) : : "rax", "memory");
}
NOIPA static void floating(void) { __asm__ volatile("fldz; fstpt %0" : "=m"(*(char(*)[10]) & cell.middle)); }

// The second call has room for the target, but too little to read.
NOIPA static int kernel(void) {
    int ends[2];
    struct iovec parts[] = {{&cell.before, sizeof(long)}, {&cell.middle, sizeof(long)}};
    return pipe(ends) || write(ends[1], (long[]){0, 9, 0}, 24) != 24 || readv(ends[0], parts, 2) != 16 ||
           read(ends[0], &cell, 16) != 8;
}

NOIPA static void narrow(volatile struct cell *each) {
    each->small = -2, each->flag = -3, each->other = 1, each->text[1] = 'A', each->after = 1;
}

int main(void) {
    constant(), pointer(&cell.middle), vector(&cell.before), atomic(), swap(-1), swap(4), copy(sizeof(long));
    string(&cell.before, 3), push(&cell.after), floating(), narrow(&cell);
    return kernel();
}

// query: SELECT old_value, new_value, (SELECT function FROM frames WHERE stack_id = w.stack_id AND file LIKE '%/trace_every_store.c' ORDER BY depth) FROM traced_writes w WHERE target = 'cell.middle' AND old_value != new_value ORDER BY id
// expect: 0|1|constant
// expect: 1|2|pointer
// expect: 2|3|vector
// expect: 3|4|atomic
// expect: 4|5|swap
// expect: 5|6|copy
// expect: 6|7|string
// expect: 7|8|push
// expect: 8|0|floating
// expect: 0|9|kernel
// query: SELECT count(*) FROM traced_writes w WHERE old_value = new_value AND NOT EXISTS (SELECT 1 FROM frames WHERE stack_id = w.stack_id AND function = 'copy')
// expect: 0
// query: SELECT target, quote(old_value), quote(new_value) FROM traced_writes WHERE target != 'cell.middle' ORDER BY id
// expect: cell.small|0|-2
// expect: cell.flag|0|-3
// expect: cell.text|X'00000000000000000000'|X'00410000000000000000'
