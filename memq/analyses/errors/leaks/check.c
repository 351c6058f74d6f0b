#include "memq/analyses/errors/leaks/check.h"

#include "memq/tool/valgrind/error_manager.h"

struct amount leak_totals[LEAK_SUPPRESSED + 1];

static const struct {
    const HChar *words, *xml_kind, *suppression;
} kinds[] = {
    [LEAK_DEFINITE] = {"definitely lost", "Leak_DefinitelyLost", "match-leak-kinds: definite"},
    [LEAK_INDIRECT] = {"indirectly lost", "Leak_IndirectlyLost", "match-leak-kinds: indirect"},
    [LEAK_POSSIBLE] = {"possibly lost", "Leak_PossiblyLost", "match-leak-kinds: possible"},
    [LEAK_REACHABLE] = {"still reachable", "Leak_StillReachable", "match-leak-kinds: reachable"},
    [LEAK_SUPPRESSED] = {.words = "suppressed"},
};

struct leak_error {
    const struct leak_check *check;
    const struct loss_record *record;
    UInt number, record_count;
};

struct figure {
    HChar text[64];
};

// As "1,024", or "1,024 (+24)" in a check for changes.
static struct figure figure(const struct leak_check *check, ULong now, ULong before) {
    struct figure figure;
    UInt length = VG_(sprintf)(figure.text, "%'llu", now);
    if (check->changes != CHANGES_ANY) VG_(sprintf)
    (figure.text + length, now < before ? " (-%'llu)" : " (+%'llu)",
     now < before ? before - now : now - before);
    return figure;
}

static void print_record(const void *leak, ExeContext *where) {
    const struct leak_error *error = leak;
    const struct leak_check *check = error->check;
    struct loss now = error->record->now, before = error->record->before;
    uint64_t bytes = now.bytes + now.indirect_bytes;
    HChar parts[3 * sizeof(struct figure)] = "", text[8 * sizeof(struct figure)];
    if (now.indirect_bytes) VG_(sprintf)
    (parts, " (%s direct, %s indirect)", figure(check, now.bytes, before.bytes).text,
     figure(check, now.indirect_bytes, before.indirect_bytes).text);
    uint64_t bytes_before = before.bytes + (now.indirect_bytes ? before.indirect_bytes : 0);
    VG_(sprintf)
    (text, "%s%s bytes in %s blocks are %s in %sloss record %'u of %'u",
     figure(check, bytes, bytes_before).text, parts, figure(check, now.blocks, before.blocks).text,
     kinds[error->record->kind].words,
     VALGRIND_AT_LEAST(3, 21) && check->changes != CHANGES_ANY && !before.blocks ? "new " : "", error->number,
     error->record_count);
    if (VG_(clo_xml)) VG_(printf_xml)
    ("  <kind>%s</kind>\n  <xwhat>\n    <text>%s</text>\n    <leakedbytes>%lu</leakedbytes>\n"
     "    <leakedblocks>%lu</leakedblocks>\n  </xwhat>\n",
     kinds[error->record->kind].xml_kind, text, bytes, now.blocks);
    else VG_(umsg)("%s\n", text);
    VG_(pp_ExeContext)(error->record->is_suppressed ? where : error->record->shown);
}

static bool is_matched(const void *leak, const struct suppression *suppression) {
    const struct loss_record *record = ((const struct leak_error *)leak)->record;
    return record && record->is_suppressed && suppression->leak_kinds & 1U << record->kind;
}

static struct suppression suppression_for(const void *leak) {
    const struct leak_error *error = leak;
    return (struct suppression){.kind = "Leak", .extra = kinds[error->record->kind].suppression};
}

static const struct error_class class = {is_matched, suppression_for, print_record, .is_alike = NULL};

static bool is_selected(const struct leak_check *check, const struct loss_record *record,
                        unsigned kind_bits) {
    struct loss now = record->now, before = record->before;
    if (!check->is_full || !(kind_bits & 1U << record->kind)) return false;
    switch (check->changes) {
    case CHANGES_INCREASED:
        return now.bytes > before.bytes || now.blocks > before.blocks ||
               now.indirect_bytes > before.indirect_bytes;
    case CHANGES_CHANGED: return VG_(memcmp)(&now, &before, sizeof now) != 0;
    case CHANGES_NEW: return now.blocks && !before.blocks;
    default: return now.blocks;
    }
}

