! Dummy arrays, array statements, strings and a contained procedure.
program awkward
  real(8) :: a(20, 20), x(20)
  character(8) :: word
  integer :: i
  x = [(dble(i), i = 1, 20)]
  a = spread(x, 2, 20)
  call relax(a, 20)
  x(2:20) = x(1:19) + a(2:20, 7)
  word = 'ab' // 'cd'
  print *, sum(a), x(20), norm(x(1:20:2)), trim(word)
contains
  real(8) function norm(v)
    real(8) :: v(:)
    norm = sqrt(dot_product(v, v))
  end function
end program

subroutine relax(a, n)
  integer :: n, i, j
  real(8) :: a(n, n)
  do j = 2, n - 1
    do i = 2, n - 1
      a(i, j) = (a(i - 1, j) + a(i, j - 1) + a(i + 1, j) + 1) / 3
    end do
  end do
end subroutine
