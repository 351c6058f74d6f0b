// What marks a SQLite database as a profile.
#pragma once

enum {
    PROFILE_APPLICATION_ID = 0x6d656d71,  // PRAGMA application_id: "memq" in ASCII.
    // PRAGMA user_version: raised when an older memq would misread. A file has the lowest that it can.
    PROFILE_PLAIN_FORMAT = 1,
    PROFILE_PACKED_FORMAT = 2,
};

// Initialises a struct picoql_file_format, for reading any profile.
#define PROFILE_FILE_FORMAT                                                                                  \
    { "memq profile", PROFILE_APPLICATION_ID, PROFILE_PACKED_FORMAT }
