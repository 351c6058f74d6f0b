// The kernel's copy is one access, and a short read writes only the bytes that arrived.
#include <stdlib.h>
#include <unistd.h>

int main(void) {
    int ends[2];
    char *out = malloc(300), *in = malloc(4000);
    if (pipe(ends)) return 1;  // NOLINT(*.Malloc)
    for (int i = 0; i < 120; i++) ((volatile char *)out)[i] = 'x';
    if (write(ends[1], out, 70) != 70) return 2;
    close(ends[1]);
    if (read(ends[0], in, 4000) != 70) return 3;
    if (read(ends[1], in + 1000, 500) != -1) return 4;  // Closed: nothing is written.
    free(out);
    free(in);
    return 0;
}

// query: SELECT size, reads, writes, read_bytes, written_bytes, unwritten_bytes, unread_bytes FROM objects WHERE kind = 'heap' AND function = 'main' ORDER BY size
// expect: 300|1|120|70|120|180|50
// expect: 4000|0|1|0|70|3930|70
// query: SELECT byte_offset, s.size, written, read FROM shadow s JOIN objects o ON o.id = s.object_id WHERE o.function = 'main' AND o.size = 4000 ORDER BY byte_offset
// expect: 0|70|1|0
// expect: 70|3930|0|0
