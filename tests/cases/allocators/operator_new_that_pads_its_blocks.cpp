// A pointer that the program's own operator new gave out keeps its block, however that is padded. So does one
// that C++ derives from it: past the count of an array, or to a second base class.
// cc: -O1 -std=c++17 -Wno-sized-deallocation
#include <cstdlib>
#include <new>

__attribute__((noipa)) void *operator new(std::size_t size) {
    auto *block = static_cast<char *>(std::malloc(size + 37));
    return block + 32;
}

__attribute__((noipa)) void *operator new(std::size_t size, std::align_val_t wanted) {
    auto alignment = static_cast<std::size_t>(wanted);
    return static_cast<char *>(std::aligned_alloc(alignment, size + alignment)) + alignment;
}

struct alignas(128) Aligned {
    char bytes[256];
};
struct Counted {
    ~Counted() { std::abort(); }
};
struct First {
    virtual ~First() = default;
};
struct Second {
    virtual ~Second() = default;
};
struct Both : First, Second {};

static void *volatile kept[5];

int main() {
    kept[0] = new Aligned;
    kept[1] = new Counted[7];
    kept[2] = static_cast<Second *>(new Both);
    kept[3] = new char[100];
    auto *text = new char[200];
    kept[4] = text + 50;
    return 0;
}

// query: SELECT size, kind FROM leaks WHERE kind != 'reachable'
// expect: 237|possible
