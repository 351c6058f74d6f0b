// The strings inside a stream are not the caller's to keep or reserve, so the advice is about the stream.
// cc: -O0
// cc: -O2
#include <sstream>
#define NOIPA __attribute__((noipa))

NOIPA double parse() {
    std::istringstream in("1.5");
    double number = 0;
    in >> number;
    return number;
}
NOIPA void print() {
    std::ostringstream out;
    for (int i = 0; i < 40000; i++) out << "word ";
}

int main() {
    for (int i = 0; i < 2000; i++) parse();
    print();
}

// query: SELECT function, kind, instr(message, 'stream') > 0 FROM findings ORDER BY line
// expect: parse|temporary|1
// expect: print|container_growth|1
