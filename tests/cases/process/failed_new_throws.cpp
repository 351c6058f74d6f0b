// A `new` that fails calls the new-handler and throws, as it does outside Valgrind, and counts nowhere.
#include <cstddef>
#include <new>

static volatile std::size_t too_much = 1ULL << 60;
static void *volatile kept;
static int handled;

template <typename Allocate> static bool throws(Allocate allocate) {
    try {
        kept = allocate();
    } catch (const std::bad_alloc &) {
        return true;
    }
    return false;
}

static void give_up_at_the_third() {
    if (++handled % 3 == 0) throw std::bad_alloc();
}

int main() {
    if (!throws([] { return new char[too_much]; })) return 1;
    if (!throws([] { return operator new(too_much, std::align_val_t(64)); })) return 2;
    std::set_new_handler(give_up_at_the_third);
    if (!throws([] { return operator new(too_much); }) || handled != 3) return 3;
    kept = new (std::nothrow) char[too_much];
    if (kept || handled != 6) return 4;
    kept = operator new(777, std::align_val_t(256), std::nothrow);
    return 0;
}

// query: SELECT count(*) FROM sites WHERE kind = 'heap' AND max_size > 1000000
// expect: 0
// query: SELECT function, allocator, address % 256 FROM objects WHERE size = 777
// expect: main|operator new|0
// query: SELECT stack LIKE 'operator new% < main (%)' FROM sites WHERE max_size = 777
// expect: 1
