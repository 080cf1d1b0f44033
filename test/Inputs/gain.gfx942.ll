; A kernel on which sharing a base saves time. With far fewer loads, dispatch would
; hide that. Tests replace the comment in it with further instructions.

target triple = "amdgcn-amd-amdhsa"

@tile = external addrspace(3) global [0 x i8], align 16

define amdgpu_kernel void @gain(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = and i32 %id, 252
  %i0 = xor i32 %lane, 48
  %p0 = getelementptr i8, ptr addrspace(3) @tile, i32 %i0
  %v0 = load i32, ptr addrspace(3) %p0
  %i1 = xor i32 %lane, 560
  %p1 = getelementptr i8, ptr addrspace(3) @tile, i32 %i1
  %v1 = load i32, ptr addrspace(3) %p1
  %i2 = xor i32 %lane, 1072
  %p2 = getelementptr i8, ptr addrspace(3) @tile, i32 %i2
  %v2 = load i32, ptr addrspace(3) %p2
  %i3 = xor i32 %lane, 1584
  %p3 = getelementptr i8, ptr addrspace(3) @tile, i32 %i3
  %v3 = load i32, ptr addrspace(3) %p3
  %i4 = xor i32 %lane, 2096
  %p4 = getelementptr i8, ptr addrspace(3) @tile, i32 %i4
  %v4 = load i32, ptr addrspace(3) %p4
  %i5 = xor i32 %lane, 2608
  %p5 = getelementptr i8, ptr addrspace(3) @tile, i32 %i5
  %v5 = load i32, ptr addrspace(3) %p5
  %i6 = xor i32 %lane, 3120
  %p6 = getelementptr i8, ptr addrspace(3) @tile, i32 %i6
  %v6 = load i32, ptr addrspace(3) %p6
  %i7 = xor i32 %lane, 3632
  %p7 = getelementptr i8, ptr addrspace(3) @tile, i32 %i7
  %v7 = load i32, ptr addrspace(3) %p7
  %i8 = xor i32 %lane, 4144
  %p8 = getelementptr i8, ptr addrspace(3) @tile, i32 %i8
  %v8 = load i32, ptr addrspace(3) %p8
  %i9 = xor i32 %lane, 4656
  %p9 = getelementptr i8, ptr addrspace(3) @tile, i32 %i9
  %v9 = load i32, ptr addrspace(3) %p9
  %i10 = xor i32 %lane, 5168
  %p10 = getelementptr i8, ptr addrspace(3) @tile, i32 %i10
  %v10 = load i32, ptr addrspace(3) %p10
  %i11 = xor i32 %lane, 5680
  %p11 = getelementptr i8, ptr addrspace(3) @tile, i32 %i11
  %v11 = load i32, ptr addrspace(3) %p11
  %i12 = xor i32 %lane, 6192
  %p12 = getelementptr i8, ptr addrspace(3) @tile, i32 %i12
  %v12 = load i32, ptr addrspace(3) %p12
  %i13 = xor i32 %lane, 6704
  %p13 = getelementptr i8, ptr addrspace(3) @tile, i32 %i13
  %v13 = load i32, ptr addrspace(3) %p13
  %i14 = xor i32 %lane, 7216
  %p14 = getelementptr i8, ptr addrspace(3) @tile, i32 %i14
  %v14 = load i32, ptr addrspace(3) %p14
  %i15 = xor i32 %lane, 7728
  %p15 = getelementptr i8, ptr addrspace(3) @tile, i32 %i15
  %v15 = load i32, ptr addrspace(3) %p15
  %i16 = xor i32 %lane, 8240
  %p16 = getelementptr i8, ptr addrspace(3) @tile, i32 %i16
  %v16 = load i32, ptr addrspace(3) %p16
  %i17 = xor i32 %lane, 8752
  %p17 = getelementptr i8, ptr addrspace(3) @tile, i32 %i17
  %v17 = load i32, ptr addrspace(3) %p17
  %i18 = xor i32 %lane, 9264
  %p18 = getelementptr i8, ptr addrspace(3) @tile, i32 %i18
  %v18 = load i32, ptr addrspace(3) %p18
  %i19 = xor i32 %lane, 9776
  %p19 = getelementptr i8, ptr addrspace(3) @tile, i32 %i19
  %v19 = load i32, ptr addrspace(3) %p19
  %i20 = xor i32 %lane, 10288
  %p20 = getelementptr i8, ptr addrspace(3) @tile, i32 %i20
  %v20 = load i32, ptr addrspace(3) %p20
  %i21 = xor i32 %lane, 10800
  %p21 = getelementptr i8, ptr addrspace(3) @tile, i32 %i21
  %v21 = load i32, ptr addrspace(3) %p21
  %i22 = xor i32 %lane, 11312
  %p22 = getelementptr i8, ptr addrspace(3) @tile, i32 %i22
  %v22 = load i32, ptr addrspace(3) %p22
  %i23 = xor i32 %lane, 11824
  %p23 = getelementptr i8, ptr addrspace(3) @tile, i32 %i23
  %v23 = load i32, ptr addrspace(3) %p23
  %s1 = mul i32 %v0, %v1
  %s2 = mul i32 %s1, %v2
  %s3 = mul i32 %s2, %v3
  %s4 = mul i32 %s3, %v4
  %s5 = mul i32 %s4, %v5
  %s6 = mul i32 %s5, %v6
  %s7 = mul i32 %s6, %v7
  %s8 = mul i32 %s7, %v8
  %s9 = mul i32 %s8, %v9
  %s10 = mul i32 %s9, %v10
  %s11 = mul i32 %s10, %v11
  %s12 = mul i32 %s11, %v12
  %s13 = mul i32 %s12, %v13
  %s14 = mul i32 %s13, %v14
  %s15 = mul i32 %s14, %v15
  %s16 = mul i32 %s15, %v16
  %s17 = mul i32 %s16, %v17
  %s18 = mul i32 %s17, %v18
  %s19 = mul i32 %s18, %v19
  %s20 = mul i32 %s19, %v20
  %s21 = mul i32 %s20, %v21
  %s22 = mul i32 %s21, %v22
  %s23 = mul i32 %s22, %v23
  store i32 %s23, ptr addrspace(1) %out
  ; MORE
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
