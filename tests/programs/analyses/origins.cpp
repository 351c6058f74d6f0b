// Errors of each kind that has an origin or a message of its own. Each function that main calls has one.
#include <memq.h>
#include <valgrind/memcheck.h>

#include <cstdlib>
#include <cstring>
#include <list>
#include <unistd.h>
#include <vector>

// NOLINTBEGIN: every fault here is meant.
#define APART __attribute__((noipa))

struct Limits {
    int low, high;
};

struct Job {
    explicit Job(int number) : id(number) {}
    int id;
    Limits limits;
};

static volatile int sink;
static volatile size_t sixteen = 16, minus_one = -1;

template <typename T> APART static T *hide(T *pointer) { return pointer; }
APART static void decide(const int *value) {
    if (*value > 3) sink = 1;
}

extern "C" {

APART void local_scalar() {
    int limit;
    decide(hide(&limit));
}

APART void local_field() {
    Job job(1);
    decide(&hide(&job)->limits.high);
}

static inline __attribute__((always_inline)) void helper() {
    int inlined[40];
    decide(hide(inlined) + 7);
}

APART void local_of_inlined() { helper(); }

// When optimised, the two share a slot.
APART void local_in_scope(bool is_early) {
    if (is_early) {
        int early[100];
        memset(hide(early), 0, sizeof early);
    } else {
        int late[100];
        decide(hide(late) + 50);
    }
}

APART void heap_field() {
    Limits *limits = static_cast<Limits *>(malloc(3 * sizeof *limits));
    Limits copy = hide(limits)[2];
    free(limits);
    decide(&hide(&copy)->high);
}

APART void vector_field() {
    std::vector<Job> jobs;
    jobs.reserve(1);
    for (int i = 0; i < 9; i++) jobs.emplace_back(i);
    decide(&hide(&jobs.front())->limits.low);
}

APART void list_field() {
    std::list<Job> jobs;
    jobs.emplace_back(1);
    decide(&hide(&jobs.front())->limits.high);
}

APART void pool_block() {
    static int memory[16];
    VALGRIND_MALLOCLIKE_BLOCK(memory, sizeof memory, 0, 0);
    decide(hide(memory) + 2);
    VALGRIND_FREELIKE_BLOCK(memory, 0);
}

APART void requested() {
    int value = 1;
    VALGRIND_MAKE_MEM_UNDEFINED(&value, sizeof value);
    decide(hide(&value));
}

APART void as_index() {
    static int table[256];
    unsigned char index;
    sink = hide(table)[*hide(&index)];
}

APART void as_argument() {
    int fd;
    sink = close(*hide(&fd) | 0x40000000);
}

APART void sent() {
    int ends[2];
    char *text = static_cast<char *>(malloc(20));
    memset(hide(text), 'x', 12);
    sink = pipe(ends) || write(ends[1], hide(text), 20);
    free(text);
}

APART void checked() {
    char *text = static_cast<char *>(malloc(21));
    sink = VALGRIND_CHECK_MEM_IS_DEFINED(hide(text) + 1, 2) != 0;
    free(text);
}

APART void overlapping() {
    char *text = static_cast<char *>(calloc(22, 1));
    strncpy(hide(text), hide(text), sixteen);
    free(text);
}

APART void fishy() { free(hide(malloc(minus_one))); }

APART void misused() {
    char *text = static_cast<char *>(calloc(23, 1));
    sink = hide(text)[23];
    hide(text)[-1] = 0;
    free(hide(text + 1));
    free(hide(text));
    sink = hide(text)[2];
    free(hide(text));
    free(hide(new int));
}

// 100 bytes are defined, the upper halves of 3, and none of 897.
APART char *half_set(const char *name) {
    char *block = static_cast<char *>(malloc(1000));
    MEMQ_NAME(block, name);
    memset(hide(block), 1, 100);
    for (int i = 100; i < 103; i++) hide(block)[i] &= 0x0f;
    return block;
}
}

int main() {
    local_scalar();
    local_field();
    local_of_inlined();
    local_in_scope(false);
    heap_field();
    vector_field();
    list_field();
    pool_block();
    requested();
    as_index();
    as_argument();
    sent();
    checked();
    overlapping();
    fishy();
    misused();
    free(half_set("freed"));
    static char *volatile kept = half_set("kept");
    return !kept;
}
// NOLINTEND
