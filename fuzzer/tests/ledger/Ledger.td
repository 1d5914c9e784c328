// A small out-of-tree dialect, which the tests fuzz as a user would fuzz their own.

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Ledger_Dialect : Dialect {
  let name = "ledger";
  let cppNamespace = "::ledger";
  let useDefaultTypePrinterParser = 1;
}

def Ledger_Account : TypeDef<Ledger_Dialect, "Account"> {
  let mnemonic = "account";
}

def Ledger_Rounding : I32EnumAttr<"Rounding", "", [I32EnumAttrCase<"down", 0>, I32EnumAttrCase<"up", 1>]> {
  let cppNamespace = "::ledger";
}

def Ledger_Amount : AnyTypeOf<[AnySignlessInteger, AnyFloat]>;

def Ledger_OpenOp : Op<Ledger_Dialect, "open"> {
  let arguments = (ins StrAttr:$holder);
  let results = (outs Ledger_Account:$account);
  let assemblyFormat = "$holder attr-dict `:` type($account)";
}

def Ledger_DepositOp : Op<Ledger_Dialect, "deposit"> {
  let arguments = (ins Ledger_Account:$account, Ledger_Amount:$amount);
  let assemblyFormat = "$account `,` $amount attr-dict `:` type($amount)";
}

def Ledger_SplitOp : Op<Ledger_Dialect, "split", [AllTypesMatch<["amount", "share"]>]> {
  let arguments = (ins Ledger_Amount:$amount, Ledger_Rounding:$rounding,
                       ConfinedAttr<I32Attr, [IntMinValue<2>, IntMaxValue<12>]>:$ways);
  let results = (outs Ledger_Amount:$share);
  let assemblyFormat = "$rounding $amount attr-dict `:` type($amount) `->` type($share)";
}

def Ledger_AuditOp : Op<Ledger_Dialect, "audit"> {
  let arguments = (ins Ledger_Account:$account);
  let assemblyFormat = "$account attr-dict";
}
