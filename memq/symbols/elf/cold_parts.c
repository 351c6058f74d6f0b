#include "memq/symbols/elf/cold_parts.h"

#include <string.h>

// The length of `foo` in foo.cold or foo.cold.7, else 0.
static size_t stem_length(const struct symbol *symbol) {
    static const char suffix[] = ".cold";
    for (const char *at = symbol->name; (at = strstr(at, suffix)); at++) {
        const char *rest = at + strlen(suffix);
        if (*rest == '.') rest += 1 + strspn(rest + 1, "0123456789");
        if (*rest == '\0') return at - symbol->name;
    }
    return 0;
}

bool symbol_is_cold_part(const struct symbol *symbol) { return stem_length(symbol) > 0; }

static int compare_stem(const struct cold_part *part, const char *name, size_t length) {
    int order = compare_numbers(part->stem_length, length);
    return order ? order : memcmp(part->symbol->name, name, length);
}

static int compare_parts(const void *a, const void *b) {
    const struct cold_part *other = b;
    return compare_stem(a, other->symbol->name, other->stem_length);
}

// Several files can each have a static foo: the owner is the one in the part's file, else the global one.
static int closeness(const struct cold_part *part, const struct symbol *owner) {
    if (!owner) return 0;
    if (owner->file == part->symbol->file) return 3;
    return owner->file == 0 ? 2 : 1;
}

static void offer_owner(struct cold_parts *parts, const struct symbol *symbol) {
    size_t low = 0;
    for (size_t high = parts->list.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_stem(&parts->list.items[middle], symbol->name, symbol->length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low; i < parts->list.count; i++) {
        struct cold_part *part = &parts->list.items[i];
        if (compare_stem(part, symbol->name, symbol->length) != 0) break;
        if (closeness(part, symbol) > closeness(part, part->owner)) part->owner = symbol;
    }
}

bool cold_parts_find(const struct symbol_table *symbols, struct cold_parts *parts) {
    *parts = (struct cold_parts){0};
    for (size_t i = 0; i < symbols->code.count; i++) {
        struct cold_part part = {&symbols->code.items[i], stem_length(&symbols->code.items[i]), NULL};
        if (part.stem_length && !ARRAY_PUSH(&parts->list, part)) return false;
    }
    ARRAY_SORT(&parts->list, compare_parts);
    for (size_t i = 0; i < symbols->code.count; i++) offer_owner(parts, &symbols->code.items[i]);
    return true;
}
