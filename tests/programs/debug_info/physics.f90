! Each kind of procedure and of static variable that Fortran has.
module physics
  implicit none
  type particle
    real(8) :: mass
    character(len=6) :: label
    integer, allocatable :: links(:)
  end type
  real(8) :: grid(3, 0:4) = 0
  real(8), allocatable :: field(:, :)
  type(particle) :: probe
contains
  subroutine reserve(n)
    integer, intent(in) :: n
    allocate(field(n, n))
    allocate(probe%links(n))
  end subroutine
end module

subroutine solve(n)
  use physics
  integer :: n, first, second
  real(4) :: scratch(7)
  common /shared/ first, second
  scratch = n
  first = 1
  second = int(sum(scratch))
  call reserve(n)
end subroutine

program simulate
  use physics
  call solve(11)
  call step()
contains
  subroutine step()
    !$omp parallel num_threads(1)
    grid(2, 2) = 1
    !$omp end parallel
    probe%mass = 2
  end subroutine
end program
