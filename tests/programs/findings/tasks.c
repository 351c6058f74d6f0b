// OpenMP's runtime allocates and frees a block for each task. Only the one from omp_alloc is the program's.
#include <stddef.h>
#include <stdint.h>

// Each compiler has its own <omp.h>, and clang-tidy may have none.
void *omp_alloc(size_t size, uintptr_t allocator);
void omp_free(void *block, uintptr_t allocator);

static void spawn(int count) {
    for (int i = 0; i < count; i++) {
#pragma omp parallel num_threads(2)
#pragma omp task
        __asm__ volatile("");
    }
}

int main(void) {
    omp_free(omp_alloc(1000000, 0), 0);
    spawn(2000);
    return 0;
}
