// Builds a protocol buffer message from numbers and bytes. All zeros is an empty message.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct message {
    uint8_t *items;
    size_t count, capacity;
};

// A number with no field, for the contents of a packed one.
void message_add_varint(struct message *message, uint64_t number);

void message_add_number(struct message *message, int field, uint64_t number);
void message_add_bytes(struct message *message, int field, const void *bytes, size_t size);

// Frees `part`.
void message_add_part(struct message *message, int field, struct message *part);
