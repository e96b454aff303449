! Descriptors, pointers, common blocks and the runtime.
program cases
  implicit none
  integer, allocatable, target :: a(:), b(:), c(:), d(:), e(:)
  integer, pointer :: p(:)
  integer :: i, s, x(4), y(4), shared(4)
  equivalence (x(2), y(1))
  common /block/ shared
  allocate(a(4), b(4), c(4), d(4))
  a = 1; b = 2; c = 3; d = 4; x = 0; s = 0
  do i = 1, 3
    s = a(i) + b(i) ! settled
    c(i) = s
  end do
  p => c(2:)
  do i = 1, 3
    p(i) = c(i) ! trap
  end do
  do i = 1, 3
    y(i) = x(i) ! trap
  end do
  do i = 1, 3
    s = s + shared(1) ! trap
    call change()
  end do
  do i = 1, 3
    s = s + b(1) ! trap
    b = a
  end do
  p => d
  call move_alloc(d, e)
  do i = 1, 3
    p(1) = e(1) ! trap
  end do
  print *, s, a
end program

subroutine change()
  integer :: other(4)
  common /block/ other
  other(1) = 1
end subroutine
