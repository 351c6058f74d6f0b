// The spelling of symbols and source paths, and what counts as the runtime.
#include <string.h>

#include "memq/common/array.h"
#include "memq/symbols/names/names.h"
#include "memq/symbols/names/paths.h"
#include "memq/symbols/names/runtime.h"
#include "tests/unit/run_tests.h"

static const struct {
    const char *symbol, *name, *signature;
    bool is_runtime;
} functions[] = {
    {"parse.constprop.0.isra.0", "parse", "parse.constprop.0.isra.0", false},
    {"main._omp_fn.0", "main._omp_fn.0", "main._omp_fn.0", false},
    {"main.partition", "main.partition", "main.partition", false},
    {"__GI___libc_fork", "__libc_fork", "__libc_fork", true},
    {"__tally_MOD_bump.constprop.0", "tally::bump", "tally::bump.constprop.0", false},
    {"__FLAG_MOD_X", "__FLAG_MOD_X", "__FLAG_MOD_X", false},
    {"_ZN4core4Cart4fillEi.part.0", "core::Cart::fill", "core::Cart::fill(int) [clone .part.0]", false},
    {"_Z3maxIiET_S0_", "max<int>", "int max<int>(int)", false},
    {"_ZNK1A4nameB5cxx11Ev", "A::name", "A::name[abi:cxx11]() const", false},
    {"_ZThn8_N1A1fEi", "non-virtual thunk to A::f", "non-virtual thunk to A::f(int)", false},
    {"_ZSt4swapIiEvRT_S1_", "std::swap<int>", "void std::swap<int>(int&, int&)", true},
    {"_ZnwmPv", "operator new", "operator new(unsigned long, void*)", true},
    {"_vgr10010ZU_libcZdsoZa_malloc", "malloc", "malloc", false},
    {"_vgr10030ZU_libstdcZpZpZa__Znam", "operator new[]", "operator new[](unsigned long)", false},
    {"_vgr20180ZZ_libcZdsoZa_memcpyZAZAGLIBCZu2Zd14", "memcpy", "memcpy", false},
    {"_ZN3app4part3run17h0123456789abcdefE.llvm.42", "app::part::run", "app::part::run", false},
    {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write", "core::fmt::write", true},
    {"_RNvCs1a2b_7___rustc12___rust_alloc", "__rustc::__rust_alloc", "__rustc::__rust_alloc", true},
};

START_TEST(functions_are_spelled) {
    const char *symbol = functions[_i].symbol;
    char *name = function_name(symbol, strlen(symbol)),
         *signature = function_signature(symbol, strlen(symbol));
    ck_assert_str_eq(name, functions[_i].name);
    ck_assert_str_eq(signature, functions[_i].signature);
    ck_assert_int_eq(is_runtime_function(symbol, name), functions[_i].is_runtime);
    free(name);
    free(signature);
}
END_TEST

static const struct {
    const char *symbol, *name;
} variables[] = {
    {"count.0", "count"},
    {"main.count", "count"},
    {"options.6.0", "options"},
    {"__tally_MOD_counts", "tally::counts"},
};

START_TEST(variables_are_spelled) {
    char *name = variable_name(variables[_i].symbol, strlen(variables[_i].symbol), true);
    ck_assert_str_eq(name, variables[_i].name);
    free(name);
}
END_TEST

START_TEST(an_impl_is_the_users_if_its_type_or_trait_is) {
    const char *symbol = "_ZN1f17h0123456789abcdefE";
    ck_assert(is_runtime_function(symbol, "<alloc::vec::Vec<app::Item> as core::ops::Drop>::drop"));
    ck_assert(is_runtime_function(symbol, "<&T as core::fmt::Debug>::fmt"));
    ck_assert(is_runtime_function(symbol, "<[u8]>::to_vec"));
    ck_assert(!is_runtime_function(symbol, "<&mut app::Item as core::fmt::Debug>::fmt"));
    ck_assert(!is_runtime_function(symbol, "<alloc::vec::Vec<u8> as app::Pack>::pack"));
    ck_assert(!is_runtime_function(symbol, "<app::Item>::new"));
}
END_TEST

START_TEST(only_the_standard_libraries_are_runtime) {
    ck_assert(is_runtime_source("/usr/include/x86_64-linux-gnu/bits/string_fortified.h"));
    ck_assert(is_runtime_source("/rust/deps/hashbrown-0.16.1/src/raw/mod.rs"));
    ck_assert(is_runtime_source("/usr/src/rustc-1.63.0/library/alloc/src/alloc.rs"));
    ck_assert(!is_runtime_source("/home/me/.cargo/registry/src/index/serde-1.0.0/src/lib.rs"));
    ck_assert(!is_runtime_source("/usr/include/boost/any.hpp"));
    ck_assert(is_runtime_library("vgpreload_memq-amd64-linux.so", ""));
    ck_assert(is_runtime_library("ld-linux-x86-64.so.2", ""));
    ck_assert(!is_runtime_library("libcrypto.so.3", "/usr/lib/libcrypto.so.3"));
}
END_TEST

static const struct {
    const char *directory, *file, *path;
} paths[] = {
    {"/a/b", "../c/./d.c", "/a/c/d.c"},
    {"/a", "/x//y/../../../z.h", "/z.h"},
    {"./malloc", "./malloc/arena.c", "malloc/arena.c"},
    {"./io", "../../../x.c", "../../x.c"},
    {NULL, "x.c", "x.c"},
};

START_TEST(paths_are_normalised) {
    char *path = source_path(paths[_i].directory, paths[_i].file);
    ck_assert_str_eq(path, paths[_i].path);
    free(path);
}
END_TEST

int main(void) {
    TCase *tests = tcase_create("names");
    tcase_add_loop_test(tests, functions_are_spelled, 0, COUNT_OF(functions));
    tcase_add_loop_test(tests, variables_are_spelled, 0, COUNT_OF(variables));
    tcase_add_test(tests, an_impl_is_the_users_if_its_type_or_trait_is);
    tcase_add_test(tests, only_the_standard_libraries_are_runtime);
    tcase_add_loop_test(tests, paths_are_normalised, 0, COUNT_OF(paths));
    return run_tests("names", tests);
}
