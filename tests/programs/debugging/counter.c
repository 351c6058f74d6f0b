// Changes a few variables, as each line of its input says.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile long total;
static volatile struct job { long id, state; } * job;

static long twice(long number) { return 2 * number; }

static void add(long amount) {
    total += amount;
    job->state = amount;
}

int main(void) {
    job = calloc(1, sizeof *job);
    add(1);
    for (char line[32]; fgets(line, sizeof line, stdin); printf("%ld\n", total), fflush(stdout)) {
        if (*line == 'f' && !fork()) add(1000), _exit(0);
        if (*line == 'f') wait(NULL);
        if (*line == 'm')
            for (long i = 0; i < 100010; i++) total = twice(i);
        add(strtol(line, NULL, 10));
    }
    return 0;
}
