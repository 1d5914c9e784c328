// RUN: mlir-opt %s --buffer-deallocation-pipeline
func.func @first_or_fresh(%keep: i1, %given: memref<?xi32>, %length: index) -> i32 {
  cf.cond_br %keep, ^read(%given : memref<?xi32>), ^fresh
^fresh:
  %made = memref.alloc(%length) : memref<?xi32>
  memref.copy %given, %made : memref<?xi32> to memref<?xi32>
  cf.br ^read(%made : memref<?xi32>)
^read(%chosen: memref<?xi32>):
  %zero = arith.constant 0 : index
  %first = memref.load %chosen[%zero] : memref<?xi32>
  return %first : i32
}