static bool is_shown(const struct leak_check *check, const struct loss_record *record) {
    return !record->is_suppressed && is_selected(check, record, check->shown_kinds);
}

// With a limit, the largest are shown.
static UInt first_shown(const struct leak_check *check, struct loss_records records) {
    UInt first = records.count;
    for (uint64_t shown = 0; first && (!check->most_shown || shown < check->most_shown);)
        shown += is_shown(check, records.items[--first]);
    return first;
}

static void report_records(const struct leak_check *check, struct loss_records records) {
    for (UInt i = first_shown(check, records); i < records.count; i++) {
        const struct loss_record *record = records.items[i];
        ExeContext *where = record->is_suppressed ? record->suppressed_where : record->where;
        if (where)
            error_manager_submit(&class, &(struct leak_error){check, record, i + 1, records.count}, where,
                                 is_shown(check, record), is_selected(check, record, check->error_kinds));
    }
}

static void print_summary(const struct leak_check *check, const struct amount *before) {
    uint64_t unsuppressed = 0;
    VG_(umsg)("LEAK SUMMARY:\n");
    for (int kind = 0; kind <= LEAK_SUPPRESSED; kind++) {
        HChar label[sizeof "   definitely lost"];
        size_t padding = sizeof label - 1 - VG_(strlen)(kinds[kind].words);
        VG_(strcpy)((HChar *)VG_(memset)(label, ' ', padding) + padding, kinds[kind].words);
        VG_(umsg)
        ("%s: %s bytes in %s blocks\n", label,
         figure(check, leak_totals[kind].bytes, before[kind].bytes).text,
         figure(check, leak_totals[kind].objects, before[kind].objects).text);
        if (kind != LEAK_SUPPRESSED) unsuppressed += leak_totals[kind].objects;
    }
    if (!check->is_full && unsuppressed) VG_(umsg)
    ("%s\n", check->is_from_monitor ? "To see details of leaked memory, give 'full' arg to leak_check"
                                    : "Rerun with --leak-check=full to see details of leaked memory");
    if (check->is_full && leak_totals[LEAK_REACHABLE].objects && !(check->shown_kinds & 1 << LEAK_REACHABLE))
        VG_(umsg)
    ("Reachable blocks (those to which a pointer was found) are not shown.\nTo see them, %s\n",
     check->is_from_monitor ? "add 'reachable any' args to leak_check"
                            : "rerun with: --leak-check=full --show-leak-kinds=all");
    VG_(umsg)("\n");
}

// Returns whether any block is live.
static bool sum_up(struct loss_records records) {
    bool has_blocks = false;
    VG_(memset)(leak_totals, 0, sizeof leak_totals);
    for (UInt i = 0; i < records.count; i++) {
        const struct loss_record *record = records.items[i];
        struct amount *total = &leak_totals[record->is_suppressed ? LEAK_SUPPRESSED : (int)record->kind];
        total->bytes += record->now.bytes;
        total->objects += record->now.blocks;
        has_blocks |= record->now.blocks != 0;
    }
    return has_blocks;
}

void leak_check_run(const struct leak_check *check) {
    struct loss_records records = records_update(check->heuristics);
    if (!records.items) {  // A check that could have failed the run must not pass it by default.
        if (check->is_full && check->error_kinds)
            error_manager_submit(&class, &(struct leak_error){0}, VG_(null_ExeContext)(), false, true);
        return;
    }
    struct amount before[LEAK_SUPPRESSED + 1];
    VG_(memcpy)(before, leak_totals, sizeof before);
    bool has_summary = VG_(clo_verbosity) > 0 && !VG_(clo_xml);
    if (sum_up(records)) {
        report_records(check, records);
        if (has_summary) print_summary(check, before);
    } else if (has_summary) {
        VG_(umsg)("All heap blocks were freed -- no leaks are possible\n\n");
    }
    VG_(free)(records.items);
}
