// RUN: ledger-opt %s --split-input-file --verify-diagnostics --ledger-mark-widths | FileCheck %s

// CHECK-LABEL: @pay
// CHECK: width = 32
func.func @pay(%amount: i32) {
  %account = ledger.open "rent" : !ledger.account
  ledger.deposit %account, %amount : i32
  return
}

// -----

// CHECK-LABEL: @share
// CHECK: width = 64
func.func @share(%account: !ledger.account, %amount: i64) {
  %share = ledger.split up %amount {ways = 3 : i32} : i64 -> i64
  ledger.deposit %account, %share : i64
  ledger.audit %account
  return
}

// -----

func.func @one_way(%amount: i64) {
  // expected-error @below {{failed to satisfy constraint}}
  %share = ledger.split down %amount {ways = 1 : i32} : i64 -> i64
  return
}
