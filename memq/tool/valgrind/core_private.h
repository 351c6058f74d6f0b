// The only uses of symbols that Valgrind does not offer to tools. `configure` checks that each exists.
#pragma once

#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

// Moves a close-on-exec descriptor to where the program can neither see nor close it, if there is room.
int core_hide_fd(int fd);

// Whether --trace-children=yes was given.
bool core_traces_children(void);

// The signal that Valgrind last went to deliver, which after a death by signal is the fatal one.
int core_last_signal(void);

// The first asks for all code to be translated again. The second does that if it was asked for, but not
// during the instrumentation of a superblock. One that is running, or about to, goes on as it was translated.
void core_outdate_translations(void);
void core_discard_outdated_translations(void);
unsigned core_discard_count(void);

// From now on, all registers are up to date at each instruction, as GDB needs them.
void core_keep_registers_precise(void);

// From now on, translations keep the registers that a fault's handler may look at up to date.
void core_keep_faults_precise(void);
bool core_faults_are_precise(void);

// From now on, all registers but the instruction pointer are up to date at each access.
void core_keep_loads_precise(void);

// An alias is an address with this bit, which stands for some code, and so gives that a second translation.
// `resolve` returns the code's address, or 0 if the program itself has jumped astray.
#define CORE_ALIAS (1ULL << 63)
void core_allow_aliases(uint64_t (*resolve)(uint64_t alias));
uint64_t core_unalias(uint64_t address);

// For --stats=yes: how many superblocks arch/codegen.h has compiled.
void core_print_stats(void);

// While a superblock is instrumented: the one at `address`, optimised; or NULL.
const IRSB *core_look_ahead(uint64_t address);

// Until this is called with NULL, an error that Valgrind records has this stack.
void core_force_context(ExeContext *context);

// Has Valgrind read line tables and inlined calls for itself, from the files that it has yet to see.
void core_read_source_places(void);

// Has Valgrind read the unwind tables that it has put off, which needs /proc, and put off no more.
void core_read_unwind_tables(void);

// While this holds, the suppressions that Valgrind reads and generates are Memcheck's.
void core_pose_as_memcheck(bool poses);

// Spares a run that looks for no errors the line that says it found none.
void core_omit_error_summary(void);

// The value of --soname-synonyms, or NULL.
const HChar *core_soname_synonyms(void);

// Has `redirect` choose where a call of `address` goes.
void core_redirect_calls(uint64_t (*redirect)(uint64_t address));

// Has `map` get more memory for Valgrind's allocator. It returns 0 to leave the choice of an address to
// Valgrind.
void core_take_over_heap(uint64_t (*map)(uint64_t size, int protection));

// Maps memory for the heap at `address`, if that is free.
bool core_map_heap(uint64_t address, uint64_t size, int protection);

// Whether the instrumentation must drop `statement`: it only kept a load alive through VEX's optimiser, or it
// updates the instruction pointer where nothing looks at that.
bool core_is_needless(const IRStmt *statement);

// For an analysis that reports errors, and so allows --xml=yes. The XML says that it is Memcheck's, since its
// readers accept no other.
void core_report_errors(void);

// What --fullpath-after leaves of a source file's directory; "" without that option.
const HChar *core_shown_directory(const HChar *directory);

// Around Valgrind's counting of a suppression's use, these take it back.
void core_save_use_count(const Supp *entry);
void core_restore_use_count(void);
