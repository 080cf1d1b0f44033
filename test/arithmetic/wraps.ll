; A dividend that is below twice its divisor takes only a compare.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=wraps>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @periodic(
; CHECK: [[FULL:%.*]] = icmp eq i32 %next, %n
; CHECK-NEXT: select i1 [[FULL]], i32 0, i32 %next
; CHECK: [[LESS:%.*]] = sub i32 %lifted, %n
; CHECK-NEXT: call i32 @llvm.umin.i32(i32 %lifted, i32 [[LESS]])
define void @periodic(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %x, i32 %n) #0 {
entry:
  %is_inside = icmp ult i32 %x, %n
  br i1 %is_inside, label %work, label %done
work:
  %next = add i32 %x, 1
  %right = urem i32 %next, %n
  store i32 %right, ptr addrspace(1) %p
  %last = add i32 %x, -1
  %lifted = add i32 %last, %n
  %left = urem i32 %lifted, %n
  store i32 %left, ptr addrspace(1) %q
  br label %done
done:
  ret void
}

; CHECK-LABEL: @may_be_negative(
; CHECK: %right = urem
; CHECK: %left = urem
define void @may_be_negative(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %x, i32 %n) #0 {
entry:
  %is_inside = icmp slt i32 %x, %n
  br i1 %is_inside, label %work, label %done
work:
  %next = add i32 %x, 1
  %right = urem i32 %next, %n
  store i32 %right, ptr addrspace(1) %p
  %last = add i32 %x, -1
  %lifted = add i32 %last, %n
  %left = urem i32 %lifted, %n
  store i32 %left, ptr addrspace(1) %q
  br label %done
done:
  ret void
}

; CHECK-LABEL: @farther(
; CHECK-COUNT-2: @llvm.umin
; CHECK: %three = urem
define void @farther(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %i, i32 %n) #0 {
  %x = urem i32 %i, %n
  %x2 = add i32 %x, 2
  %two = urem i32 %x2, %n
  store i32 %two, ptr addrspace(1) %p
  %x3 = add i32 %x, 3
  %three = urem i32 %x3, %n
  store i32 %three, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @probe(
; CHECK: urem i32 %hash,
; CHECK: loop:
; CHECK-NOT: urem
define void @probe(ptr addrspace(1) %table, i32 %hash, i32 %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ %hash, %entry ], [ %next, %loop ]
  %slot = urem i32 %i, %n
  %at = getelementptr i32, ptr addrspace(1) %table, i32 %slot
  %key = load i32, ptr addrspace(1) %at
  %next = add nuw i32 %slot, 1
  %is_free = icmp eq i32 %key, 0
  br i1 %is_free, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @starts_from_an_invoke(
; CHECK: %r = urem
define void @starts_from_an_invoke(ptr addrspace(1) %p, i32 noundef %n) #0 personality ptr @pers {
entry:
  %h = invoke i32 @f() to label %loop unwind label %pad
loop:
  %i = phi i32 [ %h, %entry ], [ %next, %loop ]
  %r = urem i32 %i, %n
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %r
  %v = load i32, ptr addrspace(1) %at
  %next = add i32 %r, 1
  %c = icmp eq i32 %v, 0
  br i1 %c, label %end, label %loop
end:
  store i32 %r, ptr addrspace(1) %p
  ret void
pad:
  %l = landingpad { ptr, i32 } cleanup
  ret void
}

declare i32 @f()
declare i32 @pers(...)

attributes #0 = { "target-cpu"="gfx942" }
