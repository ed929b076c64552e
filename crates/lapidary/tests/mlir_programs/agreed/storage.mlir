// Alignment, stack scopes, globals of several types, and memrefs that hold memrefs.

!row = memref<?xi32, strided<[?], offset: ?>>

memref.global "private" @bits : memref<3xi1> = dense<[true, false, true]>
memref.global "private" @counter : memref<index> = dense<41>
memref.global "private" constant @halves : memref<2x2xf16> = dense<[[0.5, 1.5], [-2.0, 8.0]]>
memref.global "private" @aligned : memref<5xi8> = uninitialized {alignment = 128}
memref.global @zeros : memref<1000xf64> = dense<0.0>

func.func private @show_misalignment(%bytes: memref<5xi8>) {
  %c128 = arith.constant 128 : index
  %address = memref.extract_aligned_pointer_as_index %bytes : memref<5xi8> -> index
  %excess = arith.remui %address, %c128 : index
  func.call @show(%excess) : (index) -> ()
  return
}

func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c999 = arith.constant 999 : index
  %c2000 = arith.constant 2000 : index
  %h2 = func.call @hidden(%c2) : (index) -> index
  %h3 = func.call @hidden(%c3) : (index) -> index
  %on_heap = memref.alloc() {alignment = 128} : memref<5xi8>
  %on_stack = memref.alloca() {alignment = 128} : memref<5xi8>
  %global = memref.get_global @aligned : memref<5xi8>
  %assumed = memref.assume_alignment %on_heap, 128 : memref<5xi8>
  call @show_misalignment(%assumed) : (memref<5xi8>) -> ()
  call @show_misalignment(%on_stack) : (memref<5xi8>) -> ()
  call @show_misalignment(%global) : (memref<5xi8>) -> ()
  memref.dealloc %on_heap : memref<5xi8>

  %bits = memref.get_global @bits : memref<3xi1>
  %halves = memref.get_global @halves : memref<2x2xf16>
  %zeros = memref.get_global @zeros : memref<1000xf64>
  %bit = memref.load %bits[%h2] : memref<3xi1>
  %half = memref.load %halves[%c1, %c0] : memref<2x2xf16>
  %single = arith.extf %half : f16 to f32
  %zero = memref.load %zeros[%c999] {nontemporal = true} : memref<1000xf64>
  func.call @show_i1(%bit) : (i1) -> ()
  func.call @show_f32(%single) : (f32) -> ()
  func.call @show_f64(%zero) : (f64) -> ()

  // Without the scope these would take 16 MB of stack.
  %counter = memref.get_global @counter : memref<index>
  %size = func.call @hidden(%c999) : (index) -> index
  scf.for %i = %c0 to %c2000 step %c1 {
    memref.alloca_scope {
      %scratch = memref.alloca(%size) : memref<?xindex>
      %count = memref.load %counter[] : memref<index>
      memref.store %count, %scratch[%h3] : memref<?xindex>
      %again = memref.load %scratch[%c3] : memref<?xindex>
      %sum = arith.addi %again, %i : index
      memref.store %sum, %counter[] : memref<index>
    }
  }
  %total = memref.load %counter[] : memref<index>
  func.call @show(%total) : (index) -> ()
  func.call @end_line() : () -> ()

  %triangle = memref.alloc() : memref<3xmemref<?xi32>>
  scf.for %i = %c0 to %c3 step %c1 {
    %row = memref.alloc(%i) : memref<?xi32>
    scf.for %j = %c0 to %i step %c1 {
      %element = arith.index_cast %j : index to i32
      memref.store %element, %row[%j] : memref<?xi32>
    }
    memref.store %row, %triangle[%i] : memref<3xmemref<?xi32>>
  }
  scf.for %i = %c0 to %c3 step %c1 {
    %row = memref.load %triangle[%i] : memref<3xmemref<?xi32>>
    %row_shown = memref.cast %row : memref<?xi32> to !row
    func.call @show_row(%row_shown) : (!row) -> ()
    memref.dealloc %row : memref<?xi32>
  }
  memref.dealloc %triangle : memref<3xmemref<?xi32>>
  return
}
