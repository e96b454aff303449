! The marks are what plan must answer.
module state
  integer :: k
contains
  integer function current()
    current = k / 3
  end function
end module

subroutine sums(a, n, total)
  integer :: n, a(n), total, i
  do i = 1, n !//> schedule(static) reduction(+:total)
    if (a(i) /= 0) total = total + a(i) / 3
  end do
end subroutine

integer function third(i)
  third = i / 3
end function

program loops
  use state
  integer :: a(400), work(4), i, j, t, most, total, third, a_long_name_for_a_sum, skipped
  do i = 1, 400 !//> schedule(static) private(t)
    t = mod(i * 7, 31)
    a(i) = t * t
  end do
  most = 0
  a_long_name_for_a_sum = 0
  DO I = 1, 400, 2 !//> schedule(static) private(j, work) reduction(+:a_long_name_for_a_sum) reduction(max:most)
    do j = 1, 4
      work(j) = a(i) + j
    end do
    a_long_name_for_a_sum = a_long_name_for_a_sum + work(mod(i, 4) + 1)
    most = max(most, a(i))
  END DO
  do i = 1, 400 !//> schedule(static)
    a(i) = a(i) + third(i)
  end do
  do k = 1, 400 !//> no: shared variable
    a(k) = a(k) + current()
  end do
  do i = 2, 400 !//> no: recurrence
    a(i) = a(i) + a(i - 1) / 3
  end do
  do i = 1, 400 !//> no: early exit
    if (a(i) < 0) exit
    a(i) = a(i) / 3
  end do
  skipped = 0
  do i = 1, 400 !//> no: unsupported
    if (a(i) / 3 < 0) skipped = i
  end do
  a = a / 3 !//> no: form
  total = 0
  call sums(a, 400, total)
  print *, skipped, total, most, a_long_name_for_a_sum
end program
