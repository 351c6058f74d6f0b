// Memory that grows in each way, and memory that only seems to. With an argument, all is freed at the end.
// With two, it only starts a thread.
#include <cstdlib>
#include <map>
#include <sys/mman.h>
#include <thread>
#include <valgrind/valgrind.h>
#include <vector>

#define SITE extern "C" __attribute__((noinline))

constexpr int STEPS = 2000, ARENA = 64 << 10;
static char pool[STEPS * 64];
static std::vector<void *> early, phase, arenas;

static void *map() {
    return mmap(nullptr, ARENA, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

SITE void grows_nodes(std::map<int, int> &cache, int key) { cache[key] = key; }
SITE void grows_vector(std::vector<long> &log) { log.resize(log.size() + 16); }
SITE void grows_mappings() { arenas.push_back(map()); }
SITE void grows_pool(int index) { VALGRIND_MALLOCLIKE_BLOCK(pool + 64L * index, 64, 0, 0); }
SITE void early_table() { early.push_back(std::malloc(100)); }
SITE void passing_phase() { phase.push_back(std::malloc(1000)); }
SITE void passing_mapping() { munmap(map(), ARENA); }
SITE void reused_buffer(void *&buffer) {
    std::free(buffer);
    buffer = std::malloc(100000);
}
SITE void *late_buffer() { return std::malloc(1 << 20); }

static void free_all(std::vector<void *> &blocks) {
    for (void *block : blocks) std::free(block);
    blocks.clear();
}

int main(int argc, char **) {
    if (argc > 2) return std::thread([] {}).join(), 0;
    for (auto *blocks : {&early, &phase, &arenas}) blocks->reserve(STEPS);
    std::map<int, int> cache;
    std::vector<long> log;
    void *buffer = nullptr, *volatile late = nullptr;
    for (int i = 0; i < STEPS; i++) early_table();
    for (int step = 0; step < STEPS; step++) {
        grows_nodes(cache, step);
        grows_vector(log);
        grows_pool(step);
        if (step % 20 == 0) grows_mappings();
        if (step % 20 == 0) passing_mapping();
        if (step > STEPS / 2 && step < STEPS * 8 / 10) passing_phase();
        if (step == STEPS * 8 / 10) free_all(phase), late = late_buffer();
        reused_buffer(buffer);
        for (volatile int i = 0; i < 1000; i = i + 1) continue;
    }
    if (argc == 1) _Exit(0);
    for (int i = 0; i < STEPS; i++) VALGRIND_FREELIKE_BLOCK(pool + 64L * i, 0);
    for (void *arena : arenas) munmap(arena, ARENA);
    free_all(early);
    std::free(buffer);
    std::free(late);
}
