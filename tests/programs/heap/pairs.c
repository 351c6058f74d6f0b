// For each number on its input, makes that many malloc/free pairs, of sizes 1 to 1000 in turn, and answers.
#include <stdio.h>

#include "apart.h"

APART static void churn(long pairs) {
    for (long i = 0; i < pairs; i++) {
        void *block = opaque(malloc(i % 1000 + 1));
        write_bytes(block, 1);
        free(block);
    }
}

int main(void) {
    for (char line[80]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        churn(strtol(line, NULL, 10));
        puts("done");
    }
    return 0;
}
