# The server links only the readers. A recorder has the writers too.
RECORDING_READERS = $(INTERPRETER_SOURCES) %D%/code/interpreted.h \
	%D%/accesses/accesses.c %D%/accesses/accesses.h %D%/accesses/basic_blocks.h \
	%D%/accesses/pairs.h %D%/accesses/windows.h %D%/arena/arena.h %D%/arena/basics.h %D%/arena/map.h \
	%D%/arena/ranges.c %D%/arena/ranges.h %D%/arena/regions.h %D%/calls/calls.h %D%/calls/contexts.h \
	%D%/code/allocator_functions.c %D%/code/allocator_functions.h %D%/code/code.h %D%/code/stacks.h \
	%D%/heap/address_map.c %D%/heap/address_map.h %D%/heap/freed.h %D%/heap/heap.h %D%/heap/objects.c \
	%D%/heap/objects.h %D%/heap/sites.c %D%/heap/sites.h %D%/heap/timeline.c %D%/heap/timeline.h %D%/link.h \
	%D%/run/ancestry.h %D%/run/mailbox.h %D%/run/named_functions.h \
	%D%/run/run.h %D%/run/threads.h %D%/shadow/byte_states.c %D%/shadow/byte_states.h \
	%D%/shadow/shadow.c %D%/shadow/shadow.h %D%/shadow/stack_writes.h %D%/validity/validity.c \
	%D%/validity/validity.h %D%/traces/traces.h
RECORDING_WRITERS = %D%/accesses/write/accounting.c %D%/accesses/write/accounting.h \
	%D%/accesses/write/basic_blocks.c %D%/accesses/write/basic_blocks.h %D%/accesses/write/pairs.c \
	%D%/accesses/write/pairs.h %D%/accesses/write/record.c %D%/accesses/write/record.h \
	%D%/accesses/write/windows.c %D%/accesses/write/windows.h %D%/arena/write/arena.c %D%/arena/write/arena.h \
	%D%/arena/write/map.c %D%/arena/write/map.h %D%/arena/write/private_region.h %D%/arena/write/ranges.c \
	%D%/arena/write/ranges.h %D%/calls/write/backtrace.c %D%/calls/write/backtrace.h %D%/calls/write/calls.c \
	%D%/calls/write/calls.h %D%/calls/write/contexts.c %D%/calls/write/contexts.h \
	%D%/calls/write/switches.c %D%/calls/write/switches.h %D%/calls/write/threads.c \
	%D%/calls/write/threads.h %D%/code/write/code.c %D%/code/write/code.h %D%/code/write/stacks.c \
	%D%/heap/write/address_map.c %D%/heap/write/address_map.h %D%/heap/write/blocks.c %D%/heap/write/blocks.h \
	%D%/heap/write/event.h %D%/heap/write/freed.c %D%/heap/write/freed.h %D%/heap/write/growth.c \
	%D%/heap/write/growth.h %D%/heap/write/mappings.c %D%/heap/write/mappings.h %D%/heap/write/objects.c \
	%D%/heap/write/objects.h %D%/heap/write/pools.c %D%/heap/write/pools.h %D%/heap/write/sites.c \
	%D%/heap/write/sites.h %D%/heap/write/timeline.c %D%/heap/write/timeline.h %D%/run/write/run.c \
	%D%/run/write/run.h %D%/shadow/write/contents.c %D%/shadow/write/contents.h %D%/shadow/write/shadow.c \
	%D%/shadow/write/shadow.h %D%/validity/write/validity.c %D%/validity/write/validity.h \
	%D%/traces/write/traces.c %D%/traces/write/traces.h

RECORDING_WRITERS += %D%/calls/write/activations.h %D%/calls/write/imports.c %D%/calls/write/imports.h \
	%D%/calls/write/interpreted.c %D%/calls/write/interpreted.h %D%/code/write/interpreted.c \
	%D%/code/write/interpreted.h

RECORDING_CFLAGS = -fno-strict-aliasing $(ARCH_CFLAGS)

noinst_LIBRARIES += libreaders.a
libreaders_a_SOURCES = $(RECORDING_READERS)
libreaders_a_CFLAGS = $(AM_CFLAGS) $(RECORDING_CFLAGS)

# The writers, with a stand-in for the rest of the tool.
check_LIBRARIES = libwriters.a
libwriters_a_SOURCES = $(RECORDING_WRITERS) memq/tool/heap/heap.c memq/tool/heap/quarantine.c \
	memq/tool/heap/slab_memory.c memq/tool/heap/slabs.c \
	tests/unit/fake_recorder.c tests/unit/fake_recorder.h tests/unit/run_tests.h
libwriters_a_CFLAGS = $(AM_CFLAGS) $(RECORDING_CFLAGS)
RECORDING_TEST_LIBS = libwriters.a libreaders.a $(CHECK_LIBS)

check_PROGRAMS += access_test calls_test containers_test heap_events_test
TESTS += access_test calls_test containers_test heap_events_test
access_test_SOURCES = tests/unit/access_test.c
access_test_LDADD = $(RECORDING_TEST_LIBS)
calls_test_SOURCES = tests/unit/calls_test.c
calls_test_LDADD = $(RECORDING_TEST_LIBS)
containers_test_SOURCES = tests/unit/containers_test.c
containers_test_LDADD = $(RECORDING_TEST_LIBS)
heap_events_test_SOURCES = tests/unit/heap_events_test.c
heap_events_test_LDADD = $(RECORDING_TEST_LIBS)
