// Leaks of each kind, and other things for the log to show. The argument chooses what else happens.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/memcheck.h>

#include "apart.h"

// NOLINTBEGIN: every fault here is meant.
static void *volatile kept, *volatile inside, *volatile counted, *volatile scratch;
static void **volatile holder;

static inline __attribute__((always_inline)) void allocate_inline(size_t size) { scratch = malloc(size); }
APART static void *allocate_by_jump(size_t size) { return malloc(size); }

APART static void lose(size_t size) {
    allocate_inline(size);
    scratch = NULL;
}

APART static void lose_list(void) {
    holder = malloc(16);
    *holder = allocate_by_jump(2000);
    holder = NULL;
}

// The only pointer to the block is in a word that is no longer defined.
APART static void forget(void) {
    holder = malloc(24);
    *holder = malloc(33);
    VALGRIND_MAKE_MEM_UNDEFINED(holder, 24);
}

APART static void keep(void) {
    kept = malloc(300);
    inside = (char *)malloc(70) + 3;
    size_t *array = malloc(48);
    *array = 5;
    counted = array + 1;
}

static void on_signal(int number) {
    scratch = malloc(number);
    scratch = NULL;
}

APART static void overrun(void) {
    char *volatile block = malloc(8);
    for (volatile int i = 0; i < 3; i++) scratch = (void *)(size_t)block[8];
    free(block);
    scratch = NULL;
}

static void ask(void) {
    unsigned long lost, dubious, reachable, suppressed;
    VALGRIND_DO_LEAK_CHECK;
    lose(55);
    free(kept);
    VALGRIND_DO_ADDED_LEAK_CHECK;
    free(holder);
    VALGRIND_DO_CHANGED_LEAK_CHECK;
    VALGRIND_COUNT_LEAK_BLOCKS(lost, dubious, reachable, suppressed);
    VALGRIND_PRINTF("counted %lu %lu %lu %lu\n", lost, dubious, reachable, suppressed);
}

static void command(const char *words, const void *address) {
    char text[100];
    snprintf(text, sizeof text, "%s %p 12", words, address);
    VALGRIND_MONITOR_COMMAND(text);
}

static void monitor(void) {
    char *block = calloc(10, 1);
    command("check_memory addressable", block);
    command("make_memory undefined", block + 4);
    command("check_memory defined", block);
    command("get_vbits", block + 8);
    command("xb", block + 8);
    free(block);
    VALGRIND_MONITOR_COMMAND("leak_check full reachable any heuristics newarray");
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    lose(40);
    lose(41);
    lose_list();
    forget();
    keep();
    overrun();
    puts("The buffer of this text is libc's to free.");
    if (!strcmp(mode, "ask")) ask();
    if (!strcmp(mode, "monitor")) monitor();
    if (!strcmp(mode, "fork") && fork()) wait(NULL);
    if (!strcmp(mode, "abort")) abort();
    if (!strcmp(mode, "kill")) raise(SIGKILL);
    if (!strcmp(mode, "exec")) execl("/bin/true", "true", NULL);
    return 0;
}
// NOLINTEND
