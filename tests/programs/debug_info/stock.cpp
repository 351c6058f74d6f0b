// The second unit of shop.cpp, whose addresses and ranges do not start at those of the first.
#include <vector>

struct Shelf {
    long width, load;
};

Shelf shelves[4];

int count_stock(int kinds) {
    std::vector<Shelf> spare;
    for (int i = 0; i < 10 * kinds; i++) spare.push_back({i, kinds});
    shelves[1] = spare.back();
    return spare.size();
}
