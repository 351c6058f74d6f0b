// Shrinking a vector saves even one spare pointer, but not the padding of its elements.
// cc: -O0
// cc: -O2
#include <vector>
#define NOIPA __attribute__((noipa))

struct Padded {
    NOIPA explicit Padded(int number) : id(number), size(number) {}
    NOIPA Padded(const Padded &other) : id(other.id), size(other.size) {}  // NOLINT(*-use-equals-default)
    long id;
    int size;
};

enum { COUNT = 5000 };
static std::vector<void *> lists[COUNT];
static std::vector<Padded> pairs[COUNT];

NOIPA void pointers(std::vector<void *> &list) { list.push_back(&list); }
NOIPA void padded(std::vector<Padded> &pair) { pair.emplace_back(1); }

int main() {
    for (auto &list : lists)
        for (volatile int i = 0; i < 3; i = i + 1) pointers(list);
    for (auto &pair : pairs)
        for (volatile int i = 0; i < 2; i = i + 1) padded(pair);
}

// The 16 bytes are the last vector's old block.
// query: SELECT function, peak_bytes FROM findings WHERE kind = 'container_growth' ORDER BY line
// expect: pointers|40000
// expect: padded|16
