// A container also grows when its old block came from other machine code: from `reserve`, or from another inlined
// copy of the line. A conversion to a block of twice the size is no growth.
// cc: -O0
// cc: -O2
#include <cstring>
#include <vector>
#define NOIPA __attribute__((noipa))

static volatile char sink;

struct Buffer {
    char *bytes = nullptr;
    size_t size = 0;
    __attribute__((always_inline)) void grow() {
        size_t larger = size ? 2 * size : 1024;
        char *moved = new char[larger];
        if (size) memcpy(moved, bytes, size);
        delete[] bytes;
        memset(moved + size, 1, larger - size);
        bytes = moved, size = larger;
    }
};

NOIPA void first(Buffer &buffer) { buffer.grow(); }
NOIPA void second(Buffer &buffer) { buffer.grow(); }
NOIPA void reserved() {
    std::vector<long> numbers;
    numbers.reserve(16);
    for (int i = 0; i < 32; i++) numbers.push_back(i);
    for (long number : numbers) sink = static_cast<char>(number);
}
NOIPA void escaped() {
    volatile char *text = new char[100]();
    volatile char *escaped = new char[200];
    for (int i = 0; i < 100; i++) escaped[i] = text[i];
    delete[] text;
    delete[] escaped;
}

int main() {
    for (int i = 0; i < 900; i++) reserved(), escaped();
    Buffer buffer;
    for (int i = 0; i < 5; i++) first(buffer), second(buffer);
    for (size_t i = 0; i < buffer.size; i++) sink = buffer.bytes[i];
    delete[] buffer.bytes;
}

// query: SELECT function, kind, count, bytes, peak_fall_bytes FROM findings ORDER BY line
// expect: Buffer::grow|container_growth|9|523264|262144
// expect: reserved|container_growth|900|115200|0
