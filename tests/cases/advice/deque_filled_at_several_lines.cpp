// One change serves all the lines that fill a deque, so they are one finding. Another class's deque is its own.
// cc: -O0
// cc: -O2
#include <deque>
#define NOIPA __attribute__((noipa))

// One fills a chunk.
struct Token {
    char text[512];
};

struct Scanner {
    std::deque<Token> tokens;
    NOIPA void word() { tokens.emplace_back(); }
    NOIPA void comma() { tokens.emplace_back(); }
};

struct Printer {
    std::deque<Token> tokens;
    NOIPA void put() { tokens.emplace_back(); }
};

int main() {
    Scanner scanner;
    Printer printer;
    for (volatile int i = 0; i < 3000; i = i + 1) scanner.word(), scanner.tokens.pop_front();
    for (volatile int i = 0; i < 2500; i = i + 1) scanner.comma(), scanner.tokens.pop_front();
    for (volatile int i = 0; i < 2200; i = i + 1) printer.put(), printer.tokens.pop_front();
}

// query: SELECT function, count FROM findings WHERE goal = 'churn' ORDER BY line
// expect: Scanner::word|5500
// expect: Printer::put|2200
