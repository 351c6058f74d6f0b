// The calls that are open, and the call graph with inclusive costs.
//
// A call or a jump out of a function leaves a note of where it came from. The code at each function's
// entry takes the note and opens a frame, so PLT stubs and Valgrind's redirections need no other care.
// Frames close by the stack pointer, not by pairing, so longjmp and exceptions close them too. Each stack
// (of a thread, a coroutine or a signal handler) has a context of its own, and only the frames of the
// running context accrue time.
#ifndef MEMQ_PROFILE_CALLS_H
#define MEMQ_PROFILE_CALLS_H

#include "memq/profile/code.h"
#include "memq/profile/ranges.h"

#define EDGES REGION(struct edge, REGION_EDGES)
#define EDGE_COUNT REGION_LENGTH(struct edge, REGION_EDGES)

// A note is a location's id, or 0. Stubs on the way count their instructions in its upper half, and those
// that lead to the dynamic linker count them a second time.
#define NOTE_STUB_INSTRUCTION (1ULL << 32)
#define NOTE_BINDING_INSTRUCTION (1ULL << 56)

struct edge {
    struct activity activity;
    uint64_t calls;
    struct function *callee;
    uint64_t tail_sp;  // where its innermost frame was opened by a jump
    uint32_t caller;   // 0 for the first function on a stack
};

enum frame_kind {
    FRAME_CALL,
    FRAME_TAIL,
    FRAME_BINDER,  // the dynamic linker, resolving a stub before it jumps to the real callee
    FRAME_RAISED,  // its function moved the stack pointer above its return address, so any return is its own
};

struct frame {
    uint64_t sp;         // at entry, so the address of the return address
    uint64_t opened_in;  // a generation of stack_writes.h; 0 if it may use what was written before
    struct edge *edge;
    union {
        uint64_t outer_tail_sp;  // what to restore in the edge, for FRAME_TAIL
        struct {
            uint32_t function, instructions;
        } stub;  // the one being resolved, for FRAME_BINDER
    };
    uint32_t location;   // of the call
    uint32_t kind : 2;   // enum frame_kind
    uint32_t path : 30;  // of this call and those outside it, once stacks.h has needed it
};

// Where a signal found the program.
struct interruption {
    uint64_t sp;
    uint64_t note;       // that was pending
    uint64_t frame_end;  // of the signal frame
    uint32_t location;
};

struct context {
    struct frame *frames;  // the first is a sentinel
    struct frame *top;     // out of date while this is the running context
    uint32_t capacity;
    bool is_native;   // the one that its thread began with
    uint64_t serial;  // from 1; a context can have the memory of one that has ended
    uint64_t base;    // the stack pointer when it began
    uint64_t end;     // the same, or above the kernel's signal frame
    uint64_t lowest;  // the stack pointer at its deepest; likewise out of date
    uint64_t suspended_sp;
    uint64_t left_in;             // the generation in which it last stopped running
    uint64_t host_id;             // of the object that held its stack when it began
    struct context *interrupted;  // by the signal whose handler this context runs
    struct interruption interruption;
};

struct calls {
    // The running context's, kept here for the hot path.
    struct frame *top;
    struct frame *last;
    uint64_t lowest;

    struct context *running;
    uint64_t stub;            // the function id of the stub that ran last
    uint64_t binding_stub;    // and of the last one that led to the dynamic linker
    struct map edges;         // by caller and callee
    struct ranges suspended;  // coroutines, by the part of the stack that they use
};

void calls_init(void);

// The program reached the entry of `callee` with `note`.
void calls_enter(struct function *callee, uint64_t sp, uint64_t note, uint64_t clock);

// Both at once, for a function that ran straight from its entry at `sp` to its return.
void calls_enter_and_return(struct function *callee, uint64_t sp, uint64_t note, uint64_t clock,
                            uint64_t elapsed);

// A return left the stack pointer at `sp`.
void calls_return(uint64_t sp, uint64_t clock);

// Code that is not followed by a call lowered the stack pointer below `lowest`.
void calls_deepen(uint64_t sp);

// The innermost function goes on with the stack pointer at `sp`, above its return address, as libffi's does.
// False, with nothing changed, if that lies outside its caller's frame.
bool calls_raise(uint64_t sp);

// Opens an uncounted frame for the function in whose middle a new thread starts.
void calls_begin_inside(struct function *function);

void calls_close_innermost(uint64_t clock);

// Closes the running context's frames that lie below `sp`.
void calls_unwind(uint64_t sp, uint64_t clock);

// Makes `context` the running one, or none.
void calls_switch(struct context *context, uint64_t clock);

struct context *context_create(uint64_t sp);
// Gives it a new serial.
void context_renew(struct context *context);
void context_destroy(struct context *context);

#endif
