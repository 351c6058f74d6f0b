#include "memq/analyses/flow/server/users.h"

#include <sqlite3.h>

#include "memq/analyses/flow/server/globals.h"
#include "memq/recording/code/code.h"
#include "memq/tables/names/stacks.h"

enum { MAX_UNCOUNTED_READERS = 100000, MIN_READERS_PER_LINE = 2 };

// What one thread did at one offset from one Place. Rows are sums of these.
typedef ARRAY(struct line_user) parts;

static struct member global_at(const struct cache_line *line, uint64_t address) {
    if (!line->global) return (struct member){0};
    uint32_t storage = FIRST_GLOBAL_STORAGE + global_in_line(line, address);
    const struct flow_global *variable = storage_variable(storage);
    if (!variable) return (struct member){0};
    struct member member = analyses_member_at(0, variable->module, address - MODULES[variable->module].bias);
    member.owner = storage_symbol(storage);
    return member;
}

static bool add_counter(parts *parts, const struct line_counter *counter) {
    const struct stack_summary *summary = stacks_summary(counter->stack);
    if (!summary) return false;
    for (unsigned i = 0; i < CACHE_LINE / counter->stride; i++) {
        uint64_t address = counter->start + (uint64_t)i * counter->stride;
        if (!counter->counts[i]) continue;
        struct line_user part = {.site = is_real_site(counter->site_id) ? counter->site_id : 0,
                                 .place = summary->place,
                                 .offset = address % CACHE_LINE,
                                 .is_counted = true,
                                 .thread = counter->key.thread};
        part.member = part.site ? analyses_member_at(part.site, 0, address - counter->object_start)
                                : global_at(counter->line, address);
        part.accesses[counter->key.direction] = counter->counts[i];
        if (!ARRAY_PUSH(parts, part)) return false;
    }
    return summary;
}

static int compare_names(const struct line_user *a, const struct line_user *b) {
    int order = compare_numbers(a->site, b->site);
    if (!order) order = compare_numbers((uintptr_t)a->member.owner, (uintptr_t)b->member.owner);
    if (!order) order = a->member.field_length - b->member.field_length;
    return order || !a->member.field_length
               ? order
               : memcmp(a->member.field, b->member.field, a->member.field_length);
}

// Names bytes that have no counters, if they all belong to one global or one field of it.
static struct line_user name_bytes(const struct shared_line *shared, const struct line_use *use,
                                   uint64_t mask) {
    unsigned first = __builtin_ctzll(mask), last = floor_log2(mask);
    struct line_user named = {.site = use->storage < FIRST_GLOBAL_STORAGE ? use->storage : 0,
                              .member = global_at(shared->line, shared->address + first)};
    struct line_user end = {.site = named.site, .member = global_at(shared->line, shared->address + last)};
    if (compare_names(&named, &end)) named.member = (struct member){0};
    named.offset = first;
    return named;
}

// A line's record has all of a thread's writes, and so also those from before the line was watched.
static bool add_rest(parts *parts, const struct shared_line *shared, const struct line_use *use,
                     uint32_t thread) {
    uint64_t counted = 0;
    for (size_t i = 0; i < parts->count; i++) counted += parts->items[i].accesses[WRITE];
    if (parts->count && counted >= use->writes) return true;
    struct line_user rest = name_bytes(shared, use, use->written ? use->written : use->used);
    rest.thread = thread;
    rest.accesses[WRITE] = use->writes - counted;
    return ARRAY_PUSH(parts, rest);
}

static int compare_parts(const void *first, const void *second) {
    const struct line_user *a = first, *b = second;
    int order = compare_names(a, b);
    if (!order) order = compare_numbers(a->place, b->place);
    return order ? order : compare_numbers(a->offset, b->offset);
}

// Sums the sorted parts that have the name of the one at `*next`.
static struct line_user sum_parts(const parts *parts, size_t *next) {
    struct line_user user = parts->items[*next];
    user.accesses[READ] = user.accesses[WRITE] = 0;
    uint64_t most = 0, at_place = 0, most_writes = 0;
    user.busiest_offset = user.offset;
    for (uint32_t place = 0; *next < parts->count && !compare_names(&user, &parts->items[*next]); ++*next) {
        const struct line_user *part = &parts->items[*next];
        for (enum direction way = READ; way < DIRECTIONS; way++) user.accesses[way] += part->accesses[way];
        user.offset = min_u64(user.offset, part->offset);
        if (part->accesses[WRITE] > most_writes)
            most_writes = part->accesses[WRITE], user.busiest_offset = part->offset;
        user.is_counted |= part->is_counted;
        at_place = (part->place == place ? at_place : 0) + part->accesses[READ] + part->accesses[WRITE];
        place = part->place;
        if (place && at_place > most) most = at_place, user.place = place;
    }
    return user;
}

