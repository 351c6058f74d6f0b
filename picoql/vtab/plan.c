#include "picoql/vtab/plan.h"

enum { DEFAULT_ROWS = 10000, FIRST_COLUMN = '0' };

// How a term is used. The letters show in EXPLAIN QUERY PLAN.
enum use {
    UNUSED,
    EQUAL = '=',
    ABOVE = '>',
    AT_LEAST = 'g',
    BELOW = '<',
    AT_MOST = 'l',
    HASHED = '#',
    HASHED_WITH_NULL = 'i',
    ORDER = 'o',
};

// SQLite tells what these ask from 3.38 on.
#if SQLITE_VERSION_NUMBER >= 3038000
static bool is_literal(sqlite3_index_info *info, int term) {
    sqlite3_value *value;
    return sqlite3_vtab_rhs_value(info, term, &value) == SQLITE_OK;
}
static bool is_list(sqlite3_index_info *info, int term) { return sqlite3_vtab_in(info, term, -1); }
static bool is_grouping(sqlite3_index_info *info) { return sqlite3_vtab_distinct(info) == 1; }
#else
static bool is_literal(sqlite3_index_info *info, int term) { return (void)info, (void)term, false; }
static bool is_list(sqlite3_index_info *info, int term) { return (void)info, (void)term, false; }
static bool is_grouping(sqlite3_index_info *info) { return (void)info, false; }
#endif

static enum use use_of(const struct picoql_table *table, sqlite3_index_info *info, int term) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[term];
    if (!constraint->usable || constraint->iColumn < 0 || constraint->iColumn >= PICOQL_MAX_COLUMNS)
        return UNUSED;
    const struct picoql_column *column = &table->columns[constraint->iColumn];
    bool ranged = column->pushdown == PICOQL_RANGE || column->pushdown == PICOQL_SORTED;
    switch (constraint->op) {
    case SQLITE_INDEX_CONSTRAINT_GT: return ranged ? ABOVE : UNUSED;
    case SQLITE_INDEX_CONSTRAINT_GE: return ranged ? AT_LEAST : UNUSED;
    case SQLITE_INDEX_CONSTRAINT_LT: return ranged ? BELOW : UNUSED;
    case SQLITE_INDEX_CONSTRAINT_LE: return ranged ? AT_MOST : UNUSED;
    case SQLITE_INDEX_CONSTRAINT_EQ:
        if (column->find || column->pushdown) return EQUAL;
        break;
    case SQLITE_INDEX_CONSTRAINT_IS:
        if (column->unique && (column->find || column->pushdown)) return EQUAL;
        break;
    default: return UNUSED;
    }
    // Once a scan takes an IN, SQLite forgets the collation and the affinity of its subquery.
    if (column->type == PICOQL_TEXT && is_list(info, term)) return UNUSED;
    if (sqlite3_stricmp(sqlite3_vtab_collation(info, term), "BINARY") != 0) return UNUSED;
    return constraint->op == SQLITE_INDEX_CONSTRAINT_EQ ? HASHED : HASHED_WITH_NULL;
}

// Sorting pointers to rows is several times faster than SQLite's sort of their values. A plain ORDER BY is
// left to SQLite, which keeps only the top rows under a LIMIT.
static bool groups_by_one_column(const struct picoql_table *table, sqlite3_index_info *info) {
    if (info->nOrderBy != 1 || !is_grouping(info) || info->aOrderBy->desc || info->aOrderBy->iColumn < 0 ||
        info->aOrderBy->iColumn >= PICOQL_MAX_COLUMNS)
        return false;
    enum picoql_type type = table->columns[info->aOrderBy->iColumn].type;
    return type == PICOQL_INTEGER || type == PICOQL_TEXT;
}

// What the usable terms offer.
struct offer {
    bool one_row, keyed, hashed_join, hashed_literal, lower, upper;
};

static struct offer survey(const struct picoql_table *table, sqlite3_index_info *info) {
    struct offer offer = {0};
    for (int term = 0; term < info->nConstraint; term++) {
        enum use use = use_of(table, info, term);
        if (use == UNUSED) continue;
        const struct picoql_column *column = &table->columns[info->aConstraint[term].iColumn];
        bool hashed = use == HASHED || use == HASHED_WITH_NULL;
        offer.one_row |= (use == EQUAL || hashed) && (column->unique || column->find);
        offer.keyed |= use == EQUAL;
        offer.hashed_join |= hashed && !is_literal(info, term);
        offer.hashed_literal |= hashed && is_literal(info, term);
        offer.lower |= use == ABOVE || use == AT_LEAST;
        offer.upper |= use == BELOW || use == AT_MOST;
    }
    return offer;
}

// A literal such as kind = 'heap' is taken to keep many rows, so that it never looks as good as a join.
static void estimate(const struct picoql_table *table, struct offer offer, sqlite3_index_info *info) {
    double rows = table->typical_rows ? (double)table->typical_rows : DEFAULT_ROWS;
    if (offer.hashed_literal) rows /= 4;
    if (offer.lower || offer.upper) rows /= offer.lower && offer.upper ? 64 : 3;
    if ((offer.keyed || offer.hashed_join) && rows > 10) rows = 10;
    if (offer.one_row || rows < 1) rows = 1;
    info->estimatedRows = (sqlite3_int64)rows;
    info->estimatedCost = rows + (offer.keyed ? 1 : 4);
}

