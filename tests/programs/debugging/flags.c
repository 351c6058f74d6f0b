// Has a label between a comparison and the instruction that reads its flags.
#include <stdio.h>

static int are_equal(long a, long b) {
    char is_equal;
    __asm__("cmp %2, %1\n.globl compared\ncompared: sete %0" : "=r"(is_equal) : "r"(a), "r"(b));
    return is_equal;
}

int main(void) {
    printf("%d\n", are_equal(5, 5));
    printf("%d\n", are_equal(5, 6));
    return 0;
}
