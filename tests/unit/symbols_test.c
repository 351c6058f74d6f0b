// Builds small programs in many ways, and checks what is read from them. llvm-symbolizer is the oracle.
#include <check.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/common/array.h"
#include "memq/symbols/binary.h"
#include "memq/symbols/names/names.h"
#include "memq/symbols/names/paths.h"
#include "memq/symbols/types/data.h"
#include "memq/symbols/types/locals.h"
#include "tests/unit/run_tests.h"

#define C_SOURCES " -o app \"$SOURCES/main.c\" \"$SOURCES/other.c\""
#define CXX_SOURCES " -o app \"$SOURCES/cart.cpp\""
#define GCC "gcc -O2 -g" C_SOURCES
#define SPLIT_OFF                                                                                            \
    " && objcopy --only-keep-debug app app.debug && strip app && objcopy --add-gnu-debuglink=app.debug app"
// Without the unused types, dwz would find too little to gain and leave the program as it is.
#define SHARE(options)                                                                                       \
    " -fno-eliminate-unused-debug-types && cp app app2 && dwz " options " -m app.shared app app2"
#define ZSTD(file) " && objcopy --compress-debug-sections=zstd " file

enum { ORACLE_SAMPLES = 4000, HELPER_LINE = 9, FILL_LINE = 13 };

static char directory[] = "/tmp/memq-symbols-XXXXXX";
static struct binary *binary;
static struct debug_search search;

static void run(const char *command) { ck_assert_msg(system(command) == 0, "failed: %s", command); }

static void enter_directory(void) {
    ck_assert(mkdtemp(directory) && chdir(directory) == 0);
    setenv("SOURCES", PROGRAMS_DIR "/symbols", true);
    setenv("SCRATCH", directory, true);
}

static void leave_directory(void) { run("rm -r \"$SCRATCH\""); }
static void close_binary(void) { binary_close(binary); }

static const char *try_open(const char *path) {
    close_binary();
    int fd = open(path, O_RDONLY);
    ck_assert_int_ge(fd, 0);
    const char *error;
    binary = binary_open(fd, path, &search, &error);
    return error;
}

static const struct binary_info *open_binary(const char *path) {
    ck_assert_pstr_eq(try_open(path), NULL);
    return binary_info(binary);
}

static const struct binary_info *build(const char *command) {
    run("rm -rf app* .debug root");
    run(command);
    return open_binary("app");
}

