// An opt tool for the ledger dialect. Both of its passes are faulty on purpose.

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/ADT/TypeSwitch.h"

#include "dialect-decls.inc"
#include "enum-decls.inc"
#define GET_TYPEDEF_CLASSES
#include "typedef-decls.inc"
#define GET_OP_CLASSES
#include "op-decls.inc"

#include "dialect-defs.inc"
#include "enum-defs.inc"
#define GET_TYPEDEF_CLASSES
#include "typedef-defs.inc"
#define GET_OP_CLASSES
#include "op-defs.inc"

using namespace mlir;

void ledger::LedgerDialect::initialize() {
  addTypes<AccountType>();
  addOperations<OpenOp, DepositOp, SplitOp, AuditOp>();
}

// Forgets that an amount may be a float, which none of the examples shows.
struct MarkWidths : PassWrapper<MarkWidths, OperationPass<>> {
  StringRef getArgument() const override { return "ledger-mark-widths"; }
  void runOnOperation() override {
    getOperation()->walk([](ledger::DepositOp deposit) {
      unsigned width = dyn_cast<IntegerType>(deposit.getAmount().getType()).getWidth();
      deposit->setAttr("width", Builder(deposit).getI32IntegerAttr(width));
    });
  }
};

// Reads an op after erasing it, which goes unnoticed without a sanitizer.
struct DropAudits : PassWrapper<DropAudits, OperationPass<>> {
  StringRef getArgument() const override { return "ledger-drop-audits"; }
  void runOnOperation() override {
    getOperation()->walk([&](ledger::AuditOp audit) {
      audit->erase();
      regionsDropped += audit->getNumRegions();
    });
  }
  unsigned regionsDropped = 0;
};

// libMLIR.so is not instrumented, so it would not undo the poisoning that LLVM's headers do here.
extern "C" const char *__asan_default_options() { return "allow_user_poisoning=0"; }

int main(int argc, char **argv) {
  PassRegistration<MarkWidths>();
  PassRegistration<DropAudits>();
  DialectRegistry registry;
  registry.insert<ledger::LedgerDialect, func::FuncDialect>();
  return asMainReturnCode(MlirOptMain(argc, argv, "ledger-opt", registry));
}
