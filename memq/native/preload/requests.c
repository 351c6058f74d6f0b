// The macros of memq.h, which call this function if the program has it.
#include <fcntl.h>
#include <string.h>

#include "memq/memq.h"
#include "memq/native/preload/lifecycle.h"

enum { MAX_NAME = 1024, MAX_PATH = 4095, MAX_SQL = 1 << 20 };

static void send_text(uint64_t text, size_t limit) {
    if (text) rings_send_data(self.producer, (const char *)text, strnlen((const char *)text, limit));
}

static bool tell(enum event_kind kind, uint64_t address, uint64_t text) {
    send_text(text, MAX_NAME);
    rings_send(self.producer, (struct event){.kind = kind, .address = address});
    return true;
}

// The server has a directory of its own, so it is given the whole path.
static bool save(uint64_t path, struct arch_frame caller) {
    char directory[MAX_PATH + 1];
    if (path && *(const char *)path && *(const char *)path != '/' &&
        system_call(getcwd, directory, sizeof directory) > 0) {
        send_text((uint64_t)directory, MAX_PATH);
        send_text((uint64_t) "/", 1);
    }
    send_text(path, MAX_PATH);
    return lifecycle_stop_for(REQUEST_SAVE, 0, caller, 0);
}

static bool query(uint64_t sql, int64_t *value, struct arch_frame caller) {
    send_text(sql, MAX_SQL + 1);
    if (!lifecycle_stop_for(REQUEST_QUERY, 0, caller, 0)) return false;
    *value = self.producer->ring->value;
    return true;
}

static bool handle(const uintptr_t *words, struct arch_frame caller) {
    switch (words[0]) {
    case MEMQ_REQUEST_NAME_: return tell(EVENT_NAME, words[1], words[2]);
    case MEMQ_REQUEST_TYPE_: return tell(EVENT_TYPE, words[1], words[2]);
    case MEMQ_REQUEST_PHASE_: return tell(EVENT_PHASE, 0, words[1]);
    case MEMQ_REQUEST_SAVE_: return save(words[1], caller);
    case MEMQ_REQUEST_PAUSE_: return lifecycle_stop_for(REQUEST_PAUSE, 0, caller, 0);
    case MEMQ_REQUEST_QUERY_: return query(words[1], (int64_t *)words[2], caller);
    default: return false;
    }
}

EXPORTED int memq_native_request_(const uintptr_t *words) {
    if (!entry_enter()) return 1;
    bool has_succeeded = handle(words, ARCH_CALLER());
    entry_leave();
    return !has_succeeded;
}
