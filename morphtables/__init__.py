"""The bundled tokenizers, one folder a language."""
