// A container is one finding, whichever lines add to it. A block that merely replaces another is no growth.
// cc: -O0
// cc: -O2
#include <string>
#include <unordered_set>
#include <vector>
#define NOIPA __attribute__((noipa))

static volatile char sink;

NOIPA void text() {
    std::string all;
    for (int i = 0; i < 30000; i++) {
        all.append("seven b");
        all.append("and six");
        all.append("x", 1);
    }
    for (char letter : all) sink = letter;
}
NOIPA void lines(const std::string &line) {
    std::vector<std::string> all;
    for (int i = 0; i < 2000; i++) {
        all.push_back(line);
        all.push_back(line);
        all.push_back(line);
    }
    for (const std::string &each : all)
        for (char letter : each) sink = letter;
}
NOIPA void table() {
    std::unordered_set<int> all;
    for (int i = 0; i < 20000; i++) all.insert(i);
}
// It doubles once, which leaves half of it spare by design.
NOIPA void nearly_reserved() {
    std::vector<long> all;
    all.reserve(20000);
    for (long i = 0; i <= 20000; i++) all.push_back(i);
    for (long each : all) sink = static_cast<char>(each);
}
NOIPA void copies() {
    for (int i = 0; i < 40; i++) {
        std::vector<char> larger;
        {
            const std::vector<char> first(10000, 1);
            for (char each : first) sink = each;
            larger = std::vector<char>(20000, 2);
        }
        for (char each : larger) sink = each;
    }
}

int main() {
    text();
    lines("too long to lie inside the string itself");
    table();
    nearly_reserved();
    copies();
}

// The string's capacity doubles from 30 to 491,520, 6,000 strings outgrow 13 blocks, and the table has from 13 to 20,753 buckets.
// query: SELECT function, kind, count FROM findings WHERE kind <> 'small' ORDER BY line
// expect: text|container_growth|14
// expect: lines|container_growth|13
// expect: table|container_growth|10
