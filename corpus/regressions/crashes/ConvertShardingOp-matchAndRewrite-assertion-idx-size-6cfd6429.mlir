// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --convert-shard-to-mpi -o /dev/null
// XFAIL: *

// [mlir] --convert-shard-to-mpi crashes in ConvertShardingOp::matchAndRewrite: assertion `idx < size()`
// mlirfuzz-signature: {"kind":"assertion","place":"ConvertShardingOp::matchAndRewrite","message":"idx < size()","site":"llvm::SmallVectorTemplateCommon::operator[]"}

module {
  shard.grid @s0(shape = 2x2)
  func.func @s2() {
    %sharding = shard.sharding @s0 split_axes = [[0, 1], []] sharded_dims_offsets = [0, 4, 8, 12, 16] : !shard.sharding
    return
  }
}