static struct binary_function function_named(const char *name) {
    uint32_t index = binary_find_function(binary, name, 0);
    struct binary_function function;
    ck_assert_msg(index != BINARY_NO_FUNCTION, "no function %s", name);
    ck_assert(binary_function(binary, index, &function));
    return function;
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

// The first frame within the function `outer` whose name ends with `inner`.
static struct binary_frame frame_within(const char *outer, const char *inner) {
    const struct binary_range *range = binary_range_at(binary, function_named(outer).entry);
    for (uint64_t address = range->start; address < range->end; address++) {
        const struct binary_frame *frames;
        for (size_t i = 0, count = binary_frames(binary, address, &frames); i < count; i++)
            if (ends_with(frames[i].function, inner)) return frames[i];
    }
    ck_abort_msg("no %s in %s", inner, outer);
}

static uint64_t symbol_address(const char *pattern) {
    setenv("PATTERN", pattern, true);
    FILE *nm = popen("nm app | grep -E \" $PATTERN$\"", "r");
    char line[256];
    ck_assert(nm && fgets(line, sizeof line, nm));
    pclose(nm);
    return strtoull(line, NULL, 16);
}

static void check_ranges(const struct binary_info *info) {
    for (size_t i = 0; i < info->range_count; i++) {
        const struct binary_range *range = &info->ranges[i];
        bool is_sound = range->start < range->end && (i == 0 || range[-1].end <= range->start) &&
                        (range->kind == BINARY_RANGE_STUB) == (range->function == BINARY_NO_FUNCTION) &&
                        (range->kind != BINARY_RANGE_MAIN ||
                         binary_function_entry(binary, range->function) == range->start);
        if (!is_sound) ck_abort_msg("bad range at %" PRIx64, range->start);
    }
}

static void write_sample_addresses(const struct binary_info *info) {
    FILE *out = fopen("addresses", "w");
    uint64_t step = (info->ranges[info->range_count - 1].end - info->ranges[0].start) / ORACLE_SAMPLES + 1;
    for (uint64_t address = info->ranges[0].start; address < info->ranges[info->range_count - 1].end;
         address += step)
        fprintf(out, "0x%" PRIx64 "\n", address);
    ck_assert_int_eq(fclose(out), 0);
}

static bool frame_matches(const struct binary_frame *frame, const char *symbol, char *place) {
    char *colon = strrchr(place, ':');
    *colon = '\0';
    uint32_t line = basename(place)[0] == '<' ? 0 : strtoul(colon + 1, NULL, 10);
    char *path = source_path(NULL, place), *name = function_name(symbol, strlen(symbol));
    bool same_name =
        is_mangled(symbol) ? strcmp(frame->function, name) == 0 : ends_with(frame->function, name);
    bool same = frame->line == line && (line == 0 || strcmp(frame->file, path) == 0) &&
                (same_name || !frame->inlined);
    free(path);
    free(name);
    return same;
}

// For each address, the oracle prints it, then a line with a name and one with a place per frame.
static void compare_with_oracle(const struct binary_info *info) {
    write_sample_addresses(info);
    FILE *oracle =
        popen("llvm-symbolizer --addresses --no-demangle --output-style=GNU --obj=app <addresses", "r");
    static char name[1 << 16], place[PATH_MAX];
    const struct binary_frame *frames = NULL;
    size_t count = 0, depth = 0, inlined = 0;
    uint64_t address = 0;
    while (fgets(name, sizeof name, oracle)) {
        *strchrnul(name, '\n') = '\0';
        if (strncmp(name, "0x", 2) == 0) {
            if (depth != count) ck_abort_msg("too many frames at %" PRIx64, address);
            address = strtoull(name, NULL, 16);
            count = binary_frames(binary, address, &frames);
            depth = 0;
        } else if (fgets(place, sizeof place, oracle) && depth < count &&
                   frame_matches(&frames[depth], name, place)) {
            inlined += frames[depth++].inlined;
        } else {
            ck_abort_msg("frame %zu at %" PRIx64 " should be %s in %s", depth, address, name, place);
        }
    }
    ck_assert_int_eq(pclose(oracle), 0);
    ck_assert_uint_gt(inlined, 0);
}

static void check_c_program(void) {
    ck_assert_str_eq(function_named("main").file, PROGRAMS_DIR "/symbols/main.c");
    struct binary_frame frame = frame_within("helper", "noisy");
    ck_assert_str_eq(frame.function, "noisy");
    ck_assert_str_eq(frame.file, PROGRAMS_DIR "/symbols/twice.h");
    ck_assert(frame.inlined && !frame.is_runtime);
    ck_assert(frame_within("main", "atoi").is_runtime);
    ck_assert(function_named("_start").is_runtime);
    ck_assert_pstr_eq(binary_debug_problem(binary), NULL);
}

static const char *const c_builds[] = {
    GCC,
    GCC " -gdwarf-4 -no-pie",
    GCC " -gz",
    "clang -O2 -gdwarf-5" C_SOURCES,
    "clang -O2 -gdwarf-4" C_SOURCES,
    GCC " -gsplit-dwarf",
};

START_TEST(c_agrees_with_the_oracle) {
    const struct binary_info *info = build(c_builds[_i]);
    ck_assert(info->has_interpreter && info->has_debug_info);
    ck_assert(!info->is_static && !info->is_runtime && !info->is_vgpreload && !info->defines_malloc);
    check_ranges(info);
    compare_with_oracle(info);
    check_c_program();
    ck_assert_uint_eq(function_named("helper").line, HELPER_LINE);

    struct binary_global global;
    ck_assert(binary_global_at(binary, symbol_address("totals") + 63, &global));
    ck_assert_str_eq(global.name, "totals");
    ck_assert(global.address == symbol_address("totals") && global.size == 64);
    ck_assert(binary_global_at(binary, symbol_address("(calls.[0-9]+|helper.calls)"), &global));
    ck_assert_str_eq(global.name, "calls");
    ck_assert(!binary_global_at(binary, symbol_address("main"), &global));
}
END_TEST

// The oracle does not follow these.
static const char *const harder_builds[] = {
    GCC " -flto",
    GCC " -gz=zlib-gnu",
    GCC SPLIT_OFF,
    GCC SPLIT_OFF " && mkdir -p .debug && mv app.debug .debug && cp /bin/true app.debug",
    GCC SPLIT_OFF " && objcopy --compress-debug-sections app.debug",
    GCC SPLIT_OFF " && mkdir -p \"root$PWD\" && mv app.debug \"root$PWD\"",
    GCC SPLIT_OFF " && id=$(readelf -n app | sed -n 's|.*Build ID: \\(..\\)|root/.build-id/\\1/|p')"
                  " && install -D app.debug $id.debug && rm app.debug",
    GCC " -Wl,--build-id=none" SPLIT_OFF,
    GCC SHARE("") " && grep -q gnu_debugaltlink app",
    GCC SHARE("-M $PWD/app.shared") SPLIT_OFF,
    GCC SHARE("--dwarf-5") " && grep -q debug_sup app",
    GCC " -gdwarf-4" SHARE("--dwarf-5 -M $PWD/app.shared") SPLIT_OFF
    " && objcopy --compress-debug-sections=zlib-gnu app.debug",
    GCC ZSTD("app"),
    GCC " -gsplit-dwarf" ZSTD("app-main.dwo"),
};

START_TEST(debug_info_is_found_elsewhere) {
    static char root[PATH_MAX];
    snprintf(root, sizeof root, "%s/root", directory);
    search.extra_path = root;
    ck_assert(build(harder_builds[_i])->has_debug_info);
    check_c_program();
}
END_TEST

START_TEST(a_foreign_supplement_is_refused) {
    setenv("FORMAT", _i ? "--dwarf-5" : "", true);
    run("g++ -g" CXX_SOURCES SHARE("$FORMAT") " && mv app.shared foreign");
    build(GCC SHARE("$FORMAT") " && mv foreign app.shared");
    ck_assert_ptr_null(function_named("main").file);
    ck_assert_ptr_nonnull(strstr(binary_debug_problem(binary), "supplementary file"));
}
END_TEST

#define TABLE_SOURCE " -o app \"$SOURCES/table.cpp\""

// In these, an array's unit names no language, or only declares its element.
static const char *const table_builds[] = {
    "g++ -g" TABLE_SOURCE SHARE(""),
    "g++ -g -fdebug-types-section" TABLE_SOURCE,
    "g++ -g" TABLE_SOURCE SHARE("--dwarf-5"),
    "clang++ -g -fdebug-types-section" TABLE_SOURCE,
};

START_TEST(arrays_and_member_pointers_have_their_sizes) {
    build(table_builds[_i]);
    data_enable(binary);
    const struct data_type *table = data_type_named(binary, "Table");
    ck_assert_ptr_nonnull(table);
    char text[256] = "";
    for (const struct data_field *field = table->fields.items;
         field < table->fields.items + table->fields.count; field++)
        snprintf(strchr(text, '\0'), sizeof text - strlen(text), "%s %" PRIu64 ";", field->type, field->size);
    ck_assert_str_eq(text, "char[2][4] 8;struct Table::Cell[2] 8;int Table::*[3] 24;void (Table::*)() 16;");
}
END_TEST

START_TEST(a_local_array_is_found_by_its_last_byte) {
    build(table_builds[_i]);
    data_enable(binary);
    locals_enable(binary);
    const struct data_slot *slots;
    struct local found = {0};
    for (size_t i = data_slots(binary, binary_find_function(binary, "main", 0), &slots); i-- > 0;)
        if (strcmp(slots[i].variable.name, "note") == 0)
            found = locals_in_frame(binary, function_named("main").entry, slots[i].offset + 23, 0);
    ck_assert_pstr_eq(found.name, "note");
    ck_assert_uint_eq(found.size, 24);
}
END_TEST

START_TEST(an_array_of_varying_length_has_none) {
    build(table_builds[1]);
    data_enable(binary);
    const struct data_slot *slots;
    const char *type = NULL;
    for (size_t i = data_slots(binary, binary_find_function(binary, "main", 0), &slots); i-- > 0;)
        if (strcmp(slots[i].variable.name, "rows") == 0) type = slots[i].variable.type;
    ck_assert_pstr_eq(type, "int (*)[]");
}
END_TEST

static const char *const cxx_builds[] = {
    "g++ -O2 -g" CXX_SOURCES,
    "g++ -O2 -gdwarf-4" CXX_SOURCES,
    "clang++ -O2 -gdwarf-5" CXX_SOURCES,
    "g++ -O2 -g -flto" CXX_SOURCES,
};

START_TEST(cxx_names_are_qualified) {
    const struct binary_info *info = build(cxx_builds[_i]);
    if (!strstr(cxx_builds[_i], "-flto")) compare_with_oracle(info);
    struct binary_function fill = function_named("core::Cart::fill");
    ck_assert_ptr_nonnull(strstr(fill.signature, "core::Cart::fill(int)"));
    ck_assert(fill.line == FILL_LINE && !fill.is_runtime);
    ck_assert_ptr_eq(frame_within(fill.signature, "::fill").function, fill.name);
    ck_assert_str_eq(frame_within(fill.name, "roll").function, "core::(anonymous namespace)::Dice::roll");
    ck_assert(!frame_within(fill.name, "roll").is_runtime);
    ck_assert(frame_within(fill.name, "::push_back").is_runtime);
}
END_TEST

START_TEST(rust_names_have_no_hash) {
    compare_with_oracle(build("rustc -O -g -o app \"$SOURCES/cart.rs\""));
    ck_assert(!function_named("cart::Cart::fill").is_runtime);
    ck_assert(frame_within("cart::Cart::fill", "::push").is_runtime);
}
END_TEST

START_TEST(discarded_code_is_ignored) {
    const struct binary_info *info = build(GCC " -ffunction-sections -Wl,--gc-sections");
    check_c_program();
    const struct binary_range *range = binary_range_at(binary, function_named("_start").entry);
    for (uint64_t address = info->ranges[0].start; address < info->ranges[info->range_count - 1].end;
         address++) {
        const struct binary_frame *frames;
        ck_assert_uint_gt(binary_frames(binary, address, &frames), 0);
        if (binary_range_at(binary, address) == range) ck_assert_pstr_eq(frames[0].file, NULL);
        if (frames[0].file && ends_with(frames[0].file, "other.c")) ck_assert_uint_gt(frames[0].line, 8);
    }
}
END_TEST

START_TEST(cold_parts_join_their_own_function) {
    const struct binary_info *info = build(GCC);
    int parts = 0;
    for (const struct binary_range *range = info->ranges; range < info->ranges + info->range_count; range++) {
        if (range->kind != BINARY_RANGE_PART) continue;
        struct binary_function owner;
        const struct binary_frame *frames;
        size_t count = binary_frames(binary, range->start, &frames);
        ck_assert(binary_function(binary, range->function, &owner));
        ck_assert_str_eq(owner.name, "helper");
        ck_assert_ptr_eq(frames[count - 1].file, owner.file);
        ck_assert_int_eq(binary_range_at(binary, owner.entry)->kind, BINARY_RANGE_MAIN);
        parts++;
    }
    ck_assert_int_eq(parts, 2);
}
END_TEST

START_TEST(stripped_functions_are_told_apart) {
    run(GCC " && strip -o stripped app");
    const struct binary_info *info = open_binary("stripped");
    ck_assert(!info->has_debug_info);
    check_ranges(info);
    static const char *const entries[] = {"main",  "other", "complain",
                                          "_init", "_fini", "deregister_tm_clones"};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        char name[64];
        snprintf(name, sizeof name, "stripped+0x%" PRIx64, symbol_address(entries[i]));
        ck_assert_int_eq(binary_range_at(binary, function_named(name).entry)->kind, BINARY_RANGE_MAIN);
    }
    ck_assert_int_eq(binary_range_at(binary, symbol_address("helper.cold"))->kind, BINARY_RANGE_PART);
    ck_assert_int_eq(info->ranges[1].kind, BINARY_RANGE_STUB);  // .plt follows .init
}
END_TEST

