// Strings that grow by fixed steps have little room to spare, and doubling them would raise the peak. So the advice on
// footprint is the final size, never a larger factor. With ADVISED, they start at that size.
// cc: -O0
#include <stdlib.h>

static volatile char sink;

static char *unescape(size_t length) {
    char *text = NULL;
    for (size_t size = 0, capacity = 0; size < length; size++) {
        if (size == capacity) {
            capacity += 50;
#ifdef ADVISED
            capacity = length;
#endif
            char *larger = malloc(capacity);
            for (size_t i = 0; i < size; i++) larger[i] = text[i];
            free(text);
            text = larger;
        }
        text[size] = 'a';
        sink = text[size];
    }
    return text;
}

int main(void) {
    static char *texts[1000];
    for (int i = 0; i < 1000; i++) texts[i] = unescape(270);
    return !texts[0];
}

// query: SELECT kind, goal, instr(message, 'size first') > 0, instr(message, 'factor') FROM findings
// expect: container_growth|footprint|1|0
