#include "memq/symbols/names/runtime.h"

#include <fnmatch.h>

#include "memq/common/array.h"
#include "memq/symbols/base/pools.h"
#include "memq/symbols/names/names.h"

static const char *const libraries[] = {
    "libc.so*",    "libm.so*",      "libmvec.so*",   "libpthread.so*",   "libdl.so*",
    "librt.so*",   "libutil.so*",   "libresolv.so*", "libnss_files.so*", "libnss_dns.so*",
    "ld-linux*",   "libstdc++.so*", "libc++.so*",    "libc++abi.so*",    "libgcc_s.so*",
    "libstd-*.so", "libgomp.so*",   "libomp.so*",    "libgfortran.so*",  "libquadmath.so*",
};

static const char *const sources[] = {
    "*/include/c++/*",         "/usr/include/bits/*",      "/usr/include/*-linux-*/bits/*",
    "/usr/include/ctype.h",    "/usr/include/stdio.h",     "/usr/include/stdlib.h",
    "/usr/include/wchar.h",    "/usr/include/pthread.h",   "*/lib/gcc/*/include/*",
    "*/lib/clang/*/include/*", "/rustc/*/library/*",       "/rust/deps/*",
    "/cargo/registry/src/*",  // where older releases kept the library's dependencies
    "/usr/src/rustc-*",        "*/hashbrown-[0-9]*/src/*", "*/lib/rustlib/src/rust/library/*",
};

static const char *const c_prefixes[] = {"std::",
                                         "__gnu_cxx::",
                                         "__gnu_debug::",
                                         "__cxxabiv1::",
                                         "__pstl::",
                                         "__cxa_",
                                         "__libc_",
                                         "_Unwind_",
                                         "__rust_",
                                         "__rdl_",
                                         "__rg_",
                                         "_gfortran",
                                         "execute_native_thread_routine"};

// Placement new and delete, which are inline in <new>.
static const char *const placement_symbols[] = {"_ZnwmPv", "_ZnamPv", "_ZdlPvS_", "_ZdaPvS_"};

static const char *const rust_crates[] = {"std::", "core::", "alloc::", "hashbrown::", "__rustc::"};

bool matches_any(const char *const *patterns, size_t count, const char *text) {
    for (size_t i = 0; text && i < count; i++)
        if (fnmatch(patterns[i], text, 0) == 0) return true;
    return false;
}

#define HAS_PREFIX(prefixes, text) has_prefix(prefixes, COUNT_OF(prefixes), text)
static bool has_prefix(const char *const *prefixes, size_t count, const char *text) {
    for (size_t i = 0; i < count; i++)
        if (starts_with(text, prefixes[i])) return true;
    return false;
}

bool is_vgpreload(const char *name) { return starts_with(name, "vgpreload_") || !strcmp(name, "libmemq.so"); }

bool is_runtime_library(const char *name, const char *path) {
    return MATCHES_ANY(libraries, name) || is_vgpreload(name) ||
           fnmatch("/usr/lib*/gconv/*.so", path, 0) == 0;
}

bool is_runtime_source(const char *path) { return MATCHES_ANY(sources, path); }

bool is_runtime_rust_type(const char *name) {
    return *name == '&' || *name == '*' || HAS_PREFIX(rust_crates, name);
}

// A type with no crate is built in, or is a parameter such as T.
static bool is_library_type(const char *type) {
    for (;;) {
        type += strspn(type, "&* ");
        if (!starts_with(type, "mut ") && !starts_with(type, "const ") && !starts_with(type, "dyn ")) break;
        type = strchr(type, ' ');
    }
    return type[strcspn(type, ":<>[( ")] != ':' || HAS_PREFIX(rust_crates, type);
}

// The Trait of `<Type as Trait>::method`, or NULL.
static const char *trait_of(const char *name) {
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (*at == '<') depth++;
        if (*at == '>' && at[-1] != '-' && --depth == 0) break;
        if (depth == 1 && starts_with(at, " as ")) return at + strlen(" as ");
    }
    return NULL;
}

// An impl is the user's if either its type or its trait is.
static bool is_rust_runtime(const char *name) {
    if (name[0] != '<') return HAS_PREFIX(rust_crates, name);
    const char *trait = trait_of(name);
    return is_library_type(name + 1) && (!trait || HAS_PREFIX(rust_crates, trait));
}

bool is_runtime_function(const char *symbol, const char *name) {
    if (is_rust_symbol(symbol)) return is_rust_runtime(name);
    return HAS_PREFIX(c_prefixes, name) || MATCHES_ANY(placement_symbols, symbol);
}
