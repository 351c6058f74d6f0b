// Opens and closes frames as the program calls and returns.
//
// A call, or a jump out of a function, stores where it came from as the pending call. The code at each
// function's entry takes the pending call and opens a frame, so PLT stubs and Valgrind's redirections need no
// other care. Frames close by the stack pointer, not by pairing, so longjmp and exceptions close them too.
#pragma once

#include "memq/recording/calls/calls.h"

// A pending call is a location's id, or 0. Stubs on the way count their instructions in its upper half, and
// those that lead to the dynamic linker count them a second time.
#define PENDING_STUB_INSTRUCTION (1ULL << 32)
#define PENDING_BINDING_INSTRUCTION (1ULL << 56)

void calls_init(uint32_t max_contexts);

// The program reached the entry of `callee` with `pending`.
void calls_enter(struct function *callee, uint64_t sp, uint64_t pending, uint64_t clock);

// Both at once, for a function that ran straight from its entry at `sp` to its return.
void calls_enter_and_return(struct function *callee, uint64_t sp, uint64_t pending, uint64_t clock,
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

// The innermost function may be about to lose its frame to a switch of stacks. Its instructions still count
// for it until it jumps or returns to other code, which calls_land tells.
void calls_depart(uint64_t clock);
void calls_land(uint64_t clock);

// An interpreter begins a call of one of its own functions, at `location`. That frame closes at the latest
// with the machine's frame under it.
void calls_open_interpreted(uint32_t location, uint64_t clock);

// Does nothing unless the innermost frame is such a one.
void calls_close_interpreted(uint64_t clock);

// As calls_backtrace, if the innermost function had made a call at `call` that led to `innermost`.
uint32_t calls_backtrace_through(uint32_t call, uint32_t innermost);

void calls_close_innermost(uint64_t clock);

// The innermost frame is an interpreted one, and has moved on to another line of its function.
void calls_move_interpreted(uint32_t location);

// Closes the running shadow stack's frames that lie below `sp`.
void calls_unwind(uint64_t sp, uint64_t clock);

// Makes `shadow_stack` the running one, or none.
void calls_switch(struct shadow_stack *shadow_stack, uint64_t clock);

struct shadow_stack *shadow_stack_create(uint64_t sp);
// Gives it a new serial.
void shadow_stack_renew(struct shadow_stack *shadow_stack);
void shadow_stack_destroy(struct shadow_stack *shadow_stack);
