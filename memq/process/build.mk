# Every recorder has these.
SPAWN_SOURCES = %D%/host.h %D%/kernel.c %D%/kernel.h %D%/spawn.c %D%/spawn.h $(ARCH_SYSTEM_CALL_SOURCES)
PROCESS_SOURCES = $(SPAWN_SOURCES) %D%/ancestry.c %D%/ancestry.h %D%/arena_file.c %D%/arena_file.h \
	%D%/file_names.c %D%/file_names.h %D%/gate.c %D%/gate.h %D%/link.c %D%/link.h %D%/module_layout.c \
	%D%/module_layout.h %D%/server_environment.c \
	%D%/server_environment.h %D%/settings.c %D%/settings.h %D%/text.h
