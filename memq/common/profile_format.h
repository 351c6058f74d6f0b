// What marks a SQLite database as a profile.
#pragma once

enum {
    PROFILE_APPLICATION_ID = 0x6d656d71,  // PRAGMA application_id: "memq" in ASCII.
    PROFILE_FORMAT = 1,                   // PRAGMA user_version: raised when an older memq would misread.
};

// Initialises a struct picoql_file_format.
#define PROFILE_FILE_FORMAT                                                                                  \
    { "memq profile", PROFILE_APPLICATION_ID, PROFILE_FORMAT }
