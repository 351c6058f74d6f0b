// Finds the Python object in a heap block. Before it may lie the debug allocator's header, the pointers to a
// managed dict and weak references, and the garbage collector's links, in that order.
#include "memq/interpreters/python/layouts.h"
#include "memq/interpreters/python/python.h"

enum { DEBUG_HEADER_SIZE = 16 };

static bool read_word(const struct interpreter_memory *memory, uint64_t address, uint64_t *word) {
    return address % sizeof *word == 0 && memory->read(memory->context, address, word, sizeof *word);
}

// A type's own type is a subclass of `type`, and a few more such steps lead to that, which is its own.
static bool read_type_flags(const struct interpreter_memory *memory, uint64_t type, uint64_t *flags) {
    enum { MAX_METATYPES = 5 };
    uint64_t each = type, metatype;
    for (int step = 0; step < MAX_METATYPES; step++, each = metatype) {
        if (!read_word(memory, each + OB_TYPE, &metatype) || !read_word(memory, metatype + TP_FLAGS, flags) ||
            !(*flags & TPFLAGS_TYPE_SUBCLASS))
            return false;
        if (metatype == each) return read_word(memory, type + TP_FLAGS, flags);
    }
    return false;
}

// An extension may keep only a pointer to the characters, as NumPy does of docstrings.
static int8_t contents_offset(const struct interpreter_build *build, uint64_t flags) {
    return flags & TPFLAGS_UNICODE_SUBCLASS ? python_layout(build)->ascii_size
           : flags & TPFLAGS_BYTES_SUBCLASS ? OB_SVAL
                                            : 0;
}

// It has the size in big-endian order, the letter of the allocator, and seven guard bytes.
static bool has_debug_header(const uint64_t *head) {
    return head[1] >> 8 == 0xfdfdfdfdfdfdfd && (uint8_t)head[1] != 0xfd;
}

// Since 3.12, the lower half of the count is negative in an object that is never to be freed.
static bool is_immortal(const struct interpreter_build *build, uint64_t count) {
    return build->minor >= 12 && (int32_t)count < 0;
}

// Before 3.13, an instance's attributes are a block of their own. They follow a prefix with a byte for each
// and two more, of which the last is the size of the prefix. 3.12 tags the pointer to them.
static unsigned prefix_of_values(const uint8_t *bytes, uint64_t size) {
    enum { WORD_SIZE = 8, LONGEST = 40 };
    for (unsigned prefix = WORD_SIZE; prefix <= LONGEST && prefix < size; prefix += WORD_SIZE) {
        uint64_t capacity = (size - prefix) / WORD_SIZE;
        if (bytes[prefix - 1] == prefix && bytes[prefix - 2] <= capacity && size % WORD_SIZE == 0 &&
            capacity + 2 <= prefix && capacity + 2 > prefix - WORD_SIZE)
            return prefix;
    }
    return 0;
}

static bool find_at(const struct interpreter_build *build, const uint64_t *head, unsigned start,
                    unsigned before, const struct interpreter_memory *memory,
                    struct interpreter_object *object) {
    const uint64_t *words = head + (start + before) / sizeof *head;
    uint64_t flags;
    if (!read_type_flags(memory, words[OB_TYPE / sizeof *words], &flags)) return false;
    unsigned links = flags & TPFLAGS_HAVE_GC ? GC_HEAD_SIZE : 0;
    if (before != links + (flags & TPFLAGS_PREHEADER ? PREHEADER_SIZE : 0)) return false;
    bool is_tracked = links && words[-2];
    *object =
        (struct interpreter_object){start + before, start + before - links, contents_offset(build, flags),
                                    is_tracked || is_immortal(build, words[0])};
    return true;
}

// An attribute can be a type, so the attributes must be ruled out before an object further in is believed.
struct interpreter_object python_find_object(const struct interpreter_build *build, const uint64_t *head,
                                             uint64_t size, const struct interpreter_memory *memory) {
    // The debug allocator adds its header again when pymalloc passes a request on.
    unsigned start = 0;
    for (; start < 2 * DEBUG_HEADER_SIZE && has_debug_header(head + start / sizeof *head);
         start += DEBUG_HEADER_SIZE)
        size = __builtin_bswap64(head[start / sizeof *head]);
    struct interpreter_object object = {.offset = start, .links_offset = start};
    if (find_at(build, head, start, 0, memory, &object)) return object;
    unsigned prefix = prefix_of_values((const uint8_t *)head + start, size);
    if (prefix && build->minor < 13)
        return (struct interpreter_object){start + prefix, start + prefix, -1, false};
    if (!find_at(build, head, start, GC_HEAD_SIZE, memory, &object))
        find_at(build, head, start, PREHEADER_SIZE + GC_HEAD_SIZE, memory, &object);
    return object;
}

// The smallest table of a dict with strings for keys. Its count is followed by the logarithms of its slots
// and of their bytes, and by its kind.
static bool is_small_keys(const uint64_t *head, uint64_t size) {
    enum { SIZE = 120, EIGHT_UNICODE_SLOTS = 0x010303 };
    return size == SIZE && (head[1] & 0xffffff) == EIGHT_UNICODE_SLOTS;
}

// Floats, tuples, lists, dicts and a few more come from free lists, and then get a reference count of 1.
// Until then the count is 0, or since 3.14 the list's link. A finalizer too runs with the count raised from
// 0.
bool python_begins_object(const struct interpreter_build *build, const uint64_t *head, uint64_t size,
                          uint64_t offset, const struct interpreter_memory *globals) {
    if ((offset && offset != GC_HEAD_SIZE) || size < offset + OB_SIZE) return false;
    const uint64_t *words = head + offset / sizeof *head;
    bool is_link = build->minor >= 14 && words[0] > UINT16_MAX && words[0] % GC_HEAD_SIZE == 0;
    if (words[0] && !is_link) return false;
    if (!offset && is_small_keys(head, size)) return true;
    uint64_t type = words[OB_TYPE / sizeof *words], flags, finalizer;
    return read_type_flags(globals, type, &flags) && !(flags & TPFLAGS_HAVE_GC) == !offset &&
           read_word(globals, type + TP_FINALIZE, &finalizer) && !finalizer;
}
