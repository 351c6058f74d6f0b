#include "memq/cli/export/protobuf.h"

#include "memq/client/memory.h"
#include "memq/common/array.h"

enum wire_type { VARINT = 0, LENGTH_DELIMITED = 2 };

static void add_byte(struct message *message, uint8_t byte) {
    if (!ARRAY_PUSH(message, byte)) allocated(NULL);
}

void message_add_varint(struct message *message, uint64_t number) {
    for (; number >= 0x80; number >>= 7) add_byte(message, number | 0x80);
    add_byte(message, number);
}

void message_add_number(struct message *message, int field, uint64_t number) {
    message_add_varint(message, field << 3 | VARINT);
    message_add_varint(message, number);
}

void message_add_bytes(struct message *message, int field, const void *bytes, size_t size) {
    message_add_varint(message, field << 3 | LENGTH_DELIMITED);
    message_add_varint(message, size);
    for (size_t i = 0; i < size; i++) add_byte(message, ((const uint8_t *)bytes)[i]);
}

void message_add_part(struct message *message, int field, struct message *part) {
    message_add_bytes(message, field, part->items, part->count);
    free(part->items);
}
