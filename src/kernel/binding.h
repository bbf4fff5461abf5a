/* The module morphpiece._kernel. Only the binding knows Python. _kernel.pyi has its types. */
#pragma once

#if !defined(MORPHPIECE_SANITIZE) && !defined(NDEBUG)
#define NDEBUG /* as in base.h, but in time for Python's inline functions */
#endif
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "model.h"

/* Not PyMem_New, whose leaks the sanitizer would put down to Python. */
#define NEW(type, count) ((type *)malloc(sizeof(type) * (count)))

typedef void (*Load)(Loader *loader, void *target, const Settings *settings);

bool load_arrays(PyObject *dict, Pool *pool, Load load, void *target, const Settings *settings);
int parse_search(PyObject *tuple, void *search);

PyObject *new_string(Text text);
PyObject *new_morphemes(Texts names, const uint32_t *numbers, uint32_t count);
bool parse_word(PyObject *word, uint8_t *bytes, Text *text);

extern PyTypeObject IdsType, EngineType, RewriterType;
