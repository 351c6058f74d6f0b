// A stream allocates at each line that uses it, and one change does away with all of that.
// With ADVISED, there is no stream.
// cc: -O0
// cc: -O2
#include <charconv>
#include <sstream>

__attribute__((noipa)) size_t print(long number) {
#ifdef ADVISED
    char text[32];
    return std::to_chars(text, text + sizeof text, number).ptr - text;
#else
    std::ostringstream out;
    out << number;
    return out.str().size();
#endif
}

int main() {
    for (int i = 0; i < 1500; i++) print(1000000000000000000);
}

// query: SELECT function, count, instr(message, 'at lines 14 to 15. Do without the stream') > 0 FROM findings
// expect: print|3000|1
