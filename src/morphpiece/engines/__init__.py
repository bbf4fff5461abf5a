"""The two engines that run a model. They give the same ids.

The Python engine, in `encoder` and `decoder`, is the specification. The kernel is the fast one.
"""
