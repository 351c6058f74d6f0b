// Notes exec, and the children that start without fork.
#pragma once

void children_init(void);
