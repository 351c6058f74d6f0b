# What the server knows of the processor.
noinst_LIBRARIES += libarch.a
libarch_a_SOURCES = \
	memq/arch/amd64/linkage.c \
	memq/arch/linkage.h
