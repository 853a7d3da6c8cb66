"""Vector instructions for kernels, where Numba does not find them by itself.

They are written with LLVM's own vectors, so they suit any processor. They work only inside kernels.
"""
