# Every recorder has these, and so does the `memq` command.
OPTION_SOURCES = %D%/option.c %D%/option.h %D%/pool_declaration.c %D%/pool_declaration.h \
	%D%/recorder.c %D%/recorder.h %D%/words.h $(ANALYSIS_OPTION_SOURCES)

check_PROGRAMS += options_test
TESTS += options_test
options_test_SOURCES = tests/unit/options_test.c $(OPTION_SOURCES)
options_test_LDADD = $(CHECK_LIBS)
