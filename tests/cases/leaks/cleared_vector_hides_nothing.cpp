// The dangling pointers beyond a cleared vector's end keep no later block, whatever its size, and though
// the freed blocks' neighbours live on.
#include <cstdlib>
#include <vector>

static std::vector<void *> *volatile owners;
static std::vector<void *> neighbours;
static void *volatile latest;

__attribute__((noipa)) static void fill_and_clear(std::size_t size, int count, bool keeps_neighbours) {
    owners = new std::vector<void *>;
    neighbours.push_back(owners);
    for (int i = 0; i < count; i++) {
        owners->push_back(std::malloc(size));
        if (keeps_neighbours) neighbours.push_back(std::malloc(size));
    }
    for (void *block : *owners) std::free(block);
    owners->clear();
}

__attribute__((noipa)) static void lose(std::size_t size, int count) {
    for (int i = 0; i < count; i++) latest = std::malloc(size);
    latest = nullptr;
}

static void both(std::size_t size, int count, bool keeps_neighbours) {
    fill_and_clear(size, count, keeps_neighbours);
    lose(size, count);
}

int main() {
    both(40, 1000, false);
    both(100, 1000, true);
    both(5000, 100, true);
    both(30000000, 1, false);
    return 0;
}

// query: SELECT size, kind, count(*) FROM leaks WHERE function = 'lose' GROUP BY 1, 2
// expect: 40|definite|1000
// expect: 100|definite|1000
// expect: 5000|definite|100
// expect: 30000000|definite|1
