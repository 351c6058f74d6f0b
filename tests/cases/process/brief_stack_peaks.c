// A frame counts toward the peak though it is gone before the next branch or call.
// cc: -O2 -pthread
#include <pthread.h>

__attribute__((noipa)) static void *variable(void *size) {
    volatile char bytes[(long)size];
    bytes[0] = 1;
    return bytes[0] ? NULL : size;
}

__attribute__((noipa)) static void *aligned(void *unused) {
    volatile char bytes[50000] __attribute__((aligned(64)));
    bytes[0] = 1;
    return bytes[0] ? NULL : unused;
}

__attribute__((noipa)) static void *after_a_branch(void *wanted) {
    if (wanted) __asm__ volatile("sub $70000, %rsp; movb $0, (%rsp); add $70000, %rsp");
    return NULL;
}

int main(void) {
    void *(*bodies[])(void *) = {variable, aligned, after_a_branch};
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, bodies[i], (void *)30000L) || pthread_join(thread, NULL)) return 1;
    }
    return 0;
}

// query: SELECT peak_stack_bytes / 1000 FROM threads WHERE id > 1 ORDER BY id
// expect: 30
// expect: 50
// expect: 70
