//! A kernel that needs no `core`, which a stable toolchain does not have for GPUs.

#![feature(no_core, lang_items, intrinsics, rustc_attrs)]
#![feature(abi_gpu_kernel, abi_unadjusted, link_llvm_intrinsics)]
#![no_core]
#![allow(internal_features, dead_code)]

#[lang = "pointee_sized"]
trait PointeeSized {}
#[lang = "meta_sized"]
trait MetaSized: PointeeSized {}
#[lang = "sized"]
trait Sized: MetaSized {}
#[lang = "copy"]
trait Copy {}
impl Copy for usize {}
impl Copy for u32 {}
impl<T> Copy for *mut T {}

#[lang = "bitxor"]
trait BitXor<R = Self> {
    type Output;
    fn bitxor(self, other: R) -> Self::Output;
}

impl BitXor for usize {
    type Output = usize;
    fn bitxor(self, other: usize) -> usize {
        self ^ other
    }
}

#[rustc_intrinsic]
unsafe fn offset<P, D>(pointer: P, by: D) -> P;
#[rustc_intrinsic]
fn wrapping_add<T: Copy>(a: T, b: T) -> T;
#[rustc_intrinsic]
fn wrapping_mul<T: Copy>(a: T, b: T) -> T;

unsafe extern "unadjusted" {
    #[link_name = "llvm.amdgcn.workitem.id.x"]
    fn thread() -> u32;
}

#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn swizzle(data: *mut u32) {
    unsafe {
        let lane = thread() as u8 as usize;
        let mut sum = 0;
        macro_rules! add {
            ($($row:literal)*) => {$(
                let point = lane ^ wrapping_add(48, wrapping_mul(256, $row));
                sum = wrapping_add(sum, *offset(data, wrapping_mul(point, 3)));
            )*};
        }
        add!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);
        *offset(data, lane) = sum;
    }
}
