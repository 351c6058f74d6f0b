#include "memq/analyses/errors/report/messages.h"

enum { MAX_TEXT = 512 };

// The size follows `before`, or else the parameter stands between the two.
static const struct message {
    const HChar *xml_kind, *before, *after;
} messages[FAULT_TYPES] = {
    [FAULT_READ] = {"InvalidRead", .before = "Invalid read of size "},
    [FAULT_WRITE] = {"InvalidWrite", .before = "Invalid write of size "},
    [FAULT_JUMP] = {"InvalidJump", .before = "Jump to the invalid address stated on the next line"},
    [FAULT_KERNEL_READ] = {"SyscallParam", "Syscall param ", " points to unaddressable byte(s)"},
    [FAULT_KERNEL_WRITE] = {"SyscallParam", "Syscall param ", " points to unaddressable byte(s)"},
    [FAULT_FREE] = {"InvalidFree", .before = "Invalid free() / delete / delete[] / realloc()"},
    [FAULT_MISMATCH] = {"MismatchedFree", .before = "Mismatched free() / delete / delete []"},
    [FAULT_POOL] = {"InvalidMemPool", .before = "Illegal memory pool address"},
    [FAULT_OVERLAP] = {"Overlap", .before = "Source and destination overlap in "},
    [FAULT_FISHY_SIZE] = {.xml_kind = "FishyValue"},
    [FAULT_CHECKED_INACCESSIBLE] = {"ClientCheck",
                                    .before = "Unaddressable byte(s) found during client check request"},
    [FAULT_CHECKED_UNDEFINED] = {"ClientCheck",
                                 .before = "Uninitialised byte(s) found during client check request"},
    [FAULT_BRANCH] = {"UninitCondition",
                      .before = "Conditional jump or move depends on uninitialised value(s)"},
    [FAULT_ADDRESS] = {"UninitValue", .before = "Use of uninitialised value of size "},
    [FAULT_KERNEL_ARGUMENT] = {"SyscallParam", "Syscall param ", " contains uninitialised byte(s)"},
    [FAULT_KERNEL_BUFFER] = {"SyscallParam", "Syscall param ", " points to uninitialised byte(s)"},
};

// The parameter is "function(argument)".
static void format_fishy(const struct fault *fault, HChar *text) {
    HChar function[MAX_TEXT / 2], *rest;
    VG_(snprintf)(function, sizeof function, "%s", fault->parameter);
    VG_(strtok_r)(function, "(", &rest);
    VG_(snprintf)
    (text, MAX_TEXT, "Argument '%s' of function %s has a fishy (possibly negative) value: %ld",
     VG_(strtok_r)(NULL, ")", &rest), function, fault->size);
}

static void format(const struct fault *fault, HChar *text) {
    const struct message *message = &messages[fault->type];
    if (fault->type == FAULT_FISHY_SIZE)
        format_fishy(fault, text);
    else if (fault->type == FAULT_OVERLAP)
        VG_(snprintf)
    (text, MAX_TEXT, fault->size ? "%s%s(%#lx, %#lx, %lu)" : "%s%s(%#lx, %#lx)", message->before,
     fault->parameter, fault->address, fault->source, fault->size);
    else if (message->after)
        VG_(snprintf)(text, MAX_TEXT, "%s%s%s", message->before, fault->parameter, message->after);
    else if (fault_is_access(fault) || fault->type == FAULT_ADDRESS)
        VG_(snprintf)(text, MAX_TEXT, "%s%lu", message->before, fault->size);
    else VG_(snprintf)(text, MAX_TEXT, "%s", message->before);
}

void messages_print_fault(const struct fault *fault, ExeContext *where) {
    HChar text[MAX_TEXT];
    format(fault, text);
    if (VG_(clo_xml))
        VG_(printf_xml)("  <kind>%s</kind>\n  <what>%pS</what>\n", messages[fault->type].xml_kind, text);
    else
        VG_(umsg)("%s\n", text);
    VG_(pp_ExeContext)(where);
}

const HChar *messages_origin_name(enum origin_kind kind) {
    return kind == ORIGIN_STACK    ? "a stack allocation"
           : kind == ORIGIN_CLIENT ? "a client request"
                                   : "a heap allocation";
}

void messages_print_origin(enum origin_kind kind, ExeContext *where) {
    const HChar *source = messages_origin_name(kind);
    if (VG_(clo_xml))
        VG_(printf_xml)("  <auxwhat>Uninitialised value was created by %s</auxwhat>\n", source);
    else
        VG_(umsg)(" Uninitialised value was created by %s\n", source);
    VG_(pp_ExeContext)(where);
}
