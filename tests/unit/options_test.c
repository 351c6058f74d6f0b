// How values are read, and that every declared default is a value of its option.
#include "memq/options/pool_declaration.h"
#include "memq/options/recorder.h"
#include "tests/unit/run_tests.h"

static const struct option_spec number = OPTION_NUMBER("n", "N", "", .min = 1, .max = INT64_MAX),
                                byte = OPTION_HEX("h", "BYTE", "", .max = 0xff),
                                word = OPTION_WORD("w", "no, yes, yesterday", ""),
                                set = OPTION_SET("s", "a, bb, c", "");

enum { REFUSED = -1 };

static const struct {
    const struct option_spec *option;
    const char *text;
    int64_t number;
} values[] = {
    {&number, "10", 10},
    {&number, "9223372036854775807", INT64_MAX},
    {&number, "18446744073709551617", REFUSED},
    {&number, "0", REFUSED},
    {&number, "", REFUSED},
    {&number, "-1", REFUSED},
    {&number, "1a", REFUSED},
    {&byte, "0xAf", 0xaf},
    {&byte, "10", 16},
    {&byte, "0x", REFUSED},
    {&byte, "100", REFUSED},
    {&byte, ":", REFUSED},
    {&word, "no", 0},
    {&word, "yesterday", 2},
    {&word, "ye", REFUSED},
    {&word, "", REFUSED},
    {&word, "no, yes", REFUSED},
    {&set, "c,a", 5},
    {&set, "all", 7},
    {&set, "none", 0},
    {&set, "a,", REFUSED},
    {&set, "b", REFUSED},
    {&set, "all,a", REFUSED},
};

START_TEST(a_value_is_read_or_refused) {
    int64_t read;
    const char *problem = option_parse(values[_i].option, values[_i].text, &read, &(struct option_text){0});
    ck_assert_int_eq(problem ? REFUSED : read, values[_i].number);
}

START_TEST(a_refusal_says_what_is_taken) {
    struct option_text buffer;
    ck_assert_str_eq(option_parse(&byte, "x", &(int64_t){0}, &buffer),
                     "Give a whole number from 0x0 to 0xff.");
}

START_TEST(every_name_is_declared_once_with_a_good_default) {
    for (const struct named_option_group *each = recorder_option_groups; each->group; each++)
        FOR_EACH_OPTION (option, each->group->options) {
            struct option_value value = recorder_option(option->name);
            ck_assert_ptr_eq(value.option, option);
            if (value.text)
                ck_assert_pstr_eq(option_parse(option, value.text, &value.number, &(struct option_text){0}),
                                  NULL);
        }
}

START_TEST(the_last_value_counts_and_all_are_kept) {
    static struct option_value storage[3];
    ck_assert_ptr_null(recorder_option_find("--save-ever=1"));
    ck_assert_ptr_null(recorder_option_find("--save"));
    ck_assert_int_eq(recorder_option("save-every").number, -1);
    ck_assert_ptr_null(recorder_option_add("--alloc-fn=f", &storage[0]));
    ck_assert_ptr_null(recorder_option_add("--save-every=3", &storage[1]));
    ck_assert_ptr_null(recorder_option_add("--alloc-fn=g", &storage[2]));
    ck_assert_int_eq(recorder_option("save-every").number, 3);
    ck_assert_str_eq(recorder_option("alloc-fn").text, "g");
    const struct option_value *first = recorder_option_next("alloc-fn", NULL);
    ck_assert_str_eq(first->text, "f");
    ck_assert_str_eq(recorder_option_next("alloc-fn", first)->text, "g");
}

START_TEST(a_pool_declaration_is_read) {
    struct pool_declaration read;
    ck_assert_ptr_null(
        pool_declaration_parse(" (anonymous namespace)::take ( _,size , count ) pool=now zeroed\r", &read));
    ck_assert_uint_eq(read.name.length, sizeof "(anonymous namespace)::take" - 1);
    ck_assert_mem_eq(read.positions, ((uint8_t[]){2, 3, 0, 0}), POOL_ARGUMENTS);
    ck_assert(read.is_zeroed && read.variable.length == 3 && !read.fixed_size);
    ck_assert_ptr_null(pool_declaration_parse("get() size=48", &read));
    ck_assert_uint_eq(read.fixed_size, 48);
}

START_TEST(a_bad_pool_declaration_is_refused) {
    static const char *const texts[] = {"",
                                        "f",
                                        "(size)",
                                        "f(size",
                                        "f)size(",
                                        "f()",
                                        "f(_)",
                                        "f(sizes)",
                                        "f(size,)",
                                        "f(size, size)",
                                        "f(count)",
                                        "f(ptr) zeroed",
                                        "f(_, _, _, _, _, _, size)",
                                        "f(size) size=8",
                                        "f() size=0",
                                        "f() size=8k",
                                        "f(size) pool=",
                                        "f(pool) pool=p",
                                        "f(size) clear"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        ck_assert_msg(pool_declaration_check(texts[i]), "%s", texts[i]);
}

int main(void) {
    TCase *tests = tcase_create("options");
    tcase_add_loop_test(tests, a_value_is_read_or_refused, 0, sizeof values / sizeof *values);
    tcase_add_test(tests, a_refusal_says_what_is_taken);
    tcase_add_test(tests, every_name_is_declared_once_with_a_good_default);
    tcase_add_test(tests, the_last_value_counts_and_all_are_kept);
    tcase_add_test(tests, a_pool_declaration_is_read);
    tcase_add_test(tests, a_bad_pool_declaration_is_refused);
    return run_tests("options", tests);
}
