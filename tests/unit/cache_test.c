// The models behind --collect=cache.
#include <string.h>

#include "memq/analyses/cache/lru.h"
#include "memq/analyses/cache/predictor.h"
#include "memq/recording/arena/write/arena.h"
#include "tests/unit/fake_recorder.h"
#include "tests/unit/run_tests.h"

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

enum { MODEL_LINES = 1024, ACCESSES = 20000, FIRST_ADDRESS = 1 << 20 };

// A line is present if fewer lines of its set than there are ways have been used since it was.
struct model {
    struct cache_geometry geometry;
    uint64_t used_at[MODEL_LINES], now;
};

static bool model_misses_line(struct model *model, uint64_t line) {
    uint64_t sets = geometry_sets(&model->geometry), newer = 0, used_at = model->used_at[line];
    for (uint64_t other = line % sets; other < MODEL_LINES; other += sets)
        newer += model->used_at[other] > used_at;
    model->used_at[line] = ++model->now;
    return !used_at || newer >= model->geometry.ways;
}

static bool model_misses(struct model *model, uint64_t offset, uint64_t size) {
    uint64_t line_size = model->geometry.line_size;
    bool misses = false;
    for (uint64_t line = offset / line_size; line * line_size < offset + size; line++)
        misses |= model_misses_line(model, line);
    return misses;
}

static struct lru create_cache(const struct cache_geometry *geometry) {
    struct lru cache = lru_shaped(geometry);
    cache.lines = arena_allocate(lru_bytes(&cache));
    return cache;
}

static const char *const shapes[] = {"4096,8,64", "1024,1,32", "3072,12,64", "1024,16,64", "768,3,16"};

// As in a translation, an access within its set's first line is not reported.
START_TEST(agrees_with_plain_lru) {
    recorder_begin(0, _i);
    struct model model = {0};
    ck_assert_ptr_null(geometry_parse(shapes[_i], &model.geometry));
    struct lru cache = create_cache(&model.geometry);
    int misses = 0, disagreements = 0;
    for (int i = 0; i < ACCESSES; i++) {
        uint64_t offset = random_below(model.geometry.size << random_below(3)), size = 1 << random_below(8);
        uint64_t address = FIRST_ADDRESS + offset;
        bool is_skipped =
            size <= cache.line_size && address - *lru_set(&cache, address) <= cache.line_size - size;
        bool missed = !is_skipped && lru_misses(&cache, address, size);
        disagreements += missed != model_misses(&model, offset, size);
        misses += missed;
    }
    ck_assert_int_eq(disagreements, 0);
    ck_assert(misses > ACCESSES / 10 && misses < ACCESSES * 9 / 10);
}
END_TEST

// A load whose value is unused is reported, wherever it points.
START_TEST(takes_the_highest_addresses) {
    recorder_begin(0, 0);
    struct lru cache = create_cache(&(struct cache_geometry){.size = 4096, .ways = 8, .line_size = 64});
    ck_assert(lru_misses(&cache, UINT64_MAX - 15, 8));
    ck_assert(!lru_misses(&cache, UINT64_MAX - 7, 8));
}
END_TEST

static const struct {
    const char *text, *problem;
} bad_shapes[] = {
    {"", "Give the size"},
    {"32768,8", "Give the size"},
    {"32768,8,64,", "Give the size"},
    {"32K,8,64", "Give the size"},
    {"-32768,8,64", "Give the size"},
    {"32768,8,48", "line size must"},
    {"32768,8,8", "line size must"},
    {"32768,1,8192", "line size must"},
    {"64,1,64", "The size must"},
    {"18446744073709584384,8,64", "The size must"},  // 2^64 + 32768
    {"32768,0,64", "associativity must"},
    {"32768,1024,64", "associativity must"},
    {"49152,8,64", "number of sets"},
    {"32769,8,64", "number of sets"},
};

START_TEST(names_what_is_wrong_with_a_shape) {
    struct cache_geometry geometry;
    const char *problem = geometry_parse(bad_shapes[_i].text, &geometry);
    ck_assert(problem && strstr(problem, bad_shapes[_i].problem));
}
END_TEST

START_TEST(approximates_real_caches) {
    struct cache_geometry geometry;
    ck_assert(geometry_approximate(64, 12, 64, &geometry));
    ck_assert(geometry.size == 49152 && geometry.ways == 12 && geometry.source == GEOMETRY_MACHINE);
    ck_assert(geometry_approximate(49152, 12, 64, &geometry));
    ck_assert(geometry.size == 36 << 20 && geometry.ways == 18 && geometry.source == GEOMETRY_ADJUSTED);
    ck_assert(!geometry_approximate(0, 8, 64, &geometry) && !geometry_approximate(64, 0, 64, &geometry));
    ck_assert_uint_eq(geometry.ways, 18);
}
END_TEST

START_TEST(learns_patterns_and_not_noise) {
    recorder_begin(0, 0);
    static struct predictor periodic, noisy;
    int late_misses = 0, noise_misses = 0;
    for (int i = 0; i < ACCESSES; i++) {
        late_misses += predictor_misses_direction(&periodic, FIRST_ADDRESS, i % 5) && i > 100;
        noise_misses += predictor_misses_direction(&noisy, FIRST_ADDRESS, random_below(2));
    }
    ck_assert_int_eq(late_misses, 0);
    ck_assert(noise_misses > ACCESSES * 45 / 100 && noise_misses < ACCESSES * 55 / 100);
}
END_TEST

START_TEST(expects_the_last_target) {
    static struct predictor predictor;
    ck_assert(predictor_misses_target(&predictor, 1, 100));
    ck_assert(predictor_misses_target(&predictor, 2, 200));
    ck_assert(!predictor_misses_target(&predictor, 1, 100));
    ck_assert(predictor_misses_target(&predictor, 1, 200));
}
END_TEST

int main(void) {
    TCase *tests = tcase_create("cache");
    tcase_add_loop_test(tests, agrees_with_plain_lru, 0, LENGTH(shapes));
    tcase_add_test(tests, takes_the_highest_addresses);
    tcase_add_loop_test(tests, names_what_is_wrong_with_a_shape, 0, LENGTH(bad_shapes));
    tcase_add_test(tests, approximates_real_caches);
    tcase_add_test(tests, learns_patterns_and_not_noise);
    tcase_add_test(tests, expects_the_last_target);
    return run_tests("cache", tests);
}
