#include "memq/native/preload/interpreted.h"

#include <string.h>

static void send_line(const struct interpreter_build *build, struct interpreter_frame frame,
                      uint16_t position) {
    const struct interpreter *interpreter = interpreters[build->id];
    struct interpreter_function *function = &self.producer->ring->function;
    struct interpreter_line line = {0};
    interpreter->describe(build, frame.address, function);
    interpreter->find_line(build, frame, &line);
    rings_send_data(self.producer, function->name, strlen(function->name) + 1);
    rings_send_data(self.producer, function->file, strlen(function->file) + 1);
    rings_send_untimed(self.producer, (struct event){.kind = EVENT_LINE,
                                                     .flags = function->is_importer ? EVENT_IS_IMPORTER : 0,
                                                     .stack = position,
                                                     .extra = function->line,
                                                     .address = line.number,
                                                     .size = line.rank});
}

uint64_t interpreted_walk(uint64_t hash, bool sends) {
    const struct interpreter_build *build = &recorder.channel->interpreter;
    const struct interpreter *interpreter = interpreters[build->id];
    uint64_t thread =
        !interpreter || ((int (*)(void))build->is_ending)() ? 0 : ((uint64_t(*)(void))build->find_thread)();
    if (!thread) return hash;
    struct interpreter_frame frame = interpreter->innermost(build, thread);
    for (unsigned count = 0; frame.address && count < MAX_FRAMES;
         count++, frame = interpreter->caller(build, frame.address)) {
        uint64_t key =
            hash_mix(hash_mix(0, frame.instruction), interpreter->identify_code(build, frame.address)) |
            1ULL << 63;
        hash = hash_mix(hash, key);
        if (!sends) continue;
        uint16_t position = key % CACHED_STACKS;
        if (self.producer->ring->lines[position] != key) send_line(build, frame, position);
        self.producer->ring->lines[position] = key;
        rings_send_untimed(
            self.producer,
            (struct event){.kind = EVENT_INTERPRETED,
                           .flags = interpreter->begins_loop(build, frame.address) ? EVENT_BEGINS_LOOP : 0,
                           .stack = position});
    }
    return hash;
}
