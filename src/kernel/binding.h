/* The module morphpiece._kernel. Only the binding knows Python. _kernel.pyi has its types. */
#pragma once

#if !defined(MORPHPIECE_SANITIZE) && !defined(NDEBUG)
#define NDEBUG /* as in base.h, but in time for Python's inline functions */
#endif
/* With the stable ABI, one build serves every Python from 3.11 on that has a GIL. */
#include <pyconfig.h>
#if !defined(Py_GIL_DISABLED) && !defined(Py_LIMITED_API)
#define Py_LIMITED_API 0x030B0000
#endif
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdlib.h>

#include "model.h"

/* Not PyMem_New, whose leaks the sanitizer would put down to Python. */
#define NEW(type, count) ((type *)malloc(sizeof(type) * (count)))

typedef void (*Load)(Loader *loader, void *target, const Settings *settings);

bool load_arrays(PyObject *dict, Pool *pool, Load load, void *target, const Settings *settings);
int parse_search(PyObject *tuple, void *search);

/* Frees the object itself, once it holds nothing more. */
void free_object(PyObject *self);

/* The first test spares a call. */
static inline bool is_string(PyObject *object) {
    return PyUnicode_CheckExact(object) || PyUnicode_Check(object);
}

PyObject *new_string(Text text);
PyObject *new_morphemes(Texts names, const uint32_t *numbers, uint32_t count);
bool parse_word(PyObject *word, uint8_t *bytes, Text *text);

#define TYPE_FLAGS (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE)

extern PyType_Spec ids_spec, engine_spec, rewriter_spec, word_map_spec;
extern PyTypeObject *IdsType;
