"""All that encoding and decoding run. It is the specification of src/kernel, under the same names.

`pretokenize` cuts text into words, and `casing` takes off a capital. `routing` then asks the
`table`, and failing that the `fst`, for a word's morphemes; any other word goes to the `fallback`.
`encoder` turns the answer into ids, and `decoder` turns ids back. Read those files in that order.
"""
