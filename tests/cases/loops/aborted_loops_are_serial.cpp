// A loop that the run leaves by throw, longjmp or exit is a search. A check that never fails is no way out.
// cc: -O0
// cc: -O1
// cc: -O2 -fno-tree-vectorize
// memq: --collect=loops
#include <csetjmp>
#include <cstdlib>

#define NOIPA __attribute__((noipa))

enum { N = 100 };
static int numbers[N], out[N];
static std::jmp_buf escape;

NOIPA static void check(int number, int key) {
    if (number == key) throw 1;
}
NOIPA static void jump_if(int number, int key) {
    if (number == key) std::longjmp(escape, 1);  // NOLINT(cert-err52-cpp)
}

NOIPA static void throws(int n, int key) {
    for (int i = 0; i < n; i++) {
        if (numbers[i] == key) throw 1;
        out[i] = i;
    }
}
NOIPA static void callee_throws(int n, int key) {
    for (int i = 0; i < n; i++) check(numbers[i], key);
}
NOIPA static void catches_outside(int n, int key) {
    try {
        for (int i = 0; i < n; i++) check(numbers[i], key);
    } catch (int) {
        out[0] = 1;
    }
}
NOIPA static void callee_jumps(int n, int key) {
    for (int i = 0; i < n; i++) jump_if(numbers[i], key);
}
NOIPA static void never_throws(int n, int key) {
    for (int i = 0; i < n; i++) {
        if (numbers[i] == key) throw 1;
        check(numbers[i], key);
    }
}
NOIPA static void exits(int n, int key) {
    for (int i = 0; i < n; i++) {
        if (numbers[i] == key) std::exit(0);
        out[i] = i;
    }
}

int main() {
    for (int i = 0; i < N; i++) numbers[i] = i;
    void (*const throwers[])(int, int) = {throws, callee_throws, catches_outside};
    for (auto thrower : throwers) {
        try {
            thrower(N, 50);
        } catch (int) {
            out[0] = 1;
        }
    }
    if (!setjmp(escape)) callee_jumps(N, 50);  // NOLINT(cert-err52-cpp)
    try {
        never_throws(N, -1);
        exits(N, 50);
    } catch (int) {
        out[0] = 1;
    }
    return 1;
}

// query: SELECT function, verdict, reason FROM loops WHERE file LIKE '%/aborted_loops_are_serial.cpp' AND function <> 'main' ORDER BY line
// expect: throws|serial|its data decide when it ends
// expect: callee_throws|serial|its data decide when it ends
// expect: catches_outside|serial|its data decide when it ends
// expect: callee_jumps|serial|its data decide when it ends
// expect: never_throws|parallel|
// expect: exits|serial|its data decide when it ends
