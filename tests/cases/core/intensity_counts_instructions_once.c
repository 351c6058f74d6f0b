// An instruction with two accesses counts once, and the stack is local however it is reached.
// cc: -O1
#define NOIPA __attribute__((noipa))

static char from[1000], to[1000];

NOIPA static void copy(char *target, const char *source, long size) {
    __asm__ volatile("rep movsb" : "+D"(target), "+S"(source), "+c"(size) : : "memory");
}

NOIPA static void fill(volatile char *bytes, int size) {
    for (int i = 0; i < size; i++) bytes[i] = 1;
}

int main(void) {
    char local[300];
    copy(to, from, 1000);
    fill(local, 300);
    fill(to, 200);
    return 0;
}

// query: SELECT i.function, ROUND(i.memory_ratio * f.instructions), ROUND(i.nonlocal_ratio * f.instructions) FROM intensity i JOIN functions f ON f.id = i.function_id WHERE i.function IN ('copy', 'fill') ORDER BY 1
// expect: copy|1001.0|1000.0
// expect: fill|502.0|200.0
// query: SELECT COUNT(*) FROM intensity WHERE NOT (nonlocal_ratio BETWEEN 0 AND memory_ratio AND memory_ratio <= 1)
// expect: 0
