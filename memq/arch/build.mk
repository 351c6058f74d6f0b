ARCH_FOLDER = %D%/amd64
# Counting the states of bytes leans on popcnt, which every amd64 processor since 2008 has.
ARCH_CFLAGS = -mpopcnt
ARCH_VALGRIND_FLAGS = -DVGA_amd64=1 -DVGO_linux=1 -DVGP_amd64_linux=1 -DVGPV_amd64_linux_vanilla=1
ARCH_SYSTEM_CALL_SOURCES = %D%/system_call.h %D%/amd64/system_call.c
ARCH_NATIVE_SOURCES = %D%/native.h %D%/amd64/native_frames.h
ARCH_TOOL_SOURCES = %D%/arch.h %D%/guest.h %D%/amd64/flags.c %D%/amd64/guest.c %D%/amd64/guest_state.h %D%/amd64/processor.h \
	%D%/amd64/flags.h %D%/codegen.h %D%/amd64/codegen/allocate.c %D%/amd64/codegen/build.c %D%/amd64/codegen/build.h \
	%D%/amd64/codegen/dead_flags.c %D%/amd64/codegen/dead_flags.h \
	%D%/amd64/codegen/exits.c %D%/amd64/codegen/exits.h \
	%D%/amd64/codegen/dispatch.c %D%/amd64/codegen/dispatch.h %D%/amd64/codegen/emit.c %D%/amd64/codegen/encode.c \
	%D%/amd64/codegen/encode.h %D%/amd64/codegen/lower.c %D%/amd64/codegen/operands.c %D%/amd64/codegen/operands.h \
	%D%/amd64/codegen/operators.c %D%/amd64/codegen/operators.h %D%/amd64/codegen/ops.h

# What the server knows of the processor.
noinst_LIBRARIES += libarch.a
libarch_a_SOURCES = \
	memq/arch/amd64/instruction.c \
	memq/arch/amd64/linkage.c \
	memq/arch/instruction.h \
	memq/arch/linkage.h
