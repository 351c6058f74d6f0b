// What the leak scan must know of an interpreter's objects. Pointers to one may lie past a header, and the
// links of its garbage collector chain all objects together without holding any.
#pragma once

#include "memq/interpreters/interpreter.h"
#include "memq/tables/leaks/leak_scan.h"

// Sets `objects` to an array with an element for each of the scan's blocks, to be freed; or to NULL if no
// known interpreter runs. False when memory runs out.
bool interpreted_objects_find(const struct leak_scan *leaks, struct interpreter_object **objects);

// Makes reachable the objects that the interpreter keeps with no pointer, such as a cycle that it has yet to
// collect, and all that they hold. Their root is `root`. False when memory runs out.
bool interpreted_objects_keep(struct leak_scan *leaks, const struct interpreter_object *objects,
                              uint32_t root);
