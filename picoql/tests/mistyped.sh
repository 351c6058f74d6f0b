#!/bin/sh
# A column whose SQL type does not fit its C member must not compile, and one that fits must.
set -eu
root=$(dirname "$0")/../..

compiles() {
    ${CC:-cc} -std=gnu11 -I"$root" -fsyntax-only -xc - 2>/dev/null <<END
#include "picoql/table.h"
struct row { int count; double ratio; const char *name; char tag[4]; int *counts; int pair[2]; };
const struct picoql_column column = $1(struct row, $2, "Doc.");
END
}

for macro in PICOQL_INT PICOQL_DOUBLE PICOQL_STRING; do
    for member in count ratio name tag counts pair; do
        case $macro/$member in
        PICOQL_INT/count | PICOQL_DOUBLE/ratio | PICOQL_STRING/name | PICOQL_STRING/tag) fits=yes ;;
        *) fits=no ;;
        esac
        if compiles $macro $member; then compiled=yes; else compiled=no; fi
        if [ $compiled != $fits ]; then
            echo "$macro of $member: fits: $fits, compiled: $compiled"
            exit 1
        fi
    done
done
