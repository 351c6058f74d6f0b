# `./dev fuzz` builds these with clang, and runs all that it finds in fuzzers/.
EXTRA_PROGRAMS += fuzzers/protocol fuzzers/shell
fuzzers_protocol_SOURCES = tests/fuzz/protocol.c
fuzzers_protocol_LDFLAGS = -fsanitize=fuzzer
fuzzers_protocol_LDADD = $(PICOQL_LIBS)
fuzzers_shell_SOURCES = tests/fuzz/shell.c
fuzzers_shell_LDFLAGS = -fsanitize=fuzzer
fuzzers_shell_LDADD = $(CLI_LIBS)

.PHONY: fuzzers
fuzzers: $(BUILT_SOURCES)
	$(MAKE) $(filter fuzzers/%,$(EXTRA_PROGRAMS))

EXTRA_DIST += bench dev docs examples setup.cfg tests/cases tests/e2e tests/formats tests/fresh-debian tests/installed \
	tests/interface tests/programs tests/record-flags
