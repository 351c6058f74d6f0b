// Pauses the program. SIGINT and SIGTERM end a pause, and are left for the program to receive.
#pragma once

// Holds the program until a client resumes it, or one of those arrives. `where` is for the user.
void gate_pause(const char *where);
