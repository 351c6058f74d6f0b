/* Uses every macro of memq.h but MEMQ_PAUSE, in what C89 and C++ share. It prints what its queries return. */
#include <memq.h>
#include <stdio.h>
#include <stdlib.h>

static void ask(const char *sql) {
    __extension__ long long value = -1;
    int failed = MEMQ_QUERY(sql, &value);
    printf("%d:%ld ", failed != 0, (long)value);
}

static void fill(volatile char *block, int from, int to) {
    while (from < to) block[from++] = 1;
}

__attribute__((noinline)) static void lose(void) {
    char *volatile lost = (char *)malloc(777);
    (void)lost;
}

int main(void) {
    char *block;
    MEMQ_PHASE("first");
    block = (char *)malloc(100);
    MEMQ_NAME(block + 5, "it's \"mine\"");
    MEMQ_TYPE(block, "struct node");
    fill(block, 0, 10);
    MEMQ_SAVE("early");

    MEMQ_PHASE("uncounted");
    MEMQ_COUNTING(0);
    fill(block, 10, 30);
    MEMQ_PHASE("silent");
    fill(block, 10, 30);
    MEMQ_PHASE("last");
    MEMQ_COUNTING(1);
    fill(block, 30, 35);

    ask("SELECT writes FROM objects WHERE name LIKE '%mine%'");
    ask("SELECT 2.0");
    ask("SELECT 1 << 40");
    lose();
    MEMQ_SAVE("leaky");
    ask("SELECT nonsense");
    ask("SELECT 1 WHERE 0");
    ask("SELECT NULL");
    ask(NULL);
    MEMQ_NAME(NULL, "nothing");
    free(block);
    return 0;
}
