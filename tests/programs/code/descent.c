// Takes a kilobyte of stack for each level of the depth that it is given.
#include "apart.h"

APART static int descend(long depth) {
    volatile char frame[1024];
    frame[0] = 0;
    return depth ? descend(depth - 1) + frame[0] : 0;
}

int main(int count, char **arguments) { return count == 2 ? descend(strtol(arguments[1], NULL, 10)) : 2; }
