#!/bin/bash
# A Fortran module's array has its source name, its place and a type in `variables`.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > app.f90 <<'END'
module tally
  integer :: counts(10) = 1
end module
program app
  use tally
  counts(3) = 7
end program
END
gfortran -g -O0 app.f90 -o app
memq run -q --collect=variables -o profile -- ./app
expect '1|app.f90|2|1|40' "SELECT name NOT LIKE '%MOD%', short_path(file), line, type NOTNULL, size
                           FROM variables WHERE name LIKE '%counts' AND module LIKE '%/app'"