START_TEST(static_programs_are_recognised) {
    const struct binary_info *info = build(_i ? GCC " -static-pie" : GCC " -static");
    ck_assert(info->is_static && !info->has_interpreter);
    check_ranges(info);
}
END_TEST

START_TEST(libc_has_public_names) {
    Dl_info libc;
    ck_assert(dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &libc));
    const struct binary_info *info = open_binary(libc.dli_fname);
    ck_assert(info->is_runtime && info->defines_malloc && info->has_debug_info && !info->is_static);
    ck_assert_uint_eq(strlen(info->build_id), 40);
    check_ranges(info);
    ck_assert_str_eq(function_named("__libc_malloc").name, "malloc");
    ck_assert_str_eq(function_named("__strcoll_l").name, "strcoll_l");
    ck_assert_str_eq(function_named("lseek64").name, "lseek");
    ck_assert(ends_with(function_named("_int_malloc").file, "malloc/malloc.c"));
    ck_assert(frame_within("malloc", "checked_request2size").is_runtime);
}
END_TEST

START_TEST(a_changed_file_gives_no_wrong_answer) {
    build(GCC);
    run("rm app && echo other >app");
    check_c_program();

    build(GCC);
    binary_read_all(binary);
    run(": >app");
    check_c_program();

    build(GCC " -gsplit-dwarf");
    function_named("main");
    run("for file in *.dwo; do : >$file; done");
    ck_assert(frame_within("main", "atoi").inlined);

    build(GCC);
    run("g++ -g -o app2 \"$SOURCES/cart.cpp\" && cat app2 >app");
    ck_assert_pstr_eq(function_named("helper").file, NULL);
    ck_assert_str_eq(binary_debug_problem(binary), "it was overwritten before its debug info was read");
}
END_TEST

