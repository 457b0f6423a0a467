"""Audits PyTorch's and JAX's activations and their gradients, into the one page audit.html."""

import functools

import jax
import torch
import torch.nn.functional as F

import ulpscope

names = ["sigmoid", "log_sigmoid", "softplus", "silu", "gelu", "gelu_tanh", "mish", "elu", "softsign", "hardswish"]
of_torch = {name: getattr(F, name, None) for name in names}
of_torch |= {
    "log_sigmoid": F.logsigmoid,
    "gelu_tanh": functools.partial(F.gelu, approximate="tanh"),
    "sinc": torch.sinc,
}
of_jax = {name: getattr(jax.nn, name, None) for name in names}
of_jax |= {"softsign": jax.nn.soft_sign, "hardswish": jax.nn.hard_swish, "sinc": jax.numpy.sinc}
of_jax |= {"gelu": functools.partial(jax.nn.gelu, approximate=False), "gelu_tanh": jax.nn.gelu}

# A key that ends in .d0 is the derivative by the first operand.
of_torch |= {f"{name}.d0": torch.func.grad(lambda x, f=f: f(x).sum()) for name, f in of_torch.items()}
of_jax |= {f"{name}.d0": jax.grad(lambda x, f=f: f(x).sum()) for name, f in of_jax.items()}

results = ulpscope.measure_all({"torch": of_torch, "jax": of_jax}, type=["bf16", "f32"], html="audit.html")
for cell in results:
    print(cell.device, cell.op, "gradient" if "derivative" in cell else "", cell.type, cell.normal.max_ulp)
