// Counting ends however a toggled function does, and holds only for the thread that is inside.
// memq: --toggle-collect=handle* --collect=loops
// cc: -O0 -pthread
// cc: -O2 -pthread
#include <csetjmp>
#include <cstdlib>
#include <thread>

#define NOIPA __attribute__((noipa))

static volatile char *bytes;
static jmp_buf back;

NOIPA static void fill(int count) {
    for (int i = 0; i < count; i++) bytes[i] = 1;
}

NOIPA static void handle_by_tail_call() { fill(1); }

NOIPA static void handle_recursively(int depth) {
    if (depth) handle_recursively(depth - 1);
    fill(10);
}

NOIPA static void handle_and_throw() {
    fill(100);
    throw 1;
}

NOIPA static void handle_and_jump() {
    fill(200);
    longjmp(back, 1);
}

NOIPA static void handle_beside_a_thread() {
    std::thread(fill, 5000).join();
    fill(1000);
}

int main() {
    bytes = static_cast<char *>(malloc(5000));
    for (int i = 0; i < 5000; i++) handle_by_tail_call(), fill(20);
    handle_recursively(2), fill(5000);
    try {
        handle_and_throw();
    } catch (int) {
        bytes[0] = 1;
    }
    if (!setjmp(back)) handle_and_jump();
    bytes[0] = 1;
    handle_beside_a_thread(), fill(5000);
    return 0;
}

// query: SELECT writes, unwritten_bytes FROM sites WHERE function = 'main' AND max_size = 5000
// expect: 6330|0
// query: SELECT entries, iterations FROM loops WHERE function = 'fill'
// expect: 5006|6330
// query: SELECT sum(reads + writes) FROM threads WHERE id > 1
// expect: 0
