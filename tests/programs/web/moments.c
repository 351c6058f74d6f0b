// A heap with two brief spikes and a buffer that doubles. Then each line of input is a command: `busy`
// replaces blocks until the next line, `pause` pauses twice in a row, and `exec` runs another program.
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "apart.h"

#include "memq.h"

enum { MIB = 1 << 20, KEPT = 4 };

static void *volatile kept[KEPT];
static void *volatile buffer;

APART static void churn(int rounds) {
    static unsigned turn;
    for (int i = 0; i < rounds; i++, turn++) {
        free(kept[turn % KEPT]);
        kept[turn % KEPT] = malloc(100000 + turn % 97 * 1000);
        for (volatile int work = 0; work < 200; work++) {
        }
    }
}

APART static void decode(void) { free(buffer = malloc(50 * MIB)); }

APART static void parse(void) { free(buffer = malloc(30 * MIB)); }

APART static void append(void) {
    buffer = NULL;
    for (size_t size = MIB; size <= 8 * MIB; size *= 2) {
        void *old = buffer;
        buffer = malloc(size);
        free(old);
        churn(10);
    }
}

static void answer(void) {
    puts("ok");
    fflush(stdout);
}

int main(void) {
    churn(50);
    parse();
    churn(50);
    decode();
    append();
    answer();
    for (char line[16]; fgets(line, sizeof line, stdin);) {
        answer();
        if (strcmp(line, "exec\n") == 0) execlp("cat", "cat", NULL);
        if (strcmp(line, "busy\n") == 0)
            while (!poll(&(struct pollfd){.events = POLLIN}, 1, 0)) churn(100);
        for (int i = 0; i < 2 && strcmp(line, "pause\n") == 0; i++) {
            churn(1);
            MEMQ_PAUSE();
        }
    }
    return 0;
}
