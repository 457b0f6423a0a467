// A test as a bug report has it: `ulpscope check examples/sine-test.mlir`.
memref.global "private" constant @angles : memref<2xf32> = dense<[0.5, -24115104.0]>

func.func @main() {
  %first = arith.constant 0 : index
  %step = arith.constant 1 : index
  %end = arith.constant 2 : index
  %angles = memref.get_global @angles : memref<2xf32>
  scf.for %i = %first to %end step %step {
    %x = memref.load %angles[%i] : memref<2xf32>
    %y = math.sin %x : f32
    vector.print %y : f32
  }
  return
}
