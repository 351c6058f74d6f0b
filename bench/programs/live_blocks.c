// live_blocks list|array|records COUNT: ends with that many small blocks, all still reachable.
//
// `list` links blocks of 24 bytes, and `array` keeps them in one array. `records` is less regular: a hash
// table of records with keys of many lengths, of which some were replaced and some looked up on the way.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct node {
    struct node *next;
    char *key;
    size_t value;
};

struct node *head, **table;

static uint64_t next_random(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return state >> 33;
}

static struct node *new_node(struct node *next, size_t value) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){next, NULL, value};
    return node;
}

static char *new_key(void) {
    size_t length = 4 + next_random() % 40;
    char *key = malloc(length + 1 + next_random() % 4);
    for (size_t i = 0; i < length; i += 4) memcpy(key + (i + 4 > length ? length - 4 : i), "key ", 4);
    key[0] = (char)('a' + next_random() % 26);
    key[length] = '\0';
    return key;
}

static void build_records(size_t count) {
    size_t buckets = count / 2 + 1;
    table = calloc(buckets, sizeof(struct node *));
    for (size_t i = 0; i < count; i++) {
        struct node **bucket = &table[next_random() % buckets];
        for (struct node *node = *bucket; node; node = node->next) node->value += node->key[0];
        if (*bucket && next_random() % 4 == 0) {
            free((*bucket)->key);
            (*bucket)->key = new_key();
        }
        *bucket = new_node(*bucket, i);
        (*bucket)->key = new_key();
    }
}

int main(int argument_count, char **arguments) {
    if (argument_count != 3) return 2;
    size_t count = strtoul(arguments[2], NULL, 10);
    if (!strcmp(arguments[1], "list")) {
        for (size_t i = 0; i < count; i++) head = new_node(head, i);
    } else if (!strcmp(arguments[1], "array")) {
        table = calloc(count, sizeof(struct node *));
        for (size_t i = 0; i < count; i++) table[i] = new_node(NULL, i);
    } else {
        build_records(count / 2);
    }
    return 0;
}