static uint64_t sharer_key(uint32_t shared, uint32_t thread) { return (uint64_t)shared << 32 | thread; }

struct sorting {
    bool (*is_wanted)(const struct line_sharing *sharing);
    struct keyed *counters;
    size_t counter_count;
    parts parts;
};

static bool sort_counters(struct sorting *sorting, const struct line_usage *usage) {
    sorting->counters = calloc(LINE_COUNTER_COUNT + 1, sizeof *sorting->counters);
    if (!sorting->counters) return false;
    for (const struct line_counter *counter = LINE_COUNTERS + 1; counter < LINE_COUNTERS + LINE_COUNTER_COUNT;
         counter++)
        if (counter->line->shared && counter->key.is_reused == counter->line->is_reused &&
            sorting->is_wanted(&usage->lines.items[counter->line->shared].sharing))
            sorting->counters[sorting->counter_count++] =
                (struct keyed){sharer_key(counter->line->shared, counter->key.thread), counter};
    return sort_keyed(sorting->counters, sorting->counter_count);
}

// Sums the counters that are in `parts`, and what they lack.
static bool add_users(struct line_usage *usage, parts *parts, const struct shared_line *shared,
                      const struct sharer *sharer) {
    const struct line_use *use = sharer_use(sharer, shared);
    if (!add_rest(parts, shared, use, sharer->thread)) return false;
    ARRAY_SORT(parts, compare_parts);
    for (size_t next = 0; next < parts->count;) {
        struct line_user user = sum_parts(parts, &next);
        user.address = shared->address;
        user.is_steady = use->accesses == STEADY_END;
        if (!ARRAY_PUSH(&usage->users, user)) return false;
    }
    return true;
}

size_t users_reader_limit(void) {
    return max_u64(MAX_UNCOUNTED_READERS / max_u64(SHARED_LINE_COUNT, 1), MIN_READERS_PER_LINE);
}

bool users_may_lack_readers(void) {
    for (uint32_t id = 1; id < SHARED_LINE_COUNT; id++) {
        size_t readers = 0;
        FOR_EACH_SHARER (&SHARED_LINES[id]) {
            const struct line_use *use = sharer_use(sharer, &SHARED_LINES[id]);
            readers += use && !use->writes;
        }
        if (readers <= users_reader_limit()) continue;
        struct line_sharing sharing = line_sharing_of(&SHARED_LINES[id]);
        if (is_shared(&sharing.whole) && !is_contended(&sharing)) return true;
    }
    return false;
}

static bool add_line_users(struct line_usage *usage, struct sorting *sorting, uint32_t id) {
    const struct shared_line *shared = &SHARED_LINES[id];
    size_t first = keyed_lower_bound(sorting->counters, sorting->counter_count, sharer_key(id, 0));
    size_t count =
        keyed_lower_bound(sorting->counters, sorting->counter_count, sharer_key(id + 1, 0)) - first;
    const struct keyed *counters = sorting->counters + first;
    size_t readers_left = is_contended(&usage->lines.items[id].sharing) ? SIZE_MAX : users_reader_limit();
    FOR_EACH_SHARER (shared) {
        const struct line_use *use = sharer_use(sharer, shared);
        if (!use || !use->used) continue;
        uint64_t key = sharer_key(id, sharer->thread);
        sorting->parts.count = 0;
        for (size_t i = keyed_lower_bound(counters, count, key); i < count && counters[i].key == key; i++)
            if (!add_counter(&sorting->parts, counters[i].value)) return false;
        if (!sorting->parts.count && !use->writes) {
            if (!readers_left) continue;
            readers_left--;
        }
        if (!add_users(usage, &sorting->parts, shared, sharer)) return false;
    }
    return true;
}

static int compare_users(const void *first, const void *second) {
    const struct line_user *a = first, *b = second;
    int order = compare_numbers(b->accesses[WRITE], a->accesses[WRITE]);
    if (!order) order = compare_numbers(b->accesses[READ], a->accesses[READ]);
    return order ? order
                 : compare_numbers(sharer_key(a->thread, a->offset), sharer_key(b->thread, b->offset));
}

