// Findings whose order in a report is not that of their bytes. With an argument, only the minor ones.
#include <cstdlib>
#include <cstring>

struct Record {
    long id;
    char note[248];
};

static volatile long sink;
static void *volatile kept[20000];
static int kept_count;

static void *use(void *block, size_t size) {
    memset(block, 1, size);
    for (size_t i = 0; i < size; i++) sink = static_cast<volatile unsigned char *>(block)[i];
    return block;
}
// NOLINTBEGIN(*-realloc-usage, *.Malloc)
static void output() {
    void *block = nullptr;
    for (size_t size = 256; size <= 1 << 19; size *= 2) block = realloc(block, size);
    free(use(block, 1 << 19));
}
static void words() {
    for (int i = 0; i < 16000; i++) kept[kept_count++] = use(malloc(8), 8);
}
static void records() {
    for (int i = 0; i < 1000; i++) kept[kept_count++] = use(new Record, 8);
}
static void buffer() { kept[kept_count++] = use(malloc(200000), 1000); }
static void scratch() {
    for (int i = 0; i < 1000; i++) free(use(malloc(20), 20));
}

int main(int argc, char **) {
    output();
    words();
    if (argc == 1) records(), buffer(), scratch();
    // The peak, and most of the run.
    free(use(malloc(2000000), 2000000));
}
// NOLINTEND(*-realloc-usage, *.Malloc)