START_TEST(a_foreign_debug_file_is_refused) {
    ck_assert(!build(GCC SPLIT_OFF " && gcc -g -o app.debug \"$SOURCES\"/*.c")->has_debug_info);
    ck_assert(!build(GCC " -Wl,--build-id=none" SPLIT_OFF " && echo >>app.debug")->has_debug_info);
}
END_TEST

START_TEST(bad_files_are_named) {
    run(GCC
        " && echo text >text && : >empty && head -c 9000 app >cut && gcc -c -o object \"$SOURCES/main.c\"");
    ck_assert_str_eq(try_open("text"), "not an ELF file");
    ck_assert_str_eq(try_open("empty"), "not an ELF file");
    ck_assert_str_eq(try_open("cut"), "a truncated or damaged ELF file");
    ck_assert_str_eq(try_open("object"), "not a program or a shared library");
    ck_assert_str_eq(try_open("."), "not a regular file");
}
END_TEST

int main(void) {
    TCase *tests = tcase_create("binary");
    tcase_set_timeout(tests, 120);
    tcase_add_unchecked_fixture(tests, enter_directory, leave_directory);
    tcase_add_checked_fixture(tests, NULL, close_binary);
    tcase_add_loop_test(tests, c_agrees_with_the_oracle, 0, COUNT_OF(c_builds));
    tcase_add_loop_test(tests, debug_info_is_found_elsewhere, 0, COUNT_OF(harder_builds));
    tcase_add_loop_test(tests, a_foreign_supplement_is_refused, 0, 2);
    tcase_add_loop_test(tests, arrays_and_member_pointers_have_their_sizes, 0, COUNT_OF(table_builds));
    tcase_add_loop_test(tests, a_local_array_is_found_by_its_last_byte, 0, COUNT_OF(table_builds));
    tcase_add_test(tests, an_array_of_varying_length_has_none);
    tcase_add_loop_test(tests, cxx_names_are_qualified, 0, COUNT_OF(cxx_builds));
    tcase_add_test(tests, rust_names_have_no_hash);
    tcase_add_test(tests, discarded_code_is_ignored);
    tcase_add_test(tests, cold_parts_join_their_own_function);
    tcase_add_test(tests, stripped_functions_are_told_apart);
    tcase_add_loop_test(tests, static_programs_are_recognised, 0, 2);
    tcase_add_test(tests, libc_has_public_names);
    tcase_add_test(tests, a_changed_file_gives_no_wrong_answer);
    tcase_add_test(tests, a_foreign_debug_file_is_refused);
    tcase_add_test(tests, bad_files_are_named);
    return run_tests("symbols", tests);
}
