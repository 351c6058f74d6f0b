INTERPRETER_SOURCES = %D%/interpreter.h %D%/interpreters.c %D%/python/files.c %D%/python/frames.c \
	%D%/python/layouts.h %D%/python/objects.c %D%/python/pymalloc.h %D%/python/python.c %D%/python/python.h

# For the library that a recorder preloads.
INTERPRETER_STUBS = %D%/python/pool_stub.c
