// Paths from debug info, as a repository has them. The checkout is the nearest folder, from the working one
// upwards, that has a `.git`; or else $GITHUB_WORKSPACE, or else the working folder.
#pragma once

// The file's path from the top of the checkout, or NULL if it lies outside. The caller frees it.
char *checkout_path(const char *file);

// Its path from the working folder if it lies in that, and else its whole path. The caller frees it.
char *checkout_path_from_here(const char *file);
