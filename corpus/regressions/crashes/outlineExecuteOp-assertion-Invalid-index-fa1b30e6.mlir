// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --async-to-async-runtime -o /dev/null
// XFAIL: *

// [mlir] --async-to-async-runtime crashes in outlineExecuteOp: assertion "Invalid index!"
// mlirfuzz-signature: {"kind":"assertion","place":"outlineExecuteOp","message":"Index < this->size() && \"Invalid index!\"","site":"llvm::MutableArrayRef::operator[]"}

module {
  emitc.func @s0(%arg0: !async.token) {
    %token = async.execute [%arg0, %arg0] {
      async.yield
    }
    return
  }
}
