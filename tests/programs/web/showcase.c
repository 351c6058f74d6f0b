// A little of everything that the browser interface shows. After setting that up it says "ready", allocates
// one more block for each line of input, and ends with the input. Its argument names a phase and a block.
#include <memq.h>
#include <pthread.h>
#include <stdio.h>

#include "apart.h"

enum { BUFFER = 100000, WRITTEN = 30000, READ = 10000, NODES = 50, ROUNDS = 2000, GROWTH = 4096 };

struct node {
    struct node *next;
    char mark;
    long weight;
};

struct node *list;
static char *buffer;

APART static void fill(void) { write_bytes(buffer, WRITTEN); }

APART static void *scan(void *unused) {
    read_bytes(buffer, READ);
    return unused;
}

// Source is text: </script><img src=x onerror=alert(1)>
APART static void link_nodes(void) {
    for (int i = 0; i < NODES; i++) {
        struct node *node = opaque(malloc(sizeof *node));
        MEMQ_TYPE(node, "struct node");
        node->next = list;
        node->weight = i;
        list = node;
    }
}

APART static void churn(void) {
    for (int i = 0; i < ROUNDS; i++) free(opaque(malloc(40)));
    char *text = NULL;
    for (size_t size = 16; size <= 256; size *= 2) text = opaque(realloc(text, size));
    free(text);
}

APART static void *lose(void *unused) {
    char *block = opaque(malloc(777));
    read_bytes(block + 777, 1);
    return unused;
}

APART static void grow(void) { write_bytes(opaque(malloc(GROWTH)), 1); }

static void in_thread(void *(*work)(void *)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL)) abort();
}

int main(int count, char **arguments) {
    if (count < 2) return 2;
    MEMQ_PHASE(arguments[1]);
    buffer = opaque(malloc(BUFFER));
    MEMQ_NAME(buffer, arguments[1]);
    fill();
    in_thread(scan);
    MEMQ_PHASE("churn");
    link_nodes();
    churn();
    in_thread(lose);
    char line[80];
    while (puts("ready") >= 0 && fflush(stdout) == 0 && fgets(line, sizeof line, stdin)) grow();
    return 0;
}
