// RUN: sh -c '"$@"; test $? -le 1' sh mlir-opt "%s" --pass-pipeline='builtin.module(func.func(shard-partition))' -o /dev/null
// XFAIL: *

// [mlir] --shard-partition crashes in shard::partitionBlock: assertion `rankedTensorArg.hasOneUse()`
// mlirfuzz-signature: {"kind":"assertion","place":"mlir::shard::partitionBlock","message":"rankedTensorArg.hasOneUse()","site":"mlir::shard::shardedBlockArgumentTypes"}

module {
  func.func @s0(%arg0: tensor<4xf32>) {
    %0 = builtin.unrealized_conversion_cast %arg0 : tensor<4xf32> to !shard.sharding
    %sharding_annotated = shard.shard %arg0 to %0 : tensor<4xf32>
    return
  }
}
