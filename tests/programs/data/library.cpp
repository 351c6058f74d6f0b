// The standard library's strings, vectors and wrappers, as members and as containers.
#include <atomic>
#include <cstdio>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace shop {
struct Item {
    int price;
    long weight;
};

struct Named {
    int id = -1;
    std::string name;
};

struct Cart : Named {
    int id = 0;
    std::vector<Item> items;
    std::unique_ptr<Item> gift;
    std::atomic<int> visits{3};
    std::string_view label = "a view";
    std::vector<bool> flags;
};

Cart first;
std::list<Cart> carts;
std::vector<std::vector<long>> shelves;
}  // namespace shop

static void fill(shop::Cart &cart, int id, const char *name) {
    cart.id = id;
    cart.name = name;
    cart.items.reserve(10);
    for (int i = 0; i < 3; i++) cart.items.push_back({10 * id + i, i});
    cart.items.pop_back();
}

__attribute__((noinline)) static void empty_shelves() {
    for (int i = 0; i < 100; i++) {
        shop::shelves.emplace_back(1000, i + 1);
        shop::shelves.back().resize(10);
    }
}

int main() {
    fill(shop::first, 1, "short");
    fill(shop::carts.emplace_back(), 2, "a name that is too long to lie inside the string");
    shop::first.gift = std::make_unique<shop::Item>(shop::Item{99, 1});
    empty_shelves();
    puts("ready");
    fflush(stdout);
    getchar();
}
