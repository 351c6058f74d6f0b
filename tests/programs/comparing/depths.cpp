// Sites that only deep stacks tell apart, to be built with -O0. The argument names the part that is to
// allocate more. With -DMOVED, the later lines are elsewhere.
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

static const char *grown = "";
static void *volatile kept;

static size_t size_of(const char *part, size_t usual) {
    return strcmp(part, grown) == 0 ? usual + 50000 : usual;
}

template <int depth> static void descend(size_t size) {
    if constexpr (depth == 0)
        kept = malloc(size);
    else
        descend<depth - 1>(size);
}

static void recurse(int depth, size_t size) {  // NOLINT(misc-no-recursion)
    kept = malloc(size);
    if (depth) recurse(depth - 1, size);
}

static void left() { descend<14>(size_of("left", 60000)); }

// It gives up what `left` gains, so their sum is as it was.
static void right() { descend<14>(160000 - size_of("left", 60000)); }

#ifdef MOVED
#line 500
#endif
static void twins() {
    descend<2>(10000000);
    descend<2>(size_of("twin", 10000));
}

static void fill_table() {
    std::map<int, std::vector<std::string>> table;
    std::vector<std::string> row(size_of("table", 100) / 100, std::string(100, 'x'));
    table[0] = row;
}

template <int depth> static void nest() {
    if constexpr (depth == 0)
        twins();
    else
        nest<depth - 1>();
}

int main(int argc, char **argv) {
    if (argc > 1) grown = argv[1];
    left();
    right();
    nest<20>();
    nest<20>();
    recurse(50, 5000);
    recurse(30, 5000);
    fill_table();
    return 0;
}
