// Loads a batch of documents, keeps each one's title, and frees the rest. With -DTOGETHER, the titles share
// one block.
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DOCUMENTS = 25000, BODY_BYTES = 4000, TITLE_BYTES = 40 };

static char *bodies[DOCUMENTS], *titles[DOCUMENTS];

static char *load_body(int number) {
    char *body = malloc(BODY_BYTES);
    if (!body) exit(1);
    memset(body, 'a' + number % 26, BODY_BYTES);
    return body;
}

static char *keep_title(int number) {
#ifdef TOGETHER
    static char *all;
    if (!all && !(all = malloc((size_t)DOCUMENTS * TITLE_BYTES))) exit(1);
    char *title = all + (size_t)number * TITLE_BYTES;
#else
    char *title = malloc(TITLE_BYTES);
    if (!title) exit(1);
#endif
    snprintf(title, TITLE_BYTES, "%d: %.20s", number, bodies[number]);
    return title;
}

int main(void) {
    for (int i = 0; i < DOCUMENTS; i++) {
        bodies[i] = load_body(i);
        titles[i] = keep_title(i);
    }
    for (int i = 0; i < DOCUMENTS; i++) free(bodies[i]);
    malloc_trim(0);
    puts(titles[DOCUMENTS - 1]);
    return 0;
}
