// A block inside a pool's chunk outlives it unless the pool has AUTO_FREE, however the chunk ends.
#include <stddef.h>
#include <sys/mman.h>
#include <valgrind/valgrind.h>

enum { CHUNK = 4096 };

// The pool is named by its one chunk.
static char *pool_with_block(int flags, size_t size) {
    char *chunk = mmap(NULL, CHUNK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    VALGRIND_CREATE_MEMPOOL_EXT(chunk, 0, 0, flags);
    VALGRIND_MEMPOOL_ALLOC(chunk, chunk, CHUNK);
    VALGRIND_MALLOCLIKE_BLOCK(chunk + 64, size, 0, 0);
    return chunk;
}

int main(void) {
    char *pool = pool_with_block(VALGRIND_MEMPOOL_METAPOOL, 100);
    VALGRIND_MEMPOOL_FREE(pool, pool);
    pool = pool_with_block(0, 101);
    VALGRIND_MEMPOOL_FREE(pool, pool);
    pool = pool_with_block(0, 102);
    VALGRIND_MEMPOOL_TRIM(pool, pool + CHUNK, 0);
    pool = pool_with_block(0, 103);
    VALGRIND_DESTROY_MEMPOOL(pool);
    pool = pool_with_block(VALGRIND_MEMPOOL_METAPOOL | VALGRIND_MEMPOOL_AUTO_FREE, 104);
    VALGRIND_MEMPOOL_FREE(pool, pool);
    return 0;
}

// query: SELECT size, count(*), count(freed_at) FROM objects WHERE kind = 'pool' GROUP BY size ORDER BY size
// expect: 100|1|0
// expect: 101|1|0
// expect: 102|1|0
// expect: 103|1|0
// expect: 104|1|1
// expect: 4096|5|5
// query: SELECT size, kind FROM leaks WHERE size BETWEEN 100 AND 104 ORDER BY size
// expect: 100|definite
// expect: 101|definite
// expect: 102|definite
// expect: 103|definite
