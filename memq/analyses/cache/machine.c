#include "memq/analyses/cache/machine.h"

#include "memq/tool/valgrind/valgrind.h"

enum { TEXT_SIZE = 32 };

// Empty when there is no such file.
static const HChar *read_text(int index, const HChar *name, HChar text[TEXT_SIZE]) {
    HChar path[128];
    VG_(snprintf)(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", index, name);
    VG_(memset)(text, 0, TEXT_SIZE);
    Int fd = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    if (fd < 0) return text;
    VG_(read)(fd, text, TEXT_SIZE - 1);
    VG_(close)(fd);
    return text;
}

static uint64_t read_number(int index, const HChar *name) {
    HChar text[TEXT_SIZE];
    return VG_(strtoull10)(read_text(index, name, text), NULL);
}

// Linux lists the levels in rising order, so the last one wins.
void machine_geometries(struct cache_geometry geometries[CACHE_LEVELS]) {
    geometries[CACHE_I1] = geometries[CACHE_D1] = (struct cache_geometry){32 << 10, 8, 64, GEOMETRY_DEFAULT};
    geometries[CACHE_LL] = (struct cache_geometry){8 << 20, 16, 64, GEOMETRY_DEFAULT};
    HChar type[TEXT_SIZE];
    for (int index = 0; *read_text(index, "type", type); index++) {
        enum cache_level level = read_number(index, "level") > 1   ? CACHE_LL
                                 : VG_STREQ(type, "Instruction\n") ? CACHE_I1
                                                                   : CACHE_D1;
        geometry_approximate(read_number(index, "number_of_sets"),
                             read_number(index, "ways_of_associativity"),
                             read_number(index, "coherency_line_size"), &geometries[level]);
    }
}
