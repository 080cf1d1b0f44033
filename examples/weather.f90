! Two stencils for OpenMP offload, one as a directive and one as do concurrent:
!
!   flang-22 --config=$HOME/.local/lib/gepsink-llvm22.cfg -O2 -fopenmp --offload-arch=gfx942 \
!     -fdo-concurrent-to-openmp=device weather.f90 main.f90
module weather
  implicit none
contains
  subroutine diffuse(old, new, rate)
    real(8), intent(in) :: old(:, :, :)
    real(8), intent(inout) :: new(:, :, :)
    real(8), intent(in) :: rate
    integer :: i, j, k
    !$omp target teams distribute parallel do collapse(3)
    do k = 2, size(old, 3) - 1
      do j = 2, size(old, 2) - 1
        do i = 2, size(old, 1) - 1
          new(i, j, k) = old(i, j, k) + rate * (old(i - 1, j, k) + old(i + 1, j, k) + old(i, j - 1, k) &
            + old(i, j + 1, k) + old(i, j, k - 1) + old(i, j, k + 1) - 6 * old(i, j, k))
        end do
      end do
    end do
  end subroutine

  subroutine advect(u, q, flux, nx, ny)
    integer, intent(in) :: nx, ny
    real(8), intent(in) :: u(0:nx, 0:ny), q(-1:nx + 2, -1:ny + 2)
    real(8), intent(inout) :: flux(0:nx, 0:ny)
    integer :: i, j
    do concurrent (j = 1:ny, i = 1:nx)
      flux(i, j) = u(i, j) * (7 * (q(i, j) + q(i + 1, j)) - q(i - 1, j) - q(i + 2, j)) + q(i, j - 1) - q(i, j + 1)
    end do
  end subroutine
end module
