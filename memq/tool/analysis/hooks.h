// What an analysis adds to the tool: it defines NAME_hooks. Every hook is optional, runs inside the gate, and
// is called only while the analysis is on, so one that is off costs nothing. Its options.c declares its
// options.
#pragma once

#include "memq/options/recorder.h"
#include "memq/recording/arena/arena.h"
#include "memq/tool/valgrind/valgrind.h"

struct translation;
struct effect;

struct analysis_hooks {
    // A word for --pause-at that turns it on, at whose event it then pauses; or NULL.
    const HChar *pause_event;

    // Whether its code is left out while counting is off.
    enum {
        SLEEPS_NEVER,
        SLEEPS_ALWAYS,
        SLEEPS_IF_CONFINED,  // It goes on learning during MEMQ_COUNTING(0), unless an option or command
                             // confines it.
    } sleeps;

    // When --collect names it, while Valgrind still reads its options.
    void (*on_chosen)(void);

    // Returns its state. The profile exists, and the program has not started.
    void *(*init)(void);

    // Each adds code to the translation. The first comes before the instruction at `index` of `bb`.
    void (*instrument_instruction)(struct translation *translation, uint32_t bb, unsigned index);
    // At a function's entry, once its frame is open, and before an allocator function's work is done.
    void (*instrument_entry)(struct translation *translation);
    // Before its first statement, for each superblock.
    void (*begin_superblock)(struct translation *translation);
    // Around the statement at `index`, but for a conditional exit. The first returns true if it has taken
    // over the recording of `access_site`, which is 0 where the statement has none.
    bool (*before_statement)(struct translation *translation, int index, uint32_t access_site);
    void (*after_statement)(struct translation *translation, int index);
    // Whether before_statement may leave for a fallback at `index`. It is asked after begin_superblock.
    bool (*may_leave_before)(int index);
    // `prefix` is a basic block that stands for the first instructions of `whole`, where it was left.
    void (*on_prefix)(uint32_t prefix, uint32_t whole);
    // After an access, of any kind of access site, and after the default mode has recorded it.
    void (*instrument_access)(struct translation *translation, uint32_t access_site,
                              const struct effect *effect);
    // Before a conditional exit, or with NULL, before the jump that ends the superblock. `bb` ends there.
    void (*instrument_exit)(struct translation *translation, uint32_t bb, const IRStmt *exit);

    // Before a system call, for all of each buffer that the kernel may access. `parameter` is Valgrind's
    // name.
    void (*check_kernel_buffer)(const HChar *parameter, uint64_t address, uint64_t size,
                                enum direction direction, uint32_t location);
    // Before the code at an address is translated, if there is any.
    void (*check_jump_target)(uint64_t address);
    // Before the default mode records the kernel's access to a buffer.
    void (*on_kernel_access)(uint64_t address, uint64_t size, uint32_t access_site);

    // Valgrind or the kernel has written to memory, or to a thread's registers.
    void (*on_memory_written)(uint64_t address, uint64_t size);
    void (*on_registers_written)(ThreadId tid, int offset, int size);
    // For each mapping that the program starts with.
    void (*on_startup_mapping)(uint64_t address, uint64_t size, bool is_accessible);
    // Before the default mode handles a client request. Returns whether it knows the request.
    bool (*on_request)(const UWord *words, UWord *result);
    // The same for a command from GDB, vgdb or VALGRIND_MONITOR_COMMAND. No thread need be running.
    bool (*on_monitor_command)(const char *command);
    // When the program has ended, and its memory can still be read. This one runs outside the gate.
    void (*on_finish)(void);
    // A function of --pool-fn is to free or reallocate something that is no live block.
    void (*on_unknown_pool_block)(uint64_t address, uint32_t location);

    // Before a new thread's first instruction.
    void (*on_thread_start)(void);
    // Before a thread goes on with the program's code, which it leaves for each system call and request.
    void (*on_resume)(void);
    // When it has left it, or pauses in the middle of it.
    void (*on_suspend)(void);
    // It has fallen asleep, and misses what the program does until it wakes.
    void (*on_sleep)(void);
    void (*on_wake)(void);
    // After a module has been mapped or unmapped.
    void (*on_module)(uint32_t module, bool is_loaded);
    // After MEMQ_TYPE has changed a site's type.
    void (*on_site_typed)(uint32_t site);
};

// Those that are on. Ends with NULL.
extern const struct analysis_hooks *analyses_on[ANALYSIS_COUNT + 1];

// Those of them that go on while counting is off. It is the same until that has happened.
extern const struct analysis_hooks *analyses_sleepless[ANALYSIS_COUNT + 1];

#define ANALYSES_CALL_EACH(list, hook, ...)                                                                  \
    for (const struct analysis_hooks **each_ = (list); *each_; each_++)                                      \
        if ((*each_)->hook) (*each_)->hook(__VA_ARGS__)
#define ANALYSES_CALL(hook, ...) ANALYSES_CALL_EACH(analyses_on, hook, __VA_ARGS__)

// Those that record just now.
const struct analysis_hooks **analyses_awake(void);

// Shortens `analyses_sleepless`. Returns whether that has changed it.
bool analyses_let_sleep(bool is_confined);
bool analyses_may_sleep(void);

// Tells the others that they fall asleep or wake.
void analyses_note_counting(bool is_on);

// Turns on the analyses that have a bit in `bits`.
void analyses_choose(uint32_t bits);

// Turns on the analysis that has this `pause_event`. False if none has.
bool analyses_choose_by_event(const HChar *event);

void analyses_init(void);
