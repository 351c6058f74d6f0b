// Uses an allocator's operators and its own functions, also from a library that is loaded later. With
// -DPLUGIN it is that library.
#include <cstdlib>
#include <dlfcn.h>
#include <new>

#include "apart.h"

static void *volatile kept;

#ifdef PLUGIN
extern "C" void PLUGIN() { delete static_cast<long *>(kept = new long); }
#else
extern "C" {
void *ALLOCATE(size_t size, int flags);
void RELEASE(void *block, int flags);
}

APART static void use() {
    delete[] static_cast<char *>(kept = new char[100]);
    kept = new (std::nothrow) char[200];
    RELEASE(kept = ALLOCATE(300, 0), 0);
    free(realloc(kept = malloc(400), 50000));
}

int main(int argc, char **argv) {
    use();
    for (int i = 1; i + 1 < argc; i += 2) {
        void *library = dlopen(argv[i], RTLD_LAZY);
        reinterpret_cast<void (*)()>(dlsym(library, argv[i + 1]))();
        dlclose(library);
    }
    return 0;
}
#endif
