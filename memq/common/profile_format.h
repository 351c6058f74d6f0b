// What marks a SQLite database as a profile.
#ifndef MEMQ_COMMON_PROFILE_FORMAT_H
#define MEMQ_COMMON_PROFILE_FORMAT_H

enum {
    PROFILE_APPLICATION_ID = 0x6d656d71,  // PRAGMA application_id: "memq" in ASCII.
    PROFILE_FORMAT = 1,                   // PRAGMA user_version: raised when an older memq would misread.
};

// Initialises a struct picoql_file_format.
#define PROFILE_FILE_FORMAT                                                                                  \
    { "memq profile", PROFILE_APPLICATION_ID, PROFILE_FORMAT }

#endif
