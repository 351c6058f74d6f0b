// Does the same work before a snapshot and between it and a second one, but for what only one part does.
#include <memq.h>
#include <stdlib.h>

struct entry {
    long key, value;
};
struct setting {
    int level;
};

static struct entry *volatile kept[2][10];
static volatile long total, only_before;
static void *volatile lost;

static void start_up(void) {
    struct setting *setting = malloc(sizeof *setting);
    setting->level = 1;
    only_before = setting->level;
    free(malloc(1 << 20));
    lost = malloc(77);
    lost = setting;
}

// The second call sometimes skips the increment, which cuts a basic block of the first.
static void work(int round) {
    for (int i = 0; i < 10; i++) {
        struct entry *entry = kept[round][i] = malloc(sizeof *entry);
        entry->key = entry->value = i;
        if (!round || i % 2) total++;
        total += entry->value;
        free(malloc(100 + i));
    }
}

int main(void) {
    start_up();
    work(0);
    MEMQ_SAVE("before");
    work(1);
    free(kept[0][0]);
    MEMQ_SAVE("after");
    return 0;
}
