if NATIVE
tool_PROGRAMS += tooldir/libmemq.so tooldir/memq-collector
endif

tooldir_libmemq_so_SOURCES = %D%/channel.h %D%/preload/blocks.c %D%/preload/blocks.h %D%/preload/children.c \
	%D%/preload/children.h %D%/preload/entry.h %D%/preload/interpreted.c %D%/preload/interpreted.h \
	%D%/preload/libraries.c %D%/preload/libraries.h \
	%D%/preload/lifecycle.c %D%/preload/lifecycle.h %D%/preload/malloc.c %D%/preload/mappings.c \
	%D%/preload/rebinding.c %D%/preload/rebinding.h \
	%D%/preload/requests.c %D%/preload/rings.c %D%/preload/rings.h %D%/preload/start.c %D%/preload/threads.c \
	%D%/preload/threads.h %D%/preload/unwinder.c %D%/preload/unwinder.h %D%/preload/vendors.c \
	%D%/preload/vendors.h %D%/preload/waits.c %D%/preload/waits.h \
	memq/recording/code/allocator_functions.c $(SPAWN_SOURCES) $(ARCH_NATIVE_SOURCES) \
	$(INTERPRETER_SOURCES)
# It is loaded into programs that have no sanitizer. Stacks show its functions by their symbols alone, so it has
# no debug info.
PRELOAD_CFLAGS = -fPIC -fvisibility=hidden -fno-semantic-interposition -fno-builtin-malloc -fno-builtin-calloc \
	-fno-builtin-realloc -fno-builtin-free \
	-fasynchronous-unwind-tables -g0 -fno-lto -fno-sanitize=all
tooldir_libmemq_so_CFLAGS = -std=gnu11 $(WARNINGS) $(PRELOAD_CFLAGS)
%D%/preload/tooldir_libmemq%: override CFLAGS += $(PRELOAD_CFLAGS)
# It has its own copy of libgcc's unwinder, and so brings no other library into the program.
tooldir_libmemq_so_LINK = $(CC) -shared -static-libgcc -Wl,-soname,libmemq.so,-z,now,-z,defs,-z,nodelete \
	-Wl,-Bsymbolic-functions,--exclude-libs,ALL -o $@

tooldir_memq_collector_SOURCES = %D%/collector/blocks.c %D%/collector/blocks.h %D%/collector/events.c \
	%D%/collector/events.h %D%/collector/fork.c %D%/collector/fork.h %D%/collector/host.c %D%/collector/host.h \
	%D%/collector/main.c %D%/collector/modules.c %D%/collector/modules.h %D%/collector/options.c \
	%D%/collector/options.h %D%/collector/probes.c %D%/collector/probes.h \
	%D%/collector/tracer.c %D%/collector/tracer.h \
	%D%/collector/program.c %D%/collector/program.h %D%/collector/requests.c \
	%D%/collector/requests.h %D%/collector/sources.c %D%/collector/sources.h %D%/collector/stacks.c \
	%D%/collector/stacks.h %D%/collector/stillness.c %D%/collector/stillness.h %D%/collector/tail_calls.c \
	%D%/collector/tail_calls.h %D%/collector/threads.c %D%/collector/threads.h $(PROCESS_SOURCES) \
	$(OPTION_SOURCES) $(RECORDING_READERS) $(RECORDING_WRITERS)
tooldir_memq_collector_CPPFLAGS = $(AM_CPPFLAGS) -DIS_COLLECTOR
tooldir_memq_collector_CFLAGS = $(AM_CFLAGS) $(RECORDING_CFLAGS) $(LTO_CFLAGS)
tooldir_memq_collector_LDADD = libarch.a -lm
