// Values of every shape, memory that must not be read, and a secret that no profile may hold.
#include <memq.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum level { LOW = -1, HIGH = 200 };

struct odd {
    int negative : 3;
    enum level level, stray;
    union {
        unsigned whole;
        unsigned char bytes[4];
    };
    float ratio;
    long double wide;
    short counts[3];
    char full[4];
    int grid[2][3];
    struct odd *next, *wild;
    void *opaque;
    int object_id;
} odd = {-2,
         LOW,
         7,
         {0x04030201},
         0.5F,
         1.5L,
         {1, -2, 3},
         {'a', 'b', 'c', 'd'},
         {{1, 2, 3}, {4, 5, 6}},
         &odd,
         (struct odd *)16,
         NULL,
         9};

#define TEN(name)                                                                                            \
    int name##0, name##1, name##2, name##3, name##4, name##5, name##6, name##7, name##8, name##9;
#define FIFTY(name) TEN(name##0) TEN(name##1) TEN(name##2) TEN(name##3) TEN(name##4)
struct broad {
    FIFTY(a) FIFTY(b) FIFTY(c) FIFTY(d) FIFTY(e) int last;
} broad[2] = {{.last = 1}, {.last = 2}};

struct note {
    struct note *next;
    char text[];
};
struct unseen {
    int number;
} * unseen;

struct note *notes;
char *edge, *forbidden;
_Thread_local int per_thread;

static void add_note(const char *text) {
    struct note *note = malloc(sizeof *note + strlen(text) + 1);
    MEMQ_TYPE(note, "struct note");
    note->next = notes;
    memcpy(note->text, text, strlen(text) + 1);
    notes = note;
}

int main(void) {
    static volatile int calls = 5;
    enum { PAGE = 4096 };
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, 'x', 2 * PAGE);
    edge = pages + PAGE - 3;
    forbidden = pages + PAGE;
    mprotect(forbidden, PAGE, PROT_NONE);
    unseen = calloc(1, sizeof *unseen);
    add_note("<b>first</b>");
    char line[100];
    do {
        fputs("ready\n", stdout);
        fflush(stdout);
    } while (fgets(line, sizeof line, stdin) && (add_note(line), 1));
    return calls - 5;
}
