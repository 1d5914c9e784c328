// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --convert-vector-to-xegpu -o /dev/null
// XFAIL: *

// [mlir] --convert-vector-to-xegpu crashes in LoadLowering::matchAndRewrite: assertion "only integers and floats have a bitwidth"
// mlirfuzz-signature: {"kind":"assertion","place":"LoadLowering::matchAndRewrite","message":"isIntOrFloat() && \"only integers and floats have a bitwidth\"","site":"mlir::Type::getIntOrFloatBitWidth"}

module {
  func.func @s0(%arg0: index, %arg1: memref<5x4xindex>) -> vector<5xindex> {
    %0 = vector.load %arg1[%arg0, %arg0] : memref<5x4xindex>, vector<5xindex>
    return %0 : vector<5xindex>
  }
}
