#include "memq/symbols/function_symbols.h"

#include "memq/symbols/binary_private.h"

bool binary_function_symbol(const struct binary *binary, size_t index, struct function_symbol *symbol) {
    if (index >= binary->symbols.code.count) return false;
    const struct symbol *found = &binary->symbols.code.items[index];
    *symbol =
        (struct function_symbol){found->address, found->name, found->length, found->reach >= SYMBOL_LOCAL};
    return true;
}

bool binary_has_text(const struct binary *binary, const char *text) {
    char buffer[1 << 16];
    size_t length = strlen(text);
    for (size_t i = 0; i < binary->info.segment_count; i++) {
        const struct binary_segment *segment = &binary->info.segments[i];
        for (uint64_t done = 0; !(segment->flags & PF_W) && done < segment->file_size;
             done += sizeof buffer - length)
            if (memmem(buffer, binary_read(binary, segment->address + done, buffer, sizeof buffer), text,
                       length))
                return true;
    }
    return false;
}
