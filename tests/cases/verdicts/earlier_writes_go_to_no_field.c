// Writes from before a line was watched are not credited to the field that their thread uses later.
// cc: -O1 -pthread
// memq: --collect=flow,variables
#include <pthread.h>
#include <stdlib.h>

struct pair { volatile long left, right; };

static void *work(void *argument) {
    for (int i = 0; i < 200; i++) ((struct pair *)argument)->left = i;
    return NULL;
}

int main(void) {
    struct pair *pair = malloc(sizeof *pair);
    pthread_t thread;
    pair->left = 0;
    pair->right = 0;
    pthread_create(&thread, NULL, work, pair);
    pthread_join(thread, NULL);
    int status = pair->right;
    free(pair);
    return status;
}

// query: SELECT thread_id, name, u.reads, u.writes FROM cache_line_users u JOIN sites s ON s.id = u.site_id WHERE s.type = 'struct pair' AND name NOTNULL ORDER BY 1
// expect: 1|struct pair.right|1|0
// expect: 2|struct pair.left|0|200
// query: SELECT thread_id, u.writes FROM cache_line_users u JOIN sites s ON s.id = u.site_id WHERE s.type = 'struct pair' AND name IS NULL
// expect: 1|2
