// Each function named site_* allocates in another way. Every compiler and level must find the same types.
#include <list>
#include <memory>
#include <vector>

#define SITE extern "C" __attribute__((noinline))
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

namespace shop {
struct Item {
    volatile long price = 0, stock = 0;
};
class Shelf {
  public:
    ~Shelf() { slot = 0; }
    volatile long slot;
};
static volatile int visits;
}  // namespace shop

struct Base {
    virtual ~Base() = default;
};
struct Derived : Base {
    __attribute__((noinline)) Derived() { KEEP(this); }
    long extra;
};
struct Order {
    long amount, note;
};

struct Pin {
    Pin() : height(1) {}
    volatile long height;
};

volatile int ten = 10;

SITE void site_new() {
    auto *item = new shop::Item;
    KEEP(item);
    delete item;
}

SITE void site_derived() {
    Base *base = new Derived;
    KEEP(base);
    delete base;
}

// The count in front is as large as an element.
SITE void site_array() {
    auto *shelves = new shop::Shelf[ten];
    KEEP(shelves);
    delete[] shelves;
}

SITE void site_unique() {
    auto item = std::make_unique<shop::Item>();
    KEEP(item.get());
}

SITE void site_unique_array() {
    auto items = std::make_unique<shop::Item[]>(ten);
    KEEP(items.get());
}

SITE void site_list() {
    std::list<Pin> pins(1);
    KEEP(&pins.back());
}

SITE long site_vector() {
    std::vector<Order> orders;
    for (long i = 0; i < 500 * ten; i++) orders.push_back({i, i});
    KEEP(orders.data());
    long total = 0;
    for (Order &order : orders) total += *static_cast<volatile long *>(&order.amount);
    return total;
}

int main() {
    shop::visits = 1;
    site_list();
    site_new();
    site_derived();
    site_array();
    site_unique();
    site_unique_array();
    return site_vector() == 0;
}
