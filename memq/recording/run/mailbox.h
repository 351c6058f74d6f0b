// What the server asks of the recorder, which reads it each time that it comes to the gate.
//
// Each subject has one slot, and the latest letter counts. So the mailbox cannot fill up while the program
// waits in a system call. The server fills the slot and then sets the subject's bit.
#pragma once

#include "memq/recording/arena/basics.h"

enum mail_subject {
    MAIL_COLLECT,   // whether to turn counting on
    MAIL_TRACES,    // they have changed
    MAIL_DEBUGGER,  // GDB is to be able to attach
    MAIL_SUBJECTS,
};

struct mailbox {
    uint32_t unread;  // a bit for each subject
    uint64_t slots[MAIL_SUBJECTS];
};

static inline void mailbox_post(struct mailbox *mailbox, enum mail_subject subject, uint64_t value) {
    shared_store(mailbox->slots[subject], value);
    __atomic_fetch_or(&mailbox->unread, 1U << subject, __ATOMIC_SEQ_CST);
}

// False if there is no new letter on the subject.
static inline bool mailbox_take(struct mailbox *mailbox, enum mail_subject subject, uint64_t *value) {
    if (!(shared_load(mailbox->unread) >> subject & 1)) return false;
    __atomic_fetch_and(&mailbox->unread, ~(1U << subject), __ATOMIC_SEQ_CST);
    *value = shared_load(mailbox->slots[subject]);
    return true;
}
