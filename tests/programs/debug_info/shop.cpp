// With stock.cpp, a program that has inlined calls, types, locals, globals and a thread-local.
#include <vector>

struct Item {
    int key;
    char tag;
    double weight;
};

int count_stock(int kinds);

thread_local int made = 3;
static long totals[8];
Item *volatile last;

struct Cart {
    std::vector<int> items;
    void fill(int count) {
        for (int i = 0; i < count; i++) items.push_back(i);
    }
};

__attribute__((noinline)) static Item *make_item(int key) {
    volatile int scratch[4] = {key};
    made++;
    totals[key % 8]++;
    return new Item{scratch[0], 'a', 0};
}

int main(int argc, char **) {
    Cart cart;
    cart.fill(argc * 100);
    last = make_item(argc);
    return count_stock(argc) + cart.items.size() + totals[1] == 0;
}
