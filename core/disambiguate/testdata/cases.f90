module data
  real(8) :: h(10, 20)
  real(8), allocatable :: u(:), w(:)
contains
  subroutine explicit(n, m, a, b)
    integer :: n, m, i, j
    real(8) :: a(n, m), b(*)
    ! a(i,j) | a(i,j-1) | 1
    do j = 2, m
      do i = 1, n, 2
        a(i, j) = a(i, j - 1)
      end do
    end do
    ! b(i) | a(i,1) | never
    do i = 1, n
      a(i, 1) = b(i)
    end do
    ! h(i,j) | h(i,j) | never
    do j = 1, 20
      do i = 1, 10
        h(i, j) = 0
      end do
    end do
    ! b(i) | b(i-1) | 1
    do i = 2, n
      b(i) = b(i - 1)
      call show(i)
    end do
  end subroutine

  subroutine shaped(c, d, s, t, p)
    real(8) :: c(:, :), d(:, :)
    real(8), target :: s(:), &
      t(:)
    real(8), pointer :: p(:)
    integer :: i, j
    ! c(i,j) | c(i+1,j-1) | 1
    ! d(i,j) | c(i,j) | never
    do j = 2, size(c, 2)
      do i = 1, size(c, 1) - 1
        c(i, j) = c(i + 1, j - 1) + d(i, j)
      end do
    end do
    ! t(i) | s(i) | maybe
    ! p(i) | s(i) | maybe
    do i = 1, 5
      s(i) = t(i) + p(i)
    end do
    ! w(i) | u(i) | never
    ! u(i) | u(i-1) | 1
    do i = 2, 5
      u(i) = u(i - 1) + w(i)
    end do
  end subroutine
end module
