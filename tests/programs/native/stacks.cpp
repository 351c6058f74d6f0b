// Allocates along paths that an unwinder finds hard: tail calls, recursion, frames of variable size, a
// signal's handler, a thread, an exception, and the time before and after main.
#include <alloca.h>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <thread>

#include "apart.h"

static void *volatile kept;
static const char *volatile word = "a word";
static volatile int returns;

APART void *wrapper(size_t size) { return malloc(size); }
APART void *outer_wrapper(size_t size) { return wrapper(size + 1); }

APART void recurse(int depth) {
    if (depth)
        recurse(depth - 1);
    else
        free(kept = outer_wrapper(100));
    returns = returns + 1;
}

// Only the Valgrind tool sees that these ran, since they are called through a pointer and leave by a jump.
static void *(*volatile allocate)(size_t) = wrapper;
static void (*volatile descend)(int);

APART void descend_by_pointer(int depth) {
    if (depth)
        descend(depth - 1);
    else
        free(kept = allocate(77));
    returns = returns + 1;
}

APART void forward(int depth) { descend_by_pointer(depth); }

// Nor can the code tell which of two jumps was taken.
APART void *other_wrapper(size_t size) { return calloc(size, 1); }
APART void *yet_another_wrapper(size_t size) { return calloc(1, size); }
APART void *either(size_t size) { return returns < 0 ? other_wrapper(size) : yet_another_wrapper(size); }

APART void variable_frame(size_t size) {
    alignas(64) char aligned[64];
    kept = aligned;
    kept = alloca(size);
    delete[] static_cast<char *>(kept = new char[9]);
    free(kept = strdup(word));
}

APART void on_signal(int) { free(kept = calloc(3, 5)), returns = returns + 1; }

APART void fill_map() {
    std::map<int, std::string> map;
    for (int i = 0; i < 50; i++) map[i] = std::string(40 + i, 'x');
}

static struct Lasting {
    APART Lasting() { kept = malloc(111); }
    APART ~Lasting() { kept = malloc(222); }
} lasting;

int main() {
    recurse(3);
    recurse(300);
    descend = forward;
    for (int depth = 0; depth < 20; depth++) descend(depth);
    free(kept = either(55));
    variable_frame(1000);
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    std::thread(fill_map).join();
    try {
        kept = new char[1ULL << 60];
    } catch (const std::bad_alloc &) {
        free(kept = aligned_alloc(64, 128));
    }
    return 0;
}