int picoql_plan_choose(const struct picoql_table *table, sqlite3_index_info *info) {
    struct offer offer = survey(table, info);
    // Bounds that move with an outer row defeat an index, and an open-ended range is a poor trade for it.
    bool takes_ranges = !offer.hashed_join || (offer.lower && offer.upper);
    char plan[PICOQL_PLAN_BYTES] = "";
    int count = 0;
    bool fixed = true;  // every lookup under this plan wants the same rows
    for (int term = 0; term < info->nConstraint && count < PICOQL_MAX_TERMS; term++) {
        enum use use = use_of(table, info, term);
        bool is_range = use == ABOVE || use == AT_LEAST || use == BELOW || use == AT_MOST;
        if (use == UNUSED || (is_range && !takes_ranges && !is_literal(info, term))) continue;
        plan[2 * count] = (char)(FIRST_COLUMN + info->aConstraint[term].iColumn);
        plan[2 * count + 1] = (char)use;
        info->aConstraintUsage[term].argvIndex = ++count;
        fixed &= is_literal(info, term);
    }
    if (fixed && groups_by_one_column(table, info)) {
        plan[2 * count] = (char)(FIRST_COLUMN + info->aOrderBy->iColumn);
        plan[2 * count + 1] = ORDER;
        info->orderByConsumed = true;
    }
    estimate(table, offer, info);
    info->idxStr = sqlite3_mprintf("%s", plan);
    info->needToFreeIdxStr = true;
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

struct picoql_value picoql_value_from_sqlite(sqlite3_value *value) {
    const void *bytes;
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER: return picoql_integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT: return picoql_real(sqlite3_value_double(value));
    case SQLITE_TEXT:
        bytes = sqlite3_value_text(value);
        return bytes ? picoql_text_n(bytes, sqlite3_value_bytes(value)) : picoql_null();
    case SQLITE_BLOB:
        bytes = sqlite3_value_text(value);  // for the NUL that it adds
        return picoql_blob(bytes ? bytes : "", bytes ? sqlite3_value_bytes(value) : 0);
    default: return picoql_null();
    }
}

// The integers on either side of a value, in SQL's order; the same one twice for an integer. They are wider
// than 64 bits so that "past every integer", where text and blobs sort, needs no special case.
static void bracket(struct picoql_value value, __int128 *floor, __int128 *ceiling) {
    if (value.type == PICOQL_INTEGER) {
        *floor = *ceiling = value.integer;
    } else if (value.type != PICOQL_REAL || value.real >= 0x1p63) {
        *floor = *ceiling = (__int128)INT64_MAX + 1;
    } else if (value.real < -0x1p63) {
        *floor = *ceiling = (__int128)INT64_MIN - 1;
    } else {
        int64_t whole = (int64_t)value.real;
        *floor = whole - (value.real < (double)whole);
        *ceiling = whole + (value.real > (double)whole);
    }
}

static bool narrow(struct picoql_bounds *bounds, enum use use, struct picoql_value value) {
    __int128 floor, ceiling, low = INT64_MIN, high = INT64_MAX;
    bracket(value, &floor, &ceiling);
    if (use == EQUAL || use == AT_LEAST) low = ceiling;
    if (use == EQUAL || use == AT_MOST) high = floor;
    if (use == ABOVE) low = floor + 1;
    if (use == BELOW) high = ceiling - 1;
    if (low < bounds->low) low = bounds->low;
    if (high > bounds->high) high = bounds->high;
    *bounds = (struct picoql_bounds){(int64_t)low, (int64_t)high};
    return low <= high;
}

static struct picoql_bounds *bounds_of(struct picoql_filter *filter, const struct picoql_column *column) {
    for (int i = 0; i < filter->count; i++)
        if (filter->columns[i].column == column) return &filter->columns[i].bounds;
    filter->columns[filter->count] = (struct picoql_bounded_column){column, {INT64_MIN, INT64_MAX}};
    return &filter->columns[filter->count++].bounds;
}

bool picoql_plan_apply(const struct picoql_table *table, const char *plan, sqlite3_value **arguments,
                       struct picoql_filter *filter, struct picoql_key *key) {
    bool hashable = true;
    filter->count = key->count = 0;
    key->hash = 0;
    key->order = NULL;
    for (; *plan; plan += 2, arguments++) {
        const struct picoql_column *column = &table->columns[(unsigned char)plan[0] - FIRST_COLUMN];
        enum use use = (unsigned char)plan[1];
        if (use == ORDER) {
            key->order = column;
            break;
        }
        bool numeric = column->type == PICOQL_INTEGER || column->type == PICOQL_REAL;
        if (numeric) sqlite3_value_numeric_type(*arguments);  // the column's affinity: '5' becomes 5
        struct picoql_value value = picoql_value_from_sqlite(*arguments);
        if (value.type == PICOQL_NULL && use != HASHED_WITH_NULL) return false;
        if (use == HASHED || use == HASHED_WITH_NULL) {
            // Whether text equals a number depends on the other side's affinity, which only SQLite knows.
            hashable &= numeric || (value.type != PICOQL_INTEGER && value.type != PICOQL_REAL);
            key->columns[key->count++] = column;
            key->hash = picoql_hash_value(key->hash, value);
        } else if (!narrow(bounds_of(filter, column), use, value)) {
            return false;
        }
    }
    if (!hashable) *key = (struct picoql_key){.order = key->order};
    return true;
}
