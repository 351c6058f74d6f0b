// Where to look for debug info, and how that has gone. Several binaries may use one search, which must
// outlive them.
#pragma once

#include <stdbool.h>

struct debug_search {
    const char *extra_path;      // an absolute directory that is searched like /usr/lib/debug, or NULL
    int sharing_pid;             // a process that may have called binary_share_dwarf, or 0
    _Atomic bool has_stalled;    // a debuginfod server timed out, so each now gets only a moment
    _Atomic int download_error;  // the errno of the last download that failed, or 0
};
