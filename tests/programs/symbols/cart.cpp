#include <cstdlib>
#include <vector>

namespace core {
namespace {
struct Dice {
    __attribute__((always_inline)) int roll() { return rand() % 6; }
};
}  // namespace

struct Cart {
    std::vector<int> items;
    __attribute__((noinline)) void fill(int count) {
        for (int i = 0; i < count; i++) items.push_back(Dice().roll());
    }
};

Cart spare;
}  // namespace core

int main(int argc, char **) {
    core::spare.fill(argc);
    return core::spare.items[0];
}
