"""Stands for stablehlo-opt, with jaxlib's own parser and passes. The pipeline is its argument."""

import sys


def main() -> int:
    # With -c, a module in the working folder would come before jaxlib.
    sys.path[:] = [folder for folder in sys.path if folder]
    try:
        from jaxlib import version
        from jaxlib.mlir import ir, passmanager
        from jaxlib.mlir._mlir_libs import _jax_mlir_ext
        from jaxlib.mlir.dialects import chlo, stablehlo
    except ImportError as error:
        print(error, file=sys.stderr)
        return 3
    registry = ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    stablehlo.register_stablehlo_passes()
    with ir.Context() as context:
        context.append_dialect_registry(registry)
        context.allow_unregistered_dialects = True
        stablehlo.register_dialect(context)
        chlo.register_dialect(context)
        try:
            module = ir.Module.parse(sys.stdin.buffer.read().decode())
            passmanager.PassManager.parse(sys.argv[1]).run(module.operation)
        except ir.MLIRError as error:
            print(error, file=sys.stderr)
            return 1
        print(f"// jaxlib {version.__version__}")
        print(module.operation.get_asm(enable_debug_info=True, print_generic_op_form=True))
    return 0


if __name__ == "__main__":
    sys.exit(main())
