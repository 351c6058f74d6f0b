// The part of core_private.h that has Valgrind's error manager treat memq as Memcheck.
#include "memq/tool/valgrind/core_private.h"

extern const HChar *VG_(clo_toolname);
extern XArray *VG_(clo_fullpath_after);

static ExeContext *forced_context;

void core_force_context(ExeContext *context) { forced_context = context; }

ExeContext *__real_vgPlain_record_ExeContext(ThreadId tid, Word ip_delta);

ExeContext *__wrap_vgPlain_record_ExeContext(ThreadId tid, Word ip_delta) {
    return forced_context ? forced_context : __real_vgPlain_record_ExeContext(tid, ip_delta);
}

static bool omits_error_summary;

void core_omit_error_summary(void) { omits_error_summary = true; }

void __real_vgPlain_show_all_errors(Int verbosity, Bool is_xml, Int shows_list);

// Older versions take two arguments, and ignore the third.
void __wrap_vgPlain_show_all_errors(Int verbosity, Bool is_xml, Int shows_list) {
    if (!omits_error_summary) __real_vgPlain_show_all_errors(verbosity, is_xml, shows_list);
}

void core_pose_as_memcheck(bool poses) { VG_(details_name)(poses ? "Memcheck" : "memq"); }

void __real_vgPlain_load_suppressions(void);
Int __real_vgPlain_read(Int fd, void *buffer, Int size);

static bool is_loading_suppressions;

// Valgrind keeps the suppressions that bear the tool's name.
void __wrap_vgPlain_load_suppressions(void) {
    core_pose_as_memcheck(is_loading_suppressions = true);
    __real_vgPlain_load_suppressions();
    core_pose_as_memcheck(is_loading_suppressions = false);
}

void __real_vgPlain_add_suppression_file(const HChar *path);

// It reads the file at once if the program or GDB adds it.
void __wrap_vgPlain_add_suppression_file(const HChar *path) {
    core_pose_as_memcheck(is_loading_suppressions = true);
    __real_vgPlain_add_suppression_file(path);
    core_pose_as_memcheck(is_loading_suppressions = false);
}

// Its parser knows neither a byte order mark nor a line that ends in CR, but passes over blanks.
Int __wrap_vgPlain_read(Int fd, void *buffer, Int size) {
    Int count = __real_vgPlain_read(fd, buffer, size);
    if (!is_loading_suppressions) return count;
    char *text = buffer;
    if (count >= 3 && VG_(memcmp)(text, "\xef\xbb\xbf", 3) == 0) VG_(memset)(text, ' ', 3);
    for (Int i = 0; i < count; i++)
        if (text[i] == '\r' && (i + 1 == count || text[i + 1] != '\n')) text[i] = '\n';
    return count;
}

static bool reports_errors;

void core_report_errors(void) { reports_errors = true; }

void __real_vgPlain_print_preamble(Bool logs_to_fd);
void __real_vgPlain_logging_atfork_child(ThreadId tid);

void __wrap_vgPlain_print_preamble(Bool logs_to_fd) {
    if (VG_(clo_xml) && !reports_errors) {
        VG_(clo_xml) = False;
        VG_(fmsg_bad_option)("--xml=yes", "The XML lists errors, so it needs --collect=errors.\n");
        VG_(exit)(1);
    }
    const HChar *name = VG_(clo_toolname);
    if (VG_(clo_xml)) VG_(clo_toolname) = "memcheck";
    __real_vgPlain_print_preamble(logs_to_fd);
    VG_(clo_toolname) = name;
}

// A child with a file of its own prints the preamble again.
void __wrap_vgPlain_logging_atfork_child(ThreadId tid) {
    const HChar *name = VG_(clo_toolname);
    if (VG_(clo_xml)) VG_(clo_toolname) = "memcheck";
    __real_vgPlain_logging_atfork_child(tid);
    VG_(clo_toolname) = name;
}

const HChar *core_shown_directory(const HChar *directory) {
    Word count = VG_(sizeXA)(VG_(clo_fullpath_after));
    for (Word i = 0; i < count; i++) {
        const HChar *marker = *(const HChar **)VG_(indexXA)(VG_(clo_fullpath_after), i);
        const HChar *found = VG_(strstr)(directory, marker);
        if (found) return found + VG_(strlen)(marker);
    }
    return count ? directory : "";
}

// A suppression begins with its link in a list. Where among the next words its count lies varies by version.
static UWord *saved_from, saved_words[3];

void core_save_use_count(const Supp *entry) {
    saved_from = (UWord *)entry + 1;
    VG_(memcpy)(saved_words, saved_from, sizeof saved_words);
}

void core_restore_use_count(void) { VG_(memcpy)(saved_from, saved_words, sizeof saved_words); }
