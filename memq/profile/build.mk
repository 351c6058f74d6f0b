PROFILE_SOURCES = \
	memq/profile/access.c \
	memq/profile/access.h \
	memq/profile/ancestry.h \
	memq/profile/allocator_functions.c \
	memq/profile/allocator_functions.h \
	memq/profile/arena.c \
	memq/profile/arena.h \
	memq/profile/basics.h \
	memq/profile/byte_states.c \
	memq/profile/byte_states.h \
	memq/profile/calls.c \
	memq/profile/calls.h \
	memq/profile/code.c \
	memq/profile/code.h \
	memq/profile/contents.c \
	memq/profile/contents.h \
	memq/profile/freed.c \
	memq/profile/freed.h \
	memq/profile/heap.c \
	memq/profile/heap.h \
	memq/profile/link.h \
	memq/profile/lifetimes.h \
	memq/profile/map.c \
	memq/profile/map.h \
	memq/profile/mappings.c \
	memq/profile/mappings.h \
	memq/profile/objects.c \
	memq/profile/objects.h \
	memq/profile/pairs.c \
	memq/profile/pairs.h \
	memq/profile/placement.c \
	memq/profile/placement.h \
	memq/profile/pools.c \
	memq/profile/pools.h \
	memq/profile/private_region.h \
	memq/profile/profile.c \
	memq/profile/profile.h \
	memq/profile/quarantine.c \
	memq/profile/quarantine.h \
	memq/profile/ranges.c \
	memq/profile/ranges.h \
	memq/profile/run.h \
	memq/profile/shadow.c \
	memq/profile/shadow.h \
	memq/profile/sites.c \
	memq/profile/sites.h \
	memq/profile/slabs.c \
	memq/profile/slabs.h \
	memq/profile/stack_writes.h \
	memq/profile/stacks.c \
	memq/profile/stacks.h \
	memq/profile/switches.c \
	memq/profile/switches.h \
	memq/profile/tally.c \
	memq/profile/tally.h \
	memq/profile/threads.c \
	memq/profile/threads.h \
	memq/profile/timeline.c \
	memq/profile/timeline.h \
	memq/profile/windows.c \
	memq/profile/windows.h

# Counting the states of bytes leans on popcnt, which every amd64 processor since 2008 has.
PROFILE_CFLAGS = -fno-strict-aliasing -mpopcnt

noinst_LIBRARIES += libprofile.a
libprofile_a_SOURCES = $(PROFILE_SOURCES)
libprofile_a_CFLAGS = $(AM_CFLAGS) $(PROFILE_CFLAGS)

check_PROGRAMS += access_test calls_test containers_test
TESTS += access_test calls_test containers_test

PROFILE_TEST_SUPPORT = tests/unit/profile_host.c tests/unit/profile_host.h tests/unit/run_tests.h
access_test_SOURCES = tests/unit/access_test.c $(PROFILE_TEST_SUPPORT)
access_test_LDADD = libprofile.a $(CHECK_LIBS)
calls_test_SOURCES = tests/unit/calls_test.c $(PROFILE_TEST_SUPPORT)
calls_test_LDADD = libprofile.a $(CHECK_LIBS)
containers_test_SOURCES = tests/unit/containers_test.c $(PROFILE_TEST_SUPPORT)
containers_test_LDADD = libprofile.a $(CHECK_LIBS)
