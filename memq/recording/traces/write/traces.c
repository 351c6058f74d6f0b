#include "memq/recording/traces/write/traces.h"

#include "memq/recording/arena/write/arena.h"

int64_t traces_integer(const struct trace *trace, const uint8_t *bytes) {
    uint64_t value = 0;
    for (uint32_t i = 0; i < trace->size; i++) value |= (uint64_t)bytes[i] << 8 * i;
    unsigned spare_bits = (64 - (trace->bit_size ? trace->bit_size : 8 * trace->size)) % 64;
    value = value >> trace->bit_offset << spare_bits;
    return trace->is_signed ? (int64_t)value >> spare_bits : (int64_t)(value >> spare_bits);
}

static void drop_oldest(struct tracing *tracing) {
    struct traced_write *write = &tracing->writes[tracing->dropped++ % KEPT_WRITES];
    write->id = 0;
    publish_fence();
    if (has_integer_values(write)) return;
    arena_release(write->bytes, 2ULL * write->size);
    tracing->value_bytes -= 2ULL * write->size;
}

void traces_add_write(struct traced_write write, const uint8_t *old, const uint8_t *new) {
    struct tracing *tracing = TRACING;
    struct trace *trace = &tracing->traces[write.trace];
    if (!tracing->writes) tracing->writes = arena_allocate(KEPT_WRITES * sizeof write);
    while (tracing->recorded - tracing->dropped == KEPT_WRITES || tracing->value_bytes > KEPT_VALUE_BYTES)
        drop_oldest(tracing);
    write.size = trace->size;
    write.has_old_value = old;
    if (has_integer_values(&write)) {
        write.integers[0] = old ? traces_integer(trace, old) : 0;
        write.integers[1] = traces_integer(trace, new);
    } else {
        write.bytes = arena_allocate(2ULL * write.size);
        tracing->value_bytes += 2ULL * write.size;
        if (old) __builtin_memcpy(write.bytes, old, write.size);
        __builtin_memcpy(write.bytes + write.size, new, write.size);
    }
    struct traced_write *kept = &tracing->writes[tracing->recorded % KEPT_WRITES];
    *kept = write;
    trace->writes++;
    publish_fence();
    kept->id = ++tracing->recorded;
}