// Every line gets its sharing, and those that are wanted their users too.
static bool build(struct line_usage *usage, bool (*is_wanted)(const struct line_sharing *sharing)) {
    if (!ARRAY_EXTEND(&usage->lines, max_u64(SHARED_LINE_COUNT, 1))) return false;
    for (uint32_t id = 1; id < SHARED_LINE_COUNT; id++)
        usage->lines.items[id].sharing = line_sharing_of(&SHARED_LINES[id]);
    struct sorting sorting = {.is_wanted = is_wanted};
    bool succeeded = sort_counters(&sorting, usage);
    for (uint32_t id = 1; succeeded && id < SHARED_LINE_COUNT; id++) {
        struct classified_line *line = &usage->lines.items[id];
        if (!is_wanted(&line->sharing)) continue;
        line->first_user = usage->users.count;
        succeeded = add_line_users(usage, &sorting, id);
        line->user_count = usage->users.count - line->first_user;
        if (line->user_count)
            array_sort(usage->users.items + line->first_user, line->user_count, sizeof(struct line_user),
                       compare_users);
    }
    free(sorting.counters);
    free(sorting.parts.items);
    return succeeded;
}

static bool is_ever_shared(const struct line_sharing *sharing) { return is_shared(&sharing->whole); }

static bool build_shared(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    return build(data, is_ever_shared);
}

static bool build_contended(void *data, const struct snapshot *snapshot, struct picoql_scan *scan) {
    (void)snapshot, (void)scan;
    return build(data, is_contended);
}

static void release(void *data) {
    struct line_usage *usage = data;
    free(usage->lines.items);
    free(usage->users.items);
}

struct derived derived_line_usage = DERIVED(struct line_usage, build_shared, release);
struct derived derived_contention = DERIVED(struct line_usage, build_contended, release);

struct picoql_value user_name(const struct line_user *user) {
    struct member member = user->member;
    if (!member.owner || !member.field_length) return picoql_text(member.owner);
    return picoql_textf("%s.%.*s", member.owner, member.field_length, member.field);
}

struct picoql_value name_contended(const struct line_usage *usage, const struct classified_line *line) {
    const struct line_use *top_writer = line->sharing.steady.top_writer;
    const char *name = storage_symbol(top_writer->storage);
    for (size_t i = 0; name && i < line->user_count; i++) {
        const struct line_user *user = &usage->users.items[line->first_user + i];
        if (!user->is_steady || user->thread == top_writer->thread) continue;
        if (!user->member.owner || !strcmp(user->member.owner, name)) break;
        return picoql_textf("%s and %s", name, user->member.owner);
    }
    return picoql_text(name);
}

static void describe_user(sqlite3_str *text, const struct line_user *user) {
    struct member member = user->member;
    sqlite3_str_appendf(text, "thread %u %s ", user->thread, user->accesses[WRITE] ? "writes" : "reads");
    if (member.owner)
        sqlite3_str_appendf(text, "%s%s%.*s ", member.owner, member.field_length ? "." : "",
                            member.field_length, member.field);
    sqlite3_str_appendf(text, "at +%u", user->busiest_offset);
    const struct place *place = &names.places.items[user->place];
    if (user->place && place->file && place->line)
        sqlite3_str_appendf(text, " (%s:%u)", basename(place->file), place->line);
}

struct picoql_value describe_users(const struct line_usage *usage, const struct classified_line *line) {
    enum { MOST_NAMED = 3 };
    uint32_t threads[MOST_NAMED], named = 0;
    sqlite3_str *text = sqlite3_str_new(NULL);
    for (size_t i = 0; i < line->user_count && named < MOST_NAMED; i++) {
        const struct line_user *user = &usage->users.items[line->first_user + i];
        bool is_wanted = user->is_steady || !is_contended(&line->sharing);
        for (uint32_t j = 0; j < named; j++) is_wanted &= threads[j] != user->thread;
        if (!is_wanted) continue;
        if (named) sqlite3_str_appendall(text, ", ");
        describe_user(text, user);
        threads[named++] = user->thread;
    }
    struct picoql_value value = picoql_textf("%s", named ? sqlite3_str_value(text) : "");
    sqlite3_free(sqlite3_str_finish(text));
    return value;
}
