// Each function named site_* allocates in another way. Every compiler and level must find the same types.
#include <stdint.h>
#include <stdlib.h>

#define SITE __attribute__((noinline))
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

struct node {
    struct node *next;
    long key;
};
struct pair {
    long left, right;
};
struct table {
    long count;
    struct pair *pairs;
};
typedef struct {
    int x, y;
} point;
struct message {
    volatile int length;
    volatile char text[];
};
struct header {
    volatile long tag;
};

struct pair *global_pairs;
volatile int sixteen = 16;

SITE void *checked_malloc(size_t size) {
    void *block = malloc(size);
    if (!block) abort();
    return block;
}

SITE void site_local(void) {
    struct node *node = malloc(sizeof *node);
    KEEP(node);
    free(node);
}

SITE void site_assigned(void) {
    struct node *other = NULL;
    const point *points;
    KEEP(other);
    points = calloc(sixteen, sizeof *points);
    KEEP(points);
    free((void *)points);
}

SITE void site_global(void) { global_pairs = malloc(sixteen * sizeof *global_pairs); }
SITE void site_member(struct table *table) { table->pairs = malloc(sixteen * sizeof *table->pairs); }
SITE struct node *site_returned(void) { return malloc(sizeof(struct node)); }

SITE void site_wrapped(void) {
    struct pair *pair = checked_malloc(sizeof *pair);
    KEEP(pair);
    free(pair);
}

SITE void site_scalars(void) {
    uint32_t *values = malloc(sixteen * sizeof *values);
    KEEP(values);
    free(values);
}

// Its size is a node's, which is no evidence.
SITE void site_opaque(void) {
    void *block = malloc(sizeof(struct node));
    KEEP(block);
    free(block);
}

SITE void site_flexible(void) {
    struct message *message = malloc(sizeof *message + 1000);
    KEEP(message);
    message->length = 1000;
    for (int i = 0; i < 1000; i++) message->text[i] = 'x';
    free(message);
}

// Some of these sizes are multiples of the header's, and yet there is no array.
SITE void site_trailer(int length) {
    struct header *header = malloc(sizeof *header + length);
    KEEP(header);
    header->tag = length;
    for (int i = 0; i < length; i++) ((volatile char *)(header + 1))[i] = 'x';
    free(header);
}

int main(void) {
    struct table table;
    site_local();
    site_assigned();
    site_global();
    site_member(&table);
    KEEP(&table);
    free(site_returned());
    site_wrapped();
    site_scalars();
    site_opaque();
    site_flexible();
    for (int length = 0; length < sixteen + 4; length++) site_trailer(length);
    free(table.pairs);
    free(global_pairs);
}
